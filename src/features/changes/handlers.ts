import type { changeCommands } from '../../protocol/commands/changes.ts';
import type { Handlers } from '../caller.ts';
import { stopAnywhere } from '../takeover/relay.ts';
import { commitKept, draftMessage, keptFiles } from './commit.ts';
import { fork } from './fork.ts';
import { exclusively, planRevert, previewOf, redo, revert } from './revert.ts';
import { countChanges, partIds, readChanges, readSides } from './review.ts';
import { previewRewind, rewind, undoRewind } from './rewind.ts';

export const changeHandlers: Handlers<typeof changeCommands> = {
  'changes.read': ({ sessionId, scope, paths }, { project }) =>
    readChanges(project.session(sessionId ?? ''), scope, paths),

  'changes.sides': ({ sessionId, scope, path }, { project }) =>
    readSides(project.session(sessionId ?? ''), scope, path),

  'changes.count': ({ sessionId }, { project }) => countChanges(project.session(sessionId)),

  async 'changes.keep'({ sessionId, scope, paths, ids, kept }, { project }) {
    const session = project.session(sessionId);
    session.log.append({ type: 'changes.kept', ids: ids ?? (await partIds(session, scope, paths)), kept });
  },

  'changes.preview': async ({ sessionId, ...selection }, { project }) =>
    previewOf(await planRevert(project.session(sessionId), selection)),

  'changes.revert'({ sessionId, ...request }, { project }) {
    const session = project.session(sessionId);
    return exclusively(session, () => revert(session, request));
  },

  'changes.redo'({ sessionId, seq, partial }, { project }) {
    const session = project.session(sessionId);
    return exclusively(session, () => redo(session, seq, partial));
  },

  'changes.kept': async ({ sessionId, scope }, { project }) =>
    (await keptFiles(project.session(sessionId), scope)).shown,

  'changes.draftMessage': ({ sessionId, scope }, { project }) => draftMessage(project.session(sessionId), scope),

  'changes.commit'({ sessionId, ...request }, { project }) {
    const session = project.session(sessionId);
    return exclusively(session, async () => commitKept(session, request, await project.terminals.environment()));
  },

  'rewind.preview': ({ sessionId, seq }, { project }) => previewRewind(project.session(sessionId), seq),

  'rewind.apply': ({ sessionId, ...request }, caller) => {
    const session = caller.project.session(sessionId);
    return rewind(session, request, () => stopAnywhere(session, caller));
  },

  'rewind.undo': ({ sessionId, seq, partial }, { project }) => undoRewind(project.session(sessionId), seq, partial),

  'session.fork': ({ sessionId, seq }, { project }) => fork(project, project.session(sessionId), seq),
};
