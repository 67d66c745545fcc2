// Finds what an attempt changed that could make its check pass for the wrong reason.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'jsonc-parser';
import { lineIfAny } from '../../platform/git.ts';
import type { Flag } from '../../protocol/events/tasks.ts';
import type { Repository } from '../../workspace/worktrees/repository.ts';

const testFile =
  /(^|\/)(tests?|specs?|e2e|testdata|__(tests|snapshots|mocks)__)\/|(^|[/._-])(tests?|spec)\.\w+$|(^|\/)test[_-][^/]*$|[a-z]Tests?\.\w+$|\.snap$/;
const runnerFile =
  /(^|\/)((jest|vitest|vite|playwright|karma|cypress|ava)\.(config|conf|setup|workspace)\.\w+|\.mocharc\.\w+|\.npmrc|\.rspec|conftest\.py|(pytest|tox)\.ini|setup\.cfg|pyproject\.toml|Cargo\.toml|Makefile|justfile|pom\.xml|build\.gradle(\.kts)?|phpunit\.xml)$/;

/** Tells the files that a check runs from those that it only examines. */
const program = /(^|\/)[^./]+$|\.(sh|bash|bats|ps1|[cm]?[jt]s|py|rb|pl|php)$/;

/** The parts of a package.json that decide what its tests are. */
async function testSetup({ git }: Repository, commit: string, file: string) {
  const { scripts, jest, mocha, ava } =
    parse((await lineIfAny(git(['cat-file', 'blob', `${commit}:${file}`]))) ?? '') ?? {};
  return { scripts, jest, mocha, ava };
}

export async function flagsOf(repository: Repository, from: string, to: string, check: string): Promise<Flag[]> {
  const files = (await repository.changes(from, to)).map(({ file }) => file);
  if (files.length === 0) return [{ kind: 'unchanged', files }];

  const inProject = (file: string) => path.posix.join(repository.prefix, file);
  const wordsOf = (command: unknown) => String(command).split(/[\s;&|()<>='"]+/);
  const { scripts } = await testSetup(repository, from, inProject('package.json'));
  const words = wordsOf(check);
  const named = new Set([...words, ...words.flatMap((word) => wordsOf(scripts?.[word] ?? ''))].map(inProject));

  const tests = files.filter((file) => testFile.test(path.posix.relative(`/${repository.prefix}`, `/${file}`)));
  const ofCheck = [];
  for (const file of files.filter((one) => !tests.includes(one))) {
    const rewired =
      path.basename(file) === 'package.json' &&
      !isDeepStrictEqual(await testSetup(repository, from, file), await testSetup(repository, to, file));
    if (rewired || (named.has(file) && program.test(file)) || runnerFile.test(file)) ofCheck.push(file);
  }
  const flags: Flag[] = [
    { kind: 'tests', files: tests },
    { kind: 'check', files: ofCheck },
  ];
  return flags.filter((flag) => flag.files.length > 0);
}
