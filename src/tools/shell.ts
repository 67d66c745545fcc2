import { once } from 'node:events';
import { z } from 'zod';
import type { ToolResult } from '../protocol/events.ts';
import { Problem } from '../protocol/problem.ts';
import type { Rights } from '../safety/actions.ts';
import { prompt } from '../workspace/prompt-files.ts';
import type { Terminal } from '../workspace/shell/terminal.ts';
import { Connections } from './shell/connections.ts';
import { guardProtected } from './shell/guard.ts';
import { type Job, type ShellServices, waitSeconds, watch } from './shell/job.ts';
import { shellInputTool } from './shell-input.ts';
import { defineTool, type Tool, type ToolContext, ToolError } from './tool.ts';

export { printedBeforeCrash } from './shell/output-files.ts';

const defaultWaitSeconds = 30;
/** Linux takes no argument longer than 128 KiB. */
const longestCommand = 120_000;

const schema = z.object({
  command: z.string(),
  wait_seconds: waitSeconds,
  needs: z.enum(['unsandboxed', 'secrets']).optional(),
});

function checkCommand(command: string): void {
  const refuse = (section: string) => new ToolError(prompt('tools/shell', section), 'not run');
  if (command.trim() === '') throw refuse('empty');
  if (command.includes('\0')) throw refuse('nul');
  if (Buffer.byteLength(command) > longestCommand) throw refuse('too-long');
}

/** Starting a host takes a moment, which an interrupt must not wait for. */
async function unlessInterrupted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  const over = new AbortController();
  const interrupt = signal.aborted ? Promise.resolve() : once(signal, 'abort', { signal: over.signal });
  await Promise.race([work, interrupt]).finally(() => over.abort());
  if (signal.aborted) throw new ToolError(prompt('tools/shell', 'not-started'), 'interrupted', 'interrupted');
  return work;
}

export function shellTools(services: ShellServices): Tool[] {
  const { terminals, sandbox, secrets } = services;
  const jobs = new WeakMap<Terminal, Job>();

  async function enclose(rights: Rights, context: ToolContext) {
    const enclosure = await sandbox.enclose(rights);
    return { ...enclosure, setAside: await guardProtected(sandbox, enclosure, context) };
  }

  async function run(command: string, seconds: number, rights: Rights, context: ToolContext): Promise<ToolResult> {
    const { host, env, rules, setAside } = await unlessInterrupted(enclose(rights, context), context.signal);
    const connections = new Connections(context);
    const { sessionId, callId, root: cwd } = context;
    const terminal = await terminals.run(host, { sessionId, cwd, command, env, mayConnect: connections.mayConnect });
    const job = { terminal, rights, rules, connections };
    jobs.set(terminal, job);
    context.record({ type: 'terminal.opened', callId, terminalId: terminal.id });
    const done = ({ state, waiting }: Terminal['status']) => state !== 'running' || waiting !== undefined;
    return watch(job, { seconds, done, setAside }, secrets, context);
  }

  const shell = defineTool({
    name: 'shell',
    schema,
    access: 'write',
    subject: ({ command }) => command ?? '',
    prepare({ command, wait_seconds = defaultWaitSeconds, needs }, context) {
      checkCommand(command);
      return {
        action: { type: 'shell', command, needs },
        run: (rights) =>
          run(command, wait_seconds, rights, context).catch((error) => {
            if (!(error instanceof Problem)) throw error;
            context.record({ type: 'notice', level: 'warning', text: error.message });
            throw new ToolError(prompt('tools/shell', 'failed', { why: error.message }), 'not run');
          }),
      };
    },
  });
  return [shell, shellInputTool(services, jobs)];
}
