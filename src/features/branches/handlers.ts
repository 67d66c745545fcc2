import { watchBranch } from '../../platform/repository.ts';
import type { branchCommands } from '../../protocol/commands/branches.ts';
import { type Handlers, subscribe } from '../caller.ts';
import { operationIn, repositoryOf } from './operation.ts';
import { fetchRemotes, pullBranch } from './pull.ts';
import { pushBranch } from './push.ts';
import { listBranches, readBranch } from './read.ts';
import { createBranch, switchBranch } from './switch.ts';

export const branchHandlers: Handlers<typeof branchCommands> = {
  'branch.read'({ sessionId }, caller) {
    const workdir = caller.project.workdirOf(sessionId);
    // Every client hears of the project's own folder anyway.
    const key = `branch:${workdir.root}`;
    if (workdir.root !== caller.project.root && !caller.subscriptions.has(key)) {
      const detach = watchBranch(workdir.root, () => caller.push({ channel: 'stale', topic: 'branch' }));
      subscribe(caller, key, { detach });
    }
    return readBranch(workdir);
  },

  'branch.list': ({ sessionId }, { project }) => listBranches(repositoryOf(project.workdirOf(sessionId))),

  'branch.create': (request, caller) => createBranch(caller, request),

  'branch.switch': (request, caller) => switchBranch(caller, request),

  'branch.fetch': (request, caller) => fetchRemotes(caller, request),

  'branch.pull': (request, caller) => pullBranch(caller, request),

  'branch.push': (request, caller) => pushBranch(caller, request),

  'branch.operation': ({ sessionId }, { project }) => operationIn(project.workdirOf(sessionId))?.view,

  'branch.answer': ({ sessionId, id, answer }, { project }) =>
    operationIn(project.workdirOf(sessionId))?.answer(id, answer),

  'branch.cancel': ({ sessionId }, { project }) => operationIn(project.workdirOf(sessionId))?.cancel(),
};
