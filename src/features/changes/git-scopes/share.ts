// A revert in a git scope is a revert of the session's own uncommitted changes there, so it never takes the user's.
import type { Session } from '../../../agent/session/session.ts';
import type { GitScope } from '../../../protocol/events/changes.ts';
import { Problem } from '../../../protocol/problem.ts';
import { notAsShown } from '../parts.ts';
import { readChanges } from '../review.ts';
import { overlap, readGitScope } from './read.ts';

interface Selection {
  paths?: string[];
  ids?: string[];
}

/** Turns a selection in a git scope into one of the session's parts. */
export async function sessionsShare(session: Session, scope: GitScope, { paths, ids }: Selection): Promise<Selection> {
  const { workdir, log } = session;
  const read = async (only?: string[]) =>
    (await readGitScope({ workdir, project: log.project, sessionId: log.id }, scope, only)).shown;
  // A rename shows only when both of its names are read, and a file beyond the first page only when it is named.
  const all = await read();
  const files = paths?.some((file) => all.more.includes(file)) ? (await read(paths)).files : all.files;
  const missing = new Set(ids);
  const chosen = files.flatMap((file) => {
    if (paths && !paths.includes(file.path)) return [];
    const taken = file.parts.map(({ id, standing }) => (!ids || missing.delete(id)) && standing !== 'fixed');
    return taken.includes(true) ? { file, hunks: file.hunks.filter((_, at) => taken[at]) } : [];
  });
  if (missing.size > 0) throw notAsShown();

  const names = chosen.flatMap(({ file }) => [file.path, file.movedFrom ?? []].flat());
  const { files: own } = await readChanges(session, { type: 'session' }, names);
  const share = own.flatMap(({ path, parts, hunks, whole }) => {
    const shown = chosen.find(({ file }) => file.path === path || file.movedFrom === path);
    const isShown = (at: number) => shown?.hunks.some((hunk) => hunks[at] && overlap(hunk, hunks[at]));
    return parts.filter((_, at) => !ids || whole || shown?.file.whole || isShown(at)).map(({ id }) => id);
  });
  if (share.length > 0) return { paths: names, ids: share };
  throw new Problem(
    'changes.not-own',
    "Only this session's uncommitted changes can be reverted, and there are none here.",
  );
}
