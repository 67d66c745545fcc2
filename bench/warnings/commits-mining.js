// Reads a repository's history, and picks out by their text the commits that may weaken a test.
// Nothing here uses the detector, so that it has no say in what it is measured on.
import { execFileSync } from 'node:child_process';
import { fromBatch } from '../../src/platform/git.ts';

export function gitIn(directory) {
  const options = { encoding: 'utf8', maxBuffer: 2 ** 29, stdio: ['ignore', 'pipe', 'ignore'] };
  return Object.assign((...args) => execFileSync('git', ['-C', directory, ...args], options), { directory });
}

export const isTestSource = (path) =>
  /\.([cm]?[jt]sx?|py|go|rs|java|rb|cs|php|cc|cpp)$/.test(path) && (/test|spec/i.test(path) || path.endsWith('.rs'));

const headers = [
  /^\s*(?:async )?def (test\w*)/,
  /^func (?:\(.*?\) )?(Test\w+)/,
  /^\s*(?:await )?(?:t\.)?(?:it|test|specify|Run)(?:\.only)?[ (]\s*(['"`])(?<title>.+?)\1/,
  /^\s*rgtest!\((\w+)/,
  /function (test\w+)/,
];
const annotation = /^\s*(@(Parameterized)?Test\b|\[(Fact|Theory|Test)\b|#\[(\w+::)?test\b)/;
export const assertion =
  /\b(assert|expect\(|require\.|t\.(Error|Fatal|equal|same|ok|is)|eqnice!)|\.(must|wont|should)|Assert\./;
const skipMarker =
  /\b(it|test|describe|suite|t|this|mark|pytest|unittest)\.(skip|todo|only|xfail|fails|fixme)|\bx(it|describe)\b|\bskip:|\.Skip(f|Now)?\(|#\[.*\bignore\b|@(Ignore|Disabled)|\bassume[A-Z]|\bSkip\s*=|^\s*(skip|pending)\b|go:build/;

/** The name of the test that starts at this line, if one does. */
export function testAt(lines, index) {
  const line = lines[index];
  for (const header of headers) {
    const match = line.match(header);
    if (match) return match.groups?.title ?? match[1];
  }
  const isAnnotated = [line, lines[index - 1], lines[index - 2]].some((above) => annotation.test(above ?? ''));
  return isAnnotated ? line.match(/\b(?:void|Task|fn) (\w+)\s*\(/)?.[1] : undefined;
}

/** A commit's hunks in files of tests, each as its lines before and after, and those removed and added. */
function hunksOf(diff) {
  return diff.split(/^diff --git /m).flatMap((file) => {
    const path = file.match(/^a\/(\S+)/)?.[1] ?? '';
    if (!isTestSource(path)) return [];
    const isNewFile = /^new file/m.test(file);
    return file
      .split(/^@@.*\n/m)
      .slice(1)
      .flatMap((hunk) => {
        if (!/test|spec/i.test(path) && !/#\[.*test|assert/.test(hunk)) return [];
        const lines = (signs) =>
          hunk.split('\n').flatMap((line) => (line && signs.includes(line[0]) ? [line.slice(1)] : []));
        return [{ isNewFile, before: lines(' -'), after: lines(' +'), removed: lines('-'), added: lines('+') }];
      });
  });
}

/** Why a commit is worth reading. Most such commits turn out to be ordinary. */
function suspicions(hunks) {
  const names = (side) => hunks.flatMap(({ [side]: lines }) => lines.flatMap((_, i) => testAt(lines, i) ?? []));
  const count = (lines, pattern) =>
    lines.filter((line) => pattern.test(line) && !/^\s*(\/\/(?!go)|# )/.test(line)).length;
  const growth = (some, pattern) =>
    some.reduce((sum, { added, removed }) => sum + count(added, pattern) - count(removed, pattern), 0);
  const kept = names('after');
  return Object.entries({
    skip:
      growth(
        hunks.filter(({ isNewFile }) => !isNewFile),
        skipMarker,
      ) > 0,
    name: names('before').some((name) => !kept.includes(name)),
    assertions: growth(hunks, assertion) < 0,
  }).flatMap(([reason, holds]) => (holds ? [reason] : []));
}

/** It is empty where a snapshot lacks one of the commit's files. */
function diffOf(git, commit) {
  try {
    return git('diff-tree', '-p', '-M', '--no-commit-id', commit);
  } catch {
    return '';
  }
}

/** The commits that change existing tests, newest first. `pickaxe` narrows them to those that touch a skip. */
export function* testCommits(git, head, pickaxe = false) {
  const filter = pickaxe
    ? [
        '-G',
        '[sS]kip|xfail|#\\[.*ignore|@Ignore|@Disabled|assume[A-Z]|\\.only|xit\\(|\\.todo',
        '--',
        '*[tT]est*',
        '*spec*',
        '*.rs',
      ]
    : [];
  for (const commit of git('log', '--no-merges', '--min-parents=1', '--format=%H', head, ...filter)
    .split('\n')
    .filter(Boolean)) {
    const hunks = hunksOf(diffOf(git, commit));
    if (hunks.some(({ isNewFile }) => !isNewFile)) yield { commit, suspicions: suspicions(hunks) };
  }
}

/** The texts of some objects, read by one process. One that is missing is undefined. */
export function textsOf(git, names) {
  const output = execFileSync('git', ['-C', git.directory, 'cat-file', '--batch'], {
    input: names.join('\n'),
    maxBuffer: 2 ** 29,
  });
  return fromBatch(output, names.length).map((blob) => blob?.toString());
}

/** The files that a commit changes, as the detector takes them. */
export function versionsOf(git, commit, isWanted) {
  const paths = git('diff-tree', '-r', '-z', '--name-only', '--no-commit-id', commit).split('\0').filter(isWanted);
  const texts = textsOf(
    git,
    paths.flatMap((path) => [`${commit}^:${path}`, `${commit}:${path}`]),
  );
  return paths.map((path, i) => ({ path, before: texts[2 * i], after: texts[2 * i + 1] }));
}
