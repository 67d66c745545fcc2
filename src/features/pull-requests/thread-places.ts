// A review comment names a line of an earlier commit. This finds where that line is in the folder now.
import path from 'node:path';
import { fromNulList, type Git, lineIfAny } from '../../platform/git.ts';
import type { ReviewThread } from '../../protocol/forge.ts';
import type { PlacedThread } from '../../protocol/pull-requests.ts';

type Place = NonNullable<PlacedThread['place']>;

/** A forge names the commits, so nothing but an id may reach git's command line. */
export const isCommitId = (text = ''): boolean => /^[0-9a-f]{40,64}$/.test(text);

/** `diff` has no context. A changed line goes to what replaced it, and a deleted one to the line above. */
function lineAfter(diff: string, line: number): Omit<Place, 'path'> {
  let shift = 0;
  for (const hunk of diff.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm)) {
    const [from = 0, removed = 0, to = 0, added = 0] = hunk.slice(1).map((figure) => Number(figure ?? 1));
    // A hunk that only adds is numbered by the line that it follows.
    if (line < (removed === 0 ? from + 1 : from)) break;
    if (line < from + removed) {
      const now = to + Math.min(line - from, Math.max(added - 1, 0));
      return { line: now || undefined, edited: true };
    }
    shift += added - removed;
  }
  return { line: line + shift };
}

const plainDiff = ['diff', '--no-ext-diff', '--no-textconv', '--no-color', '--ignore-submodules', '--find-renames'];

/** The new names of the files that have been renamed since a commit. It is undefined if the repository lacks that. */
async function renamesSince(git: Git, commit: string): Promise<Map<string, string> | undefined> {
  if (!isCommitId(commit) || (await lineIfAny(git(['cat-file', '-e', `${commit}^{commit}`]))) === undefined) return;
  const fields = fromNulList(await git([...plainDiff, '--name-status', '-z', '--diff-filter=R', commit, '--']));
  return new Map(fields.flatMap((_, at) => (at % 3 ? [] : [[fields[at + 1] ?? '', fields[at + 2] ?? ''] as const])));
}

/** `git` runs at the top of the folder's repository, and `prefix` is the project's place in that. */
export async function placesOf(
  threads: ReviewThread[],
  { git, prefix, head }: { git: Git; prefix: string; head: string },
): Promise<(Place | undefined)[]> {
  const renames = new Map<string, Map<string, string> | undefined>();
  const diffs = new Map<string, string | undefined>();

  async function placeOf(file: string, { line, removed, commit = head }: ReviewThread): Promise<Place> {
    if (!renames.has(commit)) renames.set(commit, await renamesSince(git, commit));
    const now = renames.get(commit)?.get(file) ?? file;
    const place = { path: path.posix.relative(`/${prefix}`, `/${now}`) };
    // A removed line is numbered in the base's file, which work on the branch does not move.
    if (removed) return { ...place, line };
    if (!line || !renames.get(commit)) return place;
    const key = `${commit}:${file}`;
    if (!diffs.has(key)) {
      const files = [file, now].map((name) => `:(literal)${name}`);
      diffs.set(key, await lineIfAny(git([...plainDiff, '-U0', '--inter-hunk-context=0', commit, '--', ...files])));
    }
    const diff = diffs.get(key);
    return diff === undefined ? place : { ...place, ...lineAfter(diff, line) };
  }

  const places = [];
  for (const thread of threads) places.push(thread.path ? await placeOf(thread.path, thread) : undefined);
  return places;
}
