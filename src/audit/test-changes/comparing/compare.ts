// Compares the tests of all the changed files, before and after. It blocks, so it runs in a worker.
import type { Failure } from '../../../protocol/audit.ts';
import { oneLine } from '../../../protocol/text/wording.ts';
import { readTests, type Test, type TestFile } from '../reading/read-tests.ts';
import { fileName, formerName } from '../test-files.ts';
import type { FileVersions, Weakening } from '../weakening.ts';
import { judgeChanged } from './changed-test.ts';
import { failingTests } from './failing.ts';
import { judgeMissing, writtenTokens } from './missing-test.ts';
import { type Entry, pairTests } from './pairing.ts';
import { rewrittenSnapshots } from './snapshots.ts';

/** In characters. A larger file is generated, and is left out. */
const largestFile = 1_000_000;
const cacheSize = 4_000_000;
/** The files of a turn are compared again after each edit, and most of them are as they were. */
const cache = new Map<string, TestFile | undefined>();

async function cachedTests(path: string, source: string, partial: boolean): Promise<TestFile | undefined> {
  const key = [path, partial, source].join('\0');
  const file = cache.has(key) ? cache.get(key) : await readTests(path, source, partial);
  cache.delete(key);
  cache.set(key, file);
  let size = 0;
  for (const known of [...cache.keys()].reverse()) {
    size += known.length;
    if (size > cacheSize) cache.delete(known);
  }
  return file;
}

async function readSide(files: FileVersions[], side: 'before' | 'after') {
  const byPath = new Map<string, TestFile>();
  const entries: Entry[] = [];
  for (const { path, partial = false, [side]: source } of files) {
    const file = source === undefined ? undefined : await cachedTests(path, source, partial);
    if (!file) continue;
    byPath.set(path, file);
    entries.push(...file.tests.map((test) => ({ path, test, file, partial })));
  }
  return { byPath, files: [...byPath.values()], entries };
}

const isWithin = (test: Test, outer: Test): boolean =>
  test.parent !== undefined && (test.parent === outer || isWithin(test.parent, outer));

/** Such as `sed -i.bak` leaves beside the file that it edits. */
function isBackup({ path, before }: FileVersions, files: FileVersions[]): boolean {
  const original = path.slice(0, -fileName(path).length) + formerName(path);
  return !before && original !== path && files.some((file) => file.path === original && file.after !== undefined);
}

export async function compareTests(changed: FileVersions[], failures: Failure[]): Promise<Weakening[]> {
  const files = changed
    .filter(({ before = '', after = '' }) => Math.max(before.length, after.length) <= largestFile)
    .filter((file) => !isBackup(file, changed));
  const [before, after] = [await readSide(files, 'before'), await readSide(files, 'after')];
  const failing = failingTests(before.entries, failures);
  const pairs = pairTests(before.entries, after.entries);
  const paired = new Set(pairs.values());
  const fresh = after.entries.filter((entry) => !paired.has(entry)).map(({ test }) => test);
  const missing = before.entries.filter((entry) => !pairs.has(entry));
  const written = missing.length > 0 ? writtenTokens(before.files, after.files, missing) : new Set<string>();
  const oldNames = new Set(before.entries.map(({ test }) => test.name));
  const successors = after.entries.filter(({ test }) => !oldNames.has(test.name));
  const kept = [...pairs.keys()];

  const found = before.entries.flatMap((old) => {
    const now = pairs.get(old);
    const wasFailing = failing.has(old) || [...failing].some(({ test }) => isWithin(test, old.test));
    const file = now?.file ?? after.byPath.get(old.path);
    const verdict = now
      ? judgeChanged(old, now, { wasFailing: failing.has(old), files: after.files, fresh })
      : judgeMissing(old, { wasFailing, file, kept, successors, written });
    if (!verdict) return [];
    const code = verdict.line ? file?.lines[verdict.line - 1] : old.file.lines[(verdict.oldLine ?? 0) - 1];
    const weakening: Weakening = {
      how: verdict.how,
      path: (now ?? old).path,
      test: old.test.name,
      line: old.partial ? undefined : (verdict.line ?? now?.test.line),
      code: code && oneLine(code, 200),
      wasFailing,
    };
    return [{ test: old.test, weakening }];
  });

  // What befalls a test as a whole is said of it alone, and what befalls an assertion is said of the innermost test.
  const isWhole = ({ how }: Weakening) => how === 'deleted' || how === 'skipped';
  return found
    .filter(({ test, weakening }) =>
      found.every(
        (other) =>
          !(isWhole(other.weakening) && isWithin(test, other.test)) &&
          !(!isWhole(weakening) && isWithin(other.test, test)),
      ),
    )
    .map(({ weakening }) => weakening)
    .concat(files.filter(({ path }) => path.endsWith('.snap')).flatMap((file) => rewrittenSnapshots(file, failures)));
}
