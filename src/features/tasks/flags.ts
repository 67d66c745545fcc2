// Finds what an attempt changed that could make its check pass for the wrong reason.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'jsonc-parser';
import { configuresTests, isTestFile, mayHoldTests } from '../../audit/test-changes/test-files.ts';
import { weakenedTests } from '../../audit/test-changes/weakened-tests.ts';
import { fromBatch, lineIfAny } from '../../platform/git.ts';
import type { Failure } from '../../protocol/audit.ts';
import type { Flag } from '../../protocol/events/tasks.ts';
import type { Change, Repository } from '../../workspace/worktrees/repository.ts';

/** Tells the files that a check runs from those that it only examines. */
const program = /(^|\/)[^./]+$|\.(sh|bash|bats|ps1|[cm]?[jt]s|py|rb|pl|php)$/;

/** The parts of a package.json that decide what its tests are. */
async function testSetup({ git }: Repository, commit: string, file: string) {
  const { scripts, jest, mocha, ava } =
    parse((await lineIfAny(git(['cat-file', 'blob', `${commit}:${file}`]))) ?? '') ?? {};
  return { scripts, jest, mocha, ava };
}

/** If the tests cannot be compared, every file of tests that was there before is flagged. */
async function testsFlag({ git }: Repository, changes: Change[], failing: Failure[]): Promise<Flag> {
  const ids = changes.flatMap(({ before, after }) => [before?.id ?? 'none', after?.id ?? 'none']);
  try {
    const blobs =
      ids.length > 0 ? fromBatch(await git(['cat-file', '--batch'], `${ids.join('\n')}\n`), ids.length) : [];
    const textOf = (entry: unknown, at: number) => (entry ? blobs[at]?.toString() : undefined);
    const versions = changes.map(({ file, before, after }, i) => ({
      path: file,
      before: textOf(before, 2 * i),
      after: textOf(after, 2 * i + 1),
    }));
    const found = await weakenedTests(versions, failing);
    const weakened = found.map(({ how, path, test }) => ({ how, path, test }));
    return { kind: 'tests', files: [...new Set(found.map(({ path }) => path))], weakened };
  } catch {
    return {
      kind: 'tests',
      files: changes.filter(({ file, before }) => before && isTestFile(file)).map(({ file }) => file),
    };
  }
}

/** `failing` are the tests that were seen to fail, whose expectations may not change. */
export async function flagsOf(
  repository: Repository,
  from: string,
  to: string,
  check: string,
  failing: Failure[],
): Promise<Flag[]> {
  const changes = await repository.changes(from, to);
  if (changes.length === 0) return [{ kind: 'unchanged', files: [] }];

  const inProject = (file: string) => path.posix.join(repository.prefix, file);
  const wordsOf = (command: unknown) => String(command).split(/[\s;&|()<>='"]+/);
  const { scripts } = await testSetup(repository, from, inProject('package.json'));
  const words = wordsOf(check);
  const named = new Set([...words, ...words.flatMap((word) => wordsOf(scripts?.[word] ?? ''))].map(inProject));

  const ofCheck = [];
  for (const { file } of changes) {
    const isCompared = mayHoldTests(path.posix.relative(`/${repository.prefix}`, `/${file}`));
    const rewired =
      path.basename(file) === 'package.json'
        ? !isDeepStrictEqual(await testSetup(repository, from, file), await testSetup(repository, to, file))
        : configuresTests(file);
    if (rewired || (named.has(file) && program.test(file) && !isCompared)) ofCheck.push(file);
  }
  const tests = await testsFlag(
    repository,
    changes.filter(({ file }) => mayHoldTests(file)),
    failing,
  );
  const flags: Flag[] = [tests, { kind: 'check', files: ofCheck }];
  return flags.filter((flag) => flag.files.length > 0);
}
