import { cargo } from './cargo.ts';
import { ctest } from './ctest.ts';
import { dotnet } from './dotnet.ts';
import { go, goTest } from './go.ts';
import { eslint, jest, mocha, tsc, vitest } from './javascript.ts';
import { gradle, maven } from './jvm.ts';
import { nodeTest } from './node-test.ts';
import { mypy, pytest, ruff, unittest } from './python.ts';
import { rspec } from './rspec.ts';
import type { Runner } from './runner.ts';

/** Every runner whose output can be read. */
export const runners: Runner[] = [
  pytest,
  unittest,
  nodeTest,
  jest,
  vitest,
  mocha,
  goTest,
  cargo,
  maven,
  gradle,
  ctest,
  rspec,
  dotnet,
  go,
  tsc,
  mypy,
  eslint,
  ruff,
];
