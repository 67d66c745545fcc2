// Tells whether a protected file is as a commit older than the turn has it. It goes by ids, since dates can be forged.
import { hash } from 'node:crypto';
import os from 'node:os';
import path from 'node:path';
import { fromNulList, type Git, gitIn } from '../../platform/git.ts';
import { displayPath } from '../../platform/paths.ts';
import { repositoryRoot } from '../../platform/repository.ts';

/** The commits that existed when a turn began. */
export interface KnownCommits {
  /** The commits at every branch, tag, stash and reflog entry. Their ancestors are known too. */
  tips: string[];
  /** What was checked out, by the top of each working tree. */
  heads: Map<string, string>;
  /** The files that these commits have accounted for so far, and that git may therefore remove again. */
  brought: Set<string>;
}

export interface Blob {
  mode: string;
  bytes: Buffer;
}

interface Change {
  file: string;
  before?: Blob;
  /** Absent for a deletion. */
  after?: Blob;
}

const seconds = 10;
const pathsAtOnce = 500;

/** Git without replacements, grafts or fetching, by which a command could falsify a known commit. */
const literalGit = (top: string): Git =>
  gitIn(
    top,
    {
      GIT_NO_REPLACE_OBJECTS: '1',
      GIT_GRAFT_FILE: path.join(os.devNull, 'none'),
      GIT_NO_LAZY_FETCH: '1',
      GIT_ALLOW_PROTOCOL: 'none',
      GIT_LITERAL_PATHSPECS: '1',
    },
    { 'core.commitGraph': 'false' },
    seconds,
  );

const linesOf = (output: Buffer) => output.toString().split('\n').filter(Boolean);
const asInput = (lines: string[]) => lines.map((line) => `${line}\n`).join('');

/** A repository that git cannot read has no known commits, so every change there is held. */
export async function knownCommits(tops: string[]): Promise<KnownCommits> {
  const known: KnownCommits = { tips: [], heads: new Map(), brought: new Set() };
  for (const top of tops) {
    const list = ['rev-list', '--no-walk=unsorted', '--ignore-missing', 'HEAD', '--all', '--reflog', '--'];
    const tips = await literalGit(top)(list).then(linesOf, () => []);
    if (tips[0]) known.heads.set(top, tips[0]);
    known.tips = known.tips.concat(tips);
  }
  return known;
}

export async function fromOlderCommits(changes: Change[], known: KnownCommits): Promise<string[]> {
  const found: string[] = [];
  for (const [top, inIt] of Map.groupBy(changes, ({ file }) => repositoryRoot(path.dirname(file)))) {
    for (let at = 0; top && known.tips.length > 0 && at < inIt.length; at += pathsAtOnce) {
      found.push(...(await accountedFor(top, inIt.slice(at, at + pathsAtOnce), known).catch(() => [])));
    }
  }
  return found;
}

/** Returns the tree entries (`MODE ID\tPATH`) that a version could have, as it is or with Unix line endings. */
function formsOf(name: string, { mode, bytes }: Blob): string[] {
  const unix = Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
  return [bytes, unix].flatMap((form) => {
    const object = Buffer.concat([Buffer.from(`blob ${form.length}\0`), form]);
    return ['sha1', 'sha256'].map((algorithm) => `${mode} ${hash(algorithm, object)}\t${name}`);
  });
}

async function accountedFor(top: string, changes: Change[], { tips, heads, brought }: KnownCommits): Promise<string[]> {
  const git = literalGit(top);
  const names = changes.map(({ file }) => displayPath(top, file));
  const revList = async (options: string[], revisions: string[], paths: string[] = []) =>
    linesOf(await git(['rev-list', '--ignore-missing', '--stdin', ...options, '--', ...paths], asInput(revisions)));
  const treeOf = async (commit: string) =>
    fromNulList(await git(['ls-tree', '-r', '-z', commit, '--', ...names])).map((line) => line.replace(' blob ', ' '));
  /** What these commits have written to the paths. A deletion has the mode 000000. */
  const writtenBy = async (commits: string[]) => {
    const compare = ['diff-tree', '--stdin', '-r', '-m', '-z', '--root', '--no-renames', '--no-commit-id'];
    const fields = fromNulList(await git([...compare, '--', ...names], asInput(commits)));
    return fields.flatMap((field, at) => {
      const [, mode, , id] = field.split(' ');
      return at % 2 === 0 ? [`${mode} ${id}\t${fields[at + 1]}`] : [];
    });
  };

  const [head] = await revList(['--no-walk'], ['HEAD']);
  if (!head) return [];
  const sinceKnown = [head, ...tips.map((tip) => `^${tip}`)];
  const newer = await revList(['--boundary'], sinceKnown);
  /** The known commits that HEAD is, or is built on. */
  const bases = newer.length === 0 ? [head] : newer.flatMap((line) => (line.startsWith('-') ? [line.slice(1)] : []));
  const baseTrees = await Promise.all(bases.slice(0, 8).map(treeOf));
  const start = heads.get(top);
  // The whole history is searched only for what the nearest commits do not explain.
  let history: Promise<string[]> | undefined;
  let picked: Promise<string[]> | undefined;
  const isCommitted = async (name: string, blob: Blob) => {
    const forms = formsOf(name, blob);
    if (baseTrees.flat().some((entry) => forms.includes(entry))) return true;
    history ??= revList(['--full-history'], tips, names)
      .then(writtenBy)
      .catch(() => []);
    return (await history).some((entry) => forms.includes(entry));
  };
  const has = (entries: string[], name: string) =>
    entries.some((entry) => entry.slice(entry.indexOf('\t') + 1) === name);
  const [headTree = [], startTree = []] = changes.some(({ after }) => !after)
    ? await Promise.all([head, start ?? head].map(treeOf))
    : [];

  /** The known commits of which this branch has new copies, as a rebase or a pick makes them. */
  const originals = async () => {
    const described = ['--no-commit-header', '--format=%H %at %ae %s'];
    const description = (line: string) => line.slice(line.indexOf(' '));
    const copies = new Set((await revList(described, sinceKnown)).map(description));
    const others = await revList([...described, '--full-history'], [...tips, `^${head}`], names);
    return others.flatMap((line) => (copies.has(description(line)) ? line.split(' ', 1) : []));
  };

  /** A deletion counts only if git removed a tracked file. Being absent from some old commit proves nothing. */
  const isCheckedOutAway = async (name: string, { file, before }: Change) => {
    if (has(headTree, name)) return false;
    const tracked =
      has(startTree, name) || brought.has(file) || (head !== start && before && (await isCommitted(name, before)));
    if (!tracked) return false;
    if (baseTrees.some((tree) => !has(tree, name))) return true;
    picked ??= originals().then(writtenBy);
    const deletions = (await picked).filter((entry) => entry.startsWith('000000'));
    return has(deletions, name);
  };

  const found = [];
  for (const change of changes) {
    const { file, after } = change;
    const name = displayPath(top, file);
    if (!(await (after ? isCommitted(name, after) : isCheckedOutAway(name, change)))) continue;
    found.push(file);
    brought.add(file);
  }
  return found;
}
