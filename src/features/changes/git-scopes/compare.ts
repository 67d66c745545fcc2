// The diffs of all files between a commit and the work tree, from one run of git.
import { createHash } from 'node:crypto';
import { accessSync, constants, createReadStream } from 'node:fs';
import { parsePatch } from 'diff';
import { statsOf } from '../../../platform/paths.ts';
import type { FileDiff } from '../../../protocol/events/diff.ts';
import { isSecretPath } from '../../../safety/secrets/secret-files.ts';
import { visitYielding } from '../../../workspace/checkpoints/file-lister.ts';
import { type Content, largestFile, linkMode } from '../../../workspace/checkpoints/files.ts';
import { diffFile } from '../../../workspace/edits/diff-file.ts';
import { shownHunks } from '../../../workspace/edits/hunks.ts';
import type { Entry } from '../../../workspace/worktrees/repository.ts';
import { readCurrent } from '../current-files.ts';
import { mostCompared } from '../net-changes.ts';
import { type Candidate, literal, type Survey, type WorkTree } from './work-tree.ts';

export interface GitChange {
  diff: FileDiff;
  before?: Entry;
  /** What git would store. For a file that is too large to read, the id is made of its size and date. */
  after?: Entry;
  /** The hunks are not git's, or are missing. */
  opaque?: boolean;
}

export interface Comparison {
  changes: GitChange[];
  more: string[];
  secret: string[];
  /** Names that cannot be shown or committed. */
  uncovered: string[];
  /** How many changed files lie outside the project's folder. */
  outside: number;
}

export const submoduleMode = '160000';
const sectionStart = '\ndiff --git ';
/** A longer patch of one file is left to the worker. */
const longestSection = 1024 * 1024;
/** No more files are compared at once than fit in this many bytes. */
const mostBytes = 128 * 1024 * 1024;

export const looksLikeImage = (name: string): boolean => /\.(png|jpe?g|gif|webp)$/i.test(name);

const noLines = { hunks: [], added: 0, removed: 0 };
const kindOf = (before?: Entry, after?: Entry) => (!before ? 'added' : after ? 'modified' : 'deleted');

