import fs from 'node:fs';
import { folderIsGone } from '../../platform/repository.ts';
import type { changeCommands } from '../../protocol/commands/changes.ts';
import { isGitScope } from '../../protocol/events/changes.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Handlers } from '../caller.ts';
import { stopAnywhere } from '../takeover/relay.ts';
import { commitChanges, propose } from './commit/commit.ts';
import { draftMessage } from './commit/draft-message.ts';
import { idsChosen } from './commit/proposal.ts';
import { fork } from './fork.ts';
import { readGitScope, readGitSides } from './git-scopes/read.ts';
import { placeOf, sessionOf } from './place.ts';
import { exclusively, planRevert, previewOf, redo, revert } from './revert.ts';
import { countChanges, partIds, readChanges, readSides } from './review.ts';
import { previewRewind, rewind, undoRewind } from './rewind.ts';

export const changeHandlers: Handlers<typeof changeCommands> = {
  async 'changes.read'({ sessionId, scope, paths }, { project }) {
    if (!fs.existsSync(project.workdirOf(sessionId).root))
      return { files: [], more: [], failed: [], uncovered: [], remark: folderIsGone };
    if (!isGitScope(scope)) return readChanges(sessionOf(project, sessionId), scope, paths);
    return (await readGitScope(placeOf(project, sessionId), scope, paths)).shown;
  },

  'changes.sides'({ sessionId, scope, path, movedFrom }, { project }) {
    if (!isGitScope(scope)) return readSides(sessionOf(project, sessionId), scope, path);
    return readGitSides(project.workdirOf(sessionId), scope, path, movedFrom);
  },

  'changes.count': ({ sessionId }, { project }) => countChanges(project.session(sessionId)),

  async 'changes.keep'({ sessionId, scope, paths, ids, kept }, { project }) {
    if (isGitScope(scope)) throw new Problem('changes.not-kept', "Changes are kept only in a session's own scopes.");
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

  'changes.kept': async (request, { project }) => (await propose(project, request)).offer.kept,

  'changes.committable': async (request, { project }) => (await propose(project, request)).offer,

  async 'changes.draftMessage'({ sessionId, scope, chosen }, { project }) {
    const { offer, diffs } = await propose(project, { sessionId, scope });
    return draftMessage(await diffs(idsChosen(offer, { chosen })), sessionId ? project.session(sessionId) : undefined);
  },

  'changes.commit'(request, caller) {
    const { project, broadcast } = caller;
    const where = request.sessionId ? project.session(request.sessionId) : { workdir: project.workdir };
    const done = exclusively(where, () => commitChanges(caller, request));
    return done.finally(() => broadcast({ channel: 'stale', topic: 'branch' }));
  },

  'rewind.preview': ({ sessionId, seq }, { project }) => previewRewind(project.session(sessionId), seq),

  'rewind.apply': ({ sessionId, ...request }, caller) => {
    const session = caller.project.session(sessionId);
    return rewind(session, request, () => stopAnywhere(session, caller));
  },

  'rewind.undo': ({ sessionId, seq, partial }, { project }) => undoRewind(project.session(sessionId), seq, partial),

  'session.fork': ({ sessionId, seq }, { project }) => fork(project, project.session(sessionId), seq),
};
