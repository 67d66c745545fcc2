// Commits whole files as they are in the work tree, whoever has changed them.
import type { Session } from '../../../agent/session/session.ts';
import { toNulList } from '../../../platform/git.ts';
import type { KeptFile } from '../../../protocol/events/changes.ts';
import { applyEdits, areAlikeTexts, type Edit, editsBetween, linesOf } from '../../../workspace/checkpoints/merge.ts';
import type { Change, Entry } from '../../../workspace/worktrees/repository.ts';
import { type GitChange, submoduleMode } from '../git-scopes/compare.ts';
import { type Place, readGitScope, versionOf } from '../git-scopes/read.ts';
import { readHistory } from '../history.ts';
import { bothNames, isChanged, netChanges } from '../net-changes.ts';
import { idFrom } from '../parts.ts';
import { GitIndex, sameEntry } from './git-index.ts';
import { changedSinceShown, type Proposal, type Taken } from './proposal.ts';

/** A rename is a deletion and an addition. */
function endsOf({ diff, before, after }: GitChange): Change[] {
  return diff.movedFrom
    ? [
        { file: diff.movedFrom, before },
        { file: diff.path, after },
      ]
    : [{ file: diff.path, before, after }];
}

async function readFiles(place: Place) {
  const { tree, shown, changes } = await readGitScope(place, { type: 'uncommitted' });
  const staged = await new GitIndex(tree.git).entries();
  const files = shown.files.map((file, at) => {
    const change = changes[at] as GitChange;
    const ends = endsOf(change).map((end) => ({ ...end, path: end.file, file: tree.nameOf(end.file) }));
    // A staged rename, or `git add -N`, holds nothing that the commit would replace.
    const harmless = [change.before, change.after, undefined, { id: tree.emptyBlob }].map((entry) => entry?.id);
    const others = ends.map((end) => staged.get(end.file)?.id).filter((id) => !harmless.includes(id));
    const id = idFrom(file.path, file.movedFrom, versionOf(change), others);
    return { id, file, ends, restaged: others.length > 0 };
  });
  return { files, beyond: [...(shown.secret ?? []), ...shown.uncovered, ...shown.more] };
}

/** What the user staged and the commit lacks stays staged, unless the commit has other lines in its place. */
async function stillStaged(index: GitIndex, { before, after }: Change, own?: Entry): Promise<Entry | undefined> {
  const isSubmodule = [before, after, own].some((entry) => entry?.mode === submoduleMode);
  if (isSubmodule || sameEntry(own, before) || sameEntry(own, after)) return after;
  const [old, staged, committed] = await Promise.all([before, own, after].map((entry) => index.read(entry)));
  if (!old || !staged || !committed || !areAlikeTexts(old, staged, committed)) return after;
  const lines = linesOf(old);
  const made = editsBetween(lines, linesOf(committed));
  // A staged edit that merely touches a committed one is usually a part of it.
  const isApart = ({ start, end }: Edit) => made.every((other) => other.end < start || end < other.start);
  const merged = applyEdits(lines, [...made, ...editsBetween(lines, linesOf(staged)).filter(isApart)]);
  return index.store({ mode: committed.mode, bytes: Buffer.from(merged.join(''), 'latin1') });
}

/** The session's own changes to these files. */
async function takenFrom(session: Session, paths: string[]): Promise<Taken[]> {
  const taken: Taken[] = [];
  for await (const change of netChanges(session, await readHistory(session, { type: 'session' }, paths))) {
    for (const { path, of, base, now } of isChanged(change) ? bothNames(change) : []) {
      if (now !== 'uncovered' && paths.includes(path)) taken.push({ path, of, base, wanted: now });
    }
  }
  return taken;
}

export async function proposeWholeFiles(place: Place, session?: Session): Promise<Proposal> {
  const { files, beyond } = await readFiles(place);
  const all = files.map(({ id, restaged, file: { path, movedFrom, by, writers, authors } }): KeptFile => {
    return {
      path,
      movedFrom,
      by,
      writers,
      authors,
      mixed: false,
      edited: false,
      ids: [id],
      ...(restaged && { restaged }),
    };
  });
  const among = (ids: Set<string>) => files.filter(({ id }) => ids.has(id));
  return {
    offer: { all, kept: [], beyond },
    diffs: async (ids) => among(ids).map(({ file }) => file),
    async prepare(ids, aside, index) {
      const ends = among(ids).flatMap((one) => one.ends);
      const [paths, names] = [ends.map((end) => end.path), ends.map((end) => end.file)];
      const staged = await index.entries();
      // Where the disk keeps no modes, git takes a file's mode from the index.
      await aside.set(ends.map((end) => ({ ...end, after: end.after && (staged.get(end.file) ?? end.before) })));
      const unstaged = ends.filter(({ file, after }) => after && !sameEntry(after, staged.get(file)));
      await aside.git(
        ['update-index', '--add', '--replace', '-z', '--stdin'],
        toNulList(unstaged.map(({ file }) => file)),
      );
      const taken = session ? await takenFrom(session, paths) : [];
      // A file may have been saved between being compared and being stored.
      const still = new Set((await readFiles(place)).files.map(({ id }) => id));
      if ([...ids].some((id) => !still.has(id))) throw changedSinceShown();
      const planned = await aside.entries();
      const forIndex = async () => {
        const own = await index.entries();
        return Array.fromAsync(ends, async ({ file, before }) => {
          const after = await stillStaged(index, { file, before, after: planned.get(file) }, own.get(file));
          return { file, before: own.get(file), after };
        });
      };
      return { paths, names, leftOut: [], taken, forIndex };
    },
  };
}