/** git gives up on the whole patch when it cannot read one file. */
function isReadable(file: string): boolean {
  try {
    accessSync(file, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

function* sectionsOf(patch: Buffer): Generator<Buffer> {
  for (let start = 0; start < patch.length; ) {
    const end = patch.indexOf(sectionStart, start) + 1 || patch.length;
    yield patch.subarray(start, end);
    start = end;
  }
}

function remarkOn({ before, after }: GitChange): string | undefined {
  const modes = [before?.mode, after?.mode];
  if (modes.includes(submoduleMode)) return 'A submodule.';
  if (modes.includes(linkMode.toString(8))) return 'A symbolic link.';
  if (!before || !after || before.mode === after.mode) return undefined;
  return `The mode changed from ${before.mode.slice(3)} to ${after.mode.slice(3)}.`;
}

function changeIn(section: Buffer, tree: WorkTree, entries: Map<string, Entry | undefined>): GitChange {
  const header = section.toString('utf8', 0, section.indexOf('\n@@ ') + 1 || section.length);
  const long = section.length > longestSection;
  const [patch] = parsePatch(long ? header : section.toString());
  const [from = '', to = ''] = [patch?.oldFileName, patch?.newFileName].map((name) => name?.slice(2));
  const before = patch?.isCreate ? undefined : entries.get(from);
  const mode = patch?.newMode ?? before?.mode ?? '';
  const id = /^index \w+\.\.(\w+)/m.exec(header)?.[1] ?? before?.id ?? '';
  const after = patch?.isDelete ? undefined : { mode, id };
  const names = { path: tree.pathOf(after ? to : from), ...(patch?.isRename && { movedFrom: tree.pathOf(from) }) };
  const diff: FileDiff = { ...names, change: kindOf(before, after), ...shownHunks(patch?.hunks ?? []) };
  return { diff, before, after, opaque: long || patch?.isBinary };
}

/** Both sides as bytes. A side that is too large to read, or is a submodule, is absent. */
export async function contentsOf(tree: WorkTree, changes: GitChange[]): Promise<(Content | undefined)[][]> {
  const blobs = await tree.blobs(
    changes.flatMap(({ before }) => (before?.mode === submoduleMode ? [] : (before?.id ?? []))),
  );
  const current = await readCurrent(
    tree.workdir,
    changes.flatMap(({ diff, after }) => (after ? diff : [])),
  );
  return changes.map(({ diff, before }) => {
    const [bytes, now] = [blobs.get(before?.id ?? ''), current.get(diff)];
    const old = before && bytes && bytes.length <= largestFile && { mode: Number.parseInt(before.mode, 8), bytes };
    return [old || undefined, now === 'uncovered' ? undefined : now];
  });
}

/** Whether a file holds just what its Git LFS pointer names. */
async function matchesPointer(file: string, pointer?: Buffer): Promise<boolean> {
  const [, oid, size] = /^oid sha256:(\w+)\nsize (\d+)$/m.exec(pointer?.toString('latin1', 0, 1024) ?? '') ?? [];
  if (!oid || statsOf(file)?.size !== Number(size)) return false;
  const sum = createHash('sha256');
  for await (const chunk of createReadStream(file)) sum.update(chunk);
  return sum.digest('hex') === oid;
}

/** git ran without the filters, so it has compared these files with what a filter once made of them. */
async function withFilters(tree: WorkTree, changes: GitChange[]): Promise<GitChange[]> {
  const filters = await tree.filtersOf(changes.map(({ diff }) => tree.nameOf(diff.path)));
  const filterOf = ({ diff }: GitChange) => filters.get(tree.nameOf(diff.path));
  const pointers = await tree.blobs(changes.flatMap((one) => (filterOf(one) === 'lfs' && one.before?.id) || []));
  const left: GitChange[] = [];
  for (const change of changes) {
    const { diff, before, after } = change;
    const filter = filterOf(change);
    if (!filter) left.push(change);
    else if (filter !== 'lfs') {
      const remark = `git stores this file through the filter "${filter}", which is not run for a review.`;
      left.push({ ...change, diff: { ...diff, remark } });
    } else {
      const file = tree.fileOf(tree.nameOf(diff.path));
      const inPlace = !diff.movedFrom && before?.mode === after?.mode;
      if (inPlace && (await matchesPointer(file, pointers.get(before?.id ?? '')))) continue;
      left.push({ before, after, opaque: true, diff: { ...diff, ...noLines, remark: 'Stored with Git LFS.' } });
    }
  }
  return left;
}

/** Compares what git would not: UTF-16, a file that its attributes call binary, a very long change, a new kind of file. */
async function compareOpaque(tree: WorkTree, changes: GitChange[]): Promise<void> {
  const unread = changes.filter(({ opaque, diff }) => opaque && !diff.remark && !looksLikeImage(diff.path));
  for (const [at, [old, now]] of (await contentsOf(tree, unread)).entries()) {
    const change = unread[at] as GitChange;
    const lacking = (change.before && !old) || (change.after && !now);
    const { change: _, ...lines } = await diffFile(change.diff.path, old?.bytes, now?.bytes);
    Object.assign(change.diff, lacking ? { ...noLines, remark: 'The file cannot be compared.' } : lines);
  }
  for (const change of changes) {
    const binary = change.opaque && looksLikeImage(change.diff.path) && !change.diff.remark && 'Binary file.';
    const remark = [remarkOn(change), change.diff.remark, binary].filter(Boolean).join(' ');
    if (remark) change.diff.remark = remark;
  }
}

/** Sets aside the files that get no patch. */
async function sort(tree: WorkTree, candidates: Candidate[]): Promise<{ found: Comparison; compared: Candidate[] }> {
  const found: Comparison = { changes: [], more: [], secret: [], uncovered: [], outside: 0 };
  const compared: Candidate[] = [];
  let bytes = 0;
  await visitYielding(candidates, (candidate) => {
    const { name, before } = candidate;
    const [path, isFull] = [tree.pathOf(name), compared.length >= mostCompared || bytes > mostBytes];
    const stats = isFull ? undefined : statsOf(tree.fileOf(name));
    if (path.startsWith('../')) found.outside++;
    else if (isFull) found.more.push(path);
    else if (name.includes('\ufffd') && !stats) found.uncovered.push(path);
    else if (isSecretPath(tree.fileOf(name), tree.workdir.home)) found.secret.push(path);
    else if (stats?.isFile() && stats.size > largestFile) {
      const after = { mode: before?.mode ?? '100644', id: `${stats.size}-${stats.mtimeMs}` };
      const diff: FileDiff = { path, change: kindOf(before, after), ...noLines, remark: 'The file is over 8 MB.' };
      found.changes.push({ diff, before, after, opaque: true });
    } else if (stats?.isFile() && !isReadable(tree.fileOf(name))) found.uncovered.push(path);
    else {
      bytes += stats?.size ?? 0;
      compared.push(candidate);
    }
  });
  return { found, compared };
}

/** With `paths`, only those files are compared. A rename needs both of its names among them. */
export async function compare(tree: WorkTree, survey: Survey, commit: string, paths?: string[]): Promise<Comparison> {
  const wanted = paths && new Set(paths.map(tree.nameOf));
  let all: Candidate[] = [];
  const read = async () => {
    all = await survey.candidates(commit);
    return sort(
      tree,
      all.filter(({ name }) => wanted?.has(name) ?? true),
    );
  };
  let { found, compared } = await read();
  // A patch leaves out the files that were only touched. For the others, git has to be asked.
  if (found.outside + found.secret.length + found.more.length + found.changes.length > 0) {
    ({ found, compared } = await survey.refresh().then(read));
  }
  const entries = new Map(compared.map(({ name, before }) => [name, before]));
  const left = all.filter(({ name }) => !entries.has(name));
  const pathspecs =
    left.length < compared.length
      ? left.map(({ name }) => `:(exclude,literal)${name}`)
      : compared.map(({ name }) => literal(name));
  const patch = compared.length > 0 ? await survey.patch(commit, pathspecs) : Buffer.alloc(0);

  const changes = new Map(found.changes.map((change) => [change.diff.path, change]));
  await visitYielding(sectionsOf(patch), (section) => {
    const change = changeIn(section, tree, entries);
    const { path } = change.diff;
    // A file that was saved just now has not been checked for being a secret.
    if (!entries.has(tree.nameOf(path))) return;
    // git shows a file that has become a link as a deletion and an addition.
    const { before } = changes.get(path) ?? {};
    const diff: FileDiff = { path, change: 'modified', ...noLines };
    changes.set(path, before ? { diff, before, after: change.after, opaque: true } : change);
  });
  const sorted = [...changes.values()].sort((a, b) => (a.diff.path < b.diff.path ? -1 : 1));
  const shown = await withFilters(tree, sorted);
  await compareOpaque(tree, shown);
  return { ...found, changes: shown, uncovered: [...found.uncovered, ...survey.nested.map(tree.pathOf)] };
}
