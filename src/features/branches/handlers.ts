import type { branchCommands } from '../../protocol/commands/branches.ts';
import type { Handlers } from '../caller.ts';
import { operationIn, repositoryOf } from './operation.ts';
import { pushBranch } from './push.ts';
import { listBranches, readBranch } from './read.ts';
import { createBranch } from './switch.ts';

export const branchHandlers: Handlers<typeof branchCommands> = {
  'branch.read': ({ sessionId }, { project }) => readBranch(project.workdirOf(sessionId)),

  'branch.list': ({ sessionId }, { project }) => listBranches(repositoryOf(project.workdirOf(sessionId))),

  'branch.create': (request, caller) => createBranch(caller, request),

  'branch.push': (request, caller) => pushBranch(caller, request),

  'branch.operation': ({ sessionId }, { project }) => operationIn(project.workdirOf(sessionId))?.view,

  'branch.answer': ({ sessionId, id, answer }, { project }) =>
    operationIn(project.workdirOf(sessionId))?.answer(id, answer),

  'branch.cancel': ({ sessionId }, { project }) => operationIn(project.workdirOf(sessionId))?.cancel(),
};
