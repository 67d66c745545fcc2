import { z } from 'zod';
import { prompt } from '../platform/prompt-files.ts';
import type { Status } from '../workspace/shell/channel.ts';
import type { Terminal } from '../workspace/shell/terminal.ts';
import { guardProtected, type Job, type ShellServices, waitSeconds, watch } from './shell/job.ts';
import { defineTool, type Tool, ToolError } from './tool.ts';

const defaultWaitSeconds = 10;

const schema = z.object({
  id: z.string(),
  text: z.string().optional(),
  stop: z.boolean().optional(),
  wait_seconds: waitSeconds,
});

/** Enter is a carriage return. It is added unless the text ends in a key of its own, such as Ctrl+C or an arrow. */
function keystrokes(text: string): string {
  const keys = text.replace(/\r?\n/g, '\r');
  const lastLine = keys.slice(keys.lastIndexOf('\r') + 1);
  return lastLine === '' || /[^\P{Cc}\t]|\t$/u.test(lastLine) ? keys : `${keys}\r`;
}

export function shellInputTool(services: ShellServices, jobs: WeakMap<Terminal, Job>): Tool {
  const { terminals, sandbox } = services;

  function find(sessionId: string, id: string): Job {
    const own = terminals.commandsOf(sessionId);
    const terminal = own.find((one) => one.id === id);
    const job = terminal && jobs.get(terminal);
    if (job) return job;
    const running = own.filter(({ live }) => live).map((one) => ({ id: one.id, command: one.title.slice(0, 80) }));
    throw new ToolError(prompt('tools/shell_input', 'unknown', { id, running }), 'no such command');
  }

  return defineTool({
    name: 'shell_input',
    schema,
    access: 'write',
    subject: ({ id }) => terminals.list().find((one) => one.id === id)?.title ?? id ?? '',
    prepare({ id, text, stop, wait_seconds = defaultWaitSeconds }, context) {
      const job = find(context.sessionId, id);
      const { terminal, rights } = job;
      const typed = stop || terminal.status.state !== 'running' ? undefined : text;
      return {
        action: typed ? { type: 'input', text: typed, command: terminal.title, rights } : { type: 'none' },
        async run() {
          job.connections.context = context;
          const guardNotes = await guardProtected(sandbox, job, context);
          const from = terminal.status;
          const stopped = stop && terminal.live;
          // If the user has typed meanwhile, the model's text would join their line or answer the wrong prompt.
          const overtaken = Boolean(typed) && terminal.typing.strokes !== (job.strokesSeen ?? 0);
          if (stopped) await terminal.stop();
          else if (typed && !overtaken) await terminal.write(keystrokes(typed));
          else if (!typed && job.toldOfPrompt === terminal.status) terminal.leaveToUser();
          // A prompt that the model already knows of does not end the wait, so the user has time to answer it.
          const done = (status: Status) =>
            !terminal.live ||
            status.state !== from.state ||
            (status.waiting !== undefined && status !== job.toldOfPrompt);
          const result = await watch(job, { seconds: wait_seconds, done, guardNotes, stopped }, services, context);
          return overtaken
            ? { ...result, output: `${prompt('tools/shell_input', 'overtaken')}\n${result.output}` }
            : result;
        },
      };
    },
  });
}
