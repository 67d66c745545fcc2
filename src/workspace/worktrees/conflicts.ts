// An unfinished merge is kept as git keeps it: each conflict has its sides in the index, and AUTO_MERGE names the files
// as the merge left them. A binary file or a deletion has no markers, so its text cannot tell that it conflicts.
import { fromNulList, type Git, line, lineIfAny, toNulList } from '../../platform/git.ts';

/** One version of a conflicting file. Stage 1 is the common ancestor's, 2 is ours and 3 is theirs. */
export interface Side {
  file: string;
  mode: string;
  id: string;
  stage: number;
}

export function parseSide(entry: string): Side {
  const [, mode = '', id = '', stage, file = ''] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(entry) ?? [];
  return { file, mode, id, stage: Number(stage) };
}

export const filesOf = (sides: Side[]): string[] => [...new Set(sides.map(({ file }) => file))];

export const unmergedSides = async (git: Git): Promise<Side[]> =>
  fromNulList(await git(['ls-files', '-z', '--unmerged'])).map(parseSide);

async function replaceEntries(git: Git, files: string[], entries: Side[]): Promise<void> {
  await git(['update-index', '--force-remove', '-z', '--stdin'], toNulList(files));
  const lines = entries.map(({ mode, id, stage, file }) => `${mode} ${id} ${stage}\t${file}`);
  await git(['update-index', '-z', '--index-info'], toNulList(lines));
}

/** `tree` is what the merge has put in the folder. */
export async function recordConflicts(git: Git, tree: string, sides: Side[]): Promise<void> {
  await git(['update-ref', 'AUTO_MERGE', tree]);
  await replaceEntries(git, filesOf(sides), sides);
}

/** Returns the conflicts whose files in `tree` are still as the merge left them. */
export async function untouched(git: Git, sides: Side[], tree: string): Promise<Side[]> {
  const left = sides.length > 0 && (await lineIfAny(git(['rev-parse', '-q', '--verify', 'AUTO_MERGE'])));
  if (!left) return sides;
  const changed = new Set(fromNulList(await git(['diff-tree', '-r', '-z', '--name-only', '--no-renames', left, tree])));
  return sides.filter(({ file }) => !changed.has(file));
}

/** Resolves these conflicts to our side in the index, and returns its tree. */
export async function treeWithOurs(git: Git, sides: Side[]): Promise<string> {
  const ours = sides.filter(({ stage }) => stage === 2).map((side) => ({ ...side, stage: 0 }));
  await replaceEntries(git, filesOf(sides), ours);
  return line(git(['write-tree']));
}
