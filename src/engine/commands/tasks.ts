import { complete } from '../../models/complete.ts';
import { resolveTarget } from '../../models/target.ts';
import type { taskCommands } from '../../protocol/commands/tasks.ts';
import { answerOf } from '../../protocol/conversation.ts';
import type { SessionConfig } from '../../protocol/events.ts';
import { Problem } from '../../protocol/problem.ts';
import { defaultCheckSeconds } from '../../protocol/tasks.ts';
import { expectSandbox } from '../../tasks/sandboxed-command.ts';
import { suggestChecks } from '../../tasks/suggest-checks.ts';
import { fromNulList } from '../../workspace/checkpoints/git.ts';
import { prompt } from '../../workspace/prompt-files.ts';
import { Repository } from '../../workspace/worktrees/repository.ts';
import { atLaunchAddress } from '../session-config.ts';
import { leaveNote } from '../tasks/worktrees.ts';
import type { Caller, Handlers } from './caller.ts';

const filesShown = 200;

function targetOf({ model }: SessionConfig, { project }: Caller) {
  if (!model) throw new Problem('model.none', 'No model is chosen. Choose one in Settings.');
  return resolveTarget(model, project.bench.settings());
}

/** Refuses at once what would make every attempt fail. */
async function usable(wanted: SessionConfig, caller: Caller): Promise<SessionConfig> {
  const config = atLaunchAddress(wanted, caller.options);
  targetOf(config, caller);
  await expectSandbox(caller.project.bench.sandbox, config.mode);
  return config;
}

async function parse(name: string, text: string, { project }: Caller) {
  const { parseTaskFile } = await import('../../tasks/task-file.ts');
  return parseTaskFile(name, text, suggestChecks(project.root)[0]);
}

export const taskHandlers: Handlers<typeof taskCommands> = {
  async 'tasks.resume'(_, { project }) {
    await project.tasks.resume();
    return project.tasks.list();
  },

  'tasks.sessions': (_, { project, ledger }) =>
    project.tasks.list().flatMap(({ attempts }) => attempts.flatMap(({ sessionId }) => ledger.tree(sessionId))),

  'tasks.suggest': (_, { project }) => suggestChecks(project.root),

  'tasks.parse': ({ name, text }, caller) => parse(name, text, caller),

  async 'tasks.draft'({ specification, config }, caller) {
    const { root } = caller.project;
    const target = targetOf(atLaunchAddress(config, caller.options), caller);
    const repository = new Repository(root);
    const tracked = await repository.git([
      'ls-tree',
      '-r',
      '-z',
      '--name-only',
      `${await repository.head()}:${repository.prefix}`,
    ]);
    const files = fromNulList(tracked)
      .sort((a, b) => a.split('/').length - b.split('/').length)
      .slice(0, filesShown);
    const reply = await complete(
      target,
      {
        purpose: 'title',
        system: prompt('tasks', 'draft', { checks: suggestChecks(root), files }),
        messages: [{ role: 'user', content: [{ type: 'text', text: specification }] }],
        tools: [],
        encoding: 'native',
        cacheKey: 'task-drafts',
      },
      { key: (await caller.keys.get(target.origin.provider))?.key, signal: AbortSignal.timeout(300_000) },
    );
    if (reply.stop === 'length')
      throw new Problem(
        'tasks.invalid',
        "The model's draft was cut off. Give it a part of the specification at a time.",
      );
    const answer = answerOf(reply.parts).trim();
    return parse("The model's draft", /^```\w*\n(.*)\n```$/s.exec(answer)?.[1] ?? answer, caller);
  },

  'tasks.add': async (input, caller) =>
    caller.project.tasks.add({ ...input, config: await usable(input.config, caller) }),

  'task.cancel': ({ taskId }, { project }) => project.tasks.cancel(taskId),

  'task.retry': async ({ taskId, config }, caller) => caller.project.tasks.retry(taskId, await usable(config, caller)),

  'task.remove': ({ taskId }, { project }) => project.tasks.remove(taskId),

  async 'session.check'({ sessionId, command }, caller) {
    const session = caller.project.session(sessionId);
    const result = await caller.project.worktrees.check(session, command, defaultCheckSeconds);
    if (!result.passed) leaveNote(session, prompt('tasks', 'check-failed', { ...result, command }));
    return result;
  },
};
