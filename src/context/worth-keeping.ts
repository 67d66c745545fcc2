// What is still worth knowing of a command once its output is pruned: how its tests went, and whether it runs on.
import { isShellTool } from '../protocol/tools.ts';
import type { ToolEntry } from './entries.ts';

const mostLines = { failures: 5, totals: 6 };
const longestLine = 140;

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'));

const total = anyOf(
  // pytest, Jest, Vitest, Mocha, Playwright, cargo, Gradle, CTest
  /\b\d+%? (tests? )?(passed|failed|passing|failing)\b/,
  // node --test, TAP, Automake, Meson
  /^[#ℹ] (pass|fail|PASS:|FAIL:) +\d+$|^(Ok|Fail): +\d+$/,
  // Go
  /^(ok|FAIL)\s+\S+\s+(\d\S*s|\(cached\)|\[\w+ failed\])/,
  // unittest, PHPUnit
  /^Ran \d+ tests? in|^OK( \(.*\))?$|^FAILED \(|^Tests: \d+/,
  // Maven, .NET
  /Tests run: \d+, Failures: \d+(?!.*Time elapsed)|^(Passed|Failed)! +-/,
  // RSpec, Minitest, ExUnit, XCTest, Unity
  /\b\d+ (examples?|runs?|[Tt]ests?)\b.* \d+ [Ff]ailures?\b/,
);

const failure = anyOf(
  /^(--- FAIL:|FAIL(ED)?:? |ERROR:? \S*test|not ok \d|\[ {2}FAILED {2}\] \D|rspec \.\/|[●✕✖×✗] (?!Console|failing tests))/,
  /(\.\.\. FAILED|\) FAILED|<<< (FAILURE|ERROR)!|\(Failed\))$/,
);

/** This line of prompts/tools/shell.md holds the id that the model needs to stop the command. */
const stillRunning = /^\[(Still running|May be waiting)/;

export function worthKeeping({ name, result }: ToolEntry): string {
  if (!isShellTool(name)) return '';
  const lines = (result?.text ?? '').split('\n').map((line) => line.slice(0, 300).replace(/^[=\s]+|[=\s]+$/g, ''));
  const totals = lines.filter((line) => total.test(line));
  const failures = [...new Set(lines.filter((line) => failure.test(line) && !total.test(line)))];
  // Go and cargo give a total for each package, and those that failed must not be pushed out by later ones.
  const isBad = (line: string) => Number(/\bFAIL/.test(line));
  const chosen = totals.toSorted((a, b) => isBad(a) - isBad(b)).slice(-mostLines.totals);
  const more = failures.length > mostLines.failures ? ['…'] : [];
  const results = [...failures.slice(0, mostLines.failures), ...more, ...chosen];
  const clipped = results.map((line) => line.slice(0, longestLine).toWellFormed());
  return [...clipped, ...lines.filter((line) => stillRunning.test(line)).slice(-1)].join('\n');
}
