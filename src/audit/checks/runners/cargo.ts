import type { Failure } from '../../../protocol/audit.ts';
import { countOf, failureIn, sum, tally } from './reading.ts';
import type { Report, Runner, View } from './runner.ts';

const finished = /^ *Finished (`\w+` profile|\w+) \[.*\] target\(s\) in /;
const notCompiled = /^error: could not compile `/;
const result = /^test result: (ok|FAILED)\. \d+ passed/;
const compilerError = /^error(?<name>(?:\[E\d+\])?: .+)\n *--> (?<file>[^\s:]+):(?<line>\d+)/;
const failedTest =
  /^(?:test (?=.* \.\.\. FAILED$)|---- (?=.* stdout ----$))(?<name>.+?)(?: \(line \d+\))? (?:\.\.\. FAILED|stdout ----)$/;

function failedTests(lines: string[]): Failure[] {
  const panics = lines.flatMap(
    (line) => failureIn(line, /^thread '(?<name>[^']+)'.* panicked at (?<file>[^\s:]+):(?<line>\d+)/) ?? [],
  );
  const placed = new Map(panics.map((panic) => [panic.name, panic]));
  let inList = false;
  return lines.flatMap((line) => {
    inList = line === 'failures:' || (inList && /^ {4}\S/.test(line));
    const found = failureIn(line, inList ? /^ {4}(?<name>.+?)(?: \(line \d+\))?$/ : failedTest);
    return found ? (placed.get(found.name) ?? found) : [];
  });
}

/** Each test program has a summary of its own, so a total needs all of them. Cargo stops at the first that fails. */
function readTests(lines: string[], view: View): Report {
  const results = lines.filter((line) => result.test(line));
  const total = (word: string) => sum(results.map((line) => countOf(line, word)));
  const [failures, failed] = [failedTests(lines), total('failed')];
  const fromStart = view.shows('test result: ok.') || finished.test(lines[0] ?? '');
  const complete = fromStart && view.showsLast('test result: ok.') && view.showsLast('test result: FAILED.');
  const counts = complete ? { passed: total('passed'), failed, skipped: total('ignored') } : { failed };
  const crashed = lines.some((line) => /^error: (\d+ targets?|(doc)?test) failed/.test(line));
  if (failed || crashed || failures.length > 0) return { kind: 'tests', status: 'failed', ...counts, failures };
  if (complete) return { kind: 'tests', ...tally(counts), failures };
  return {
    kind: 'tests',
    status: total('passed') && view.showsLast('test result: FAILED.') ? 'passed' : undefined,
    failures,
  };
}

function readRun(lines: string[], view: View): Report | undefined {
  if (lines.some((line) => result.test(line) || failedTest.test(line))) return readTests(lines, view);
  if (finished.test(lines[0] ?? '')) return { kind: 'build', status: 'passed', failures: [] };
  const failures = lines.flatMap((line, at) => {
    const found = line.startsWith('error') ? failureIn(`${line}\n${lines[at + 1]}`, compilerError) : undefined;
    return found ? { ...found, name: found.name.replace(/^: |^\[(\w+)\]/, '$1') } : [];
  });
  const endings = lines.filter((line) => notCompiled.test(line));
  if (failures.length + endings.length === 0) return undefined;
  // The same errors are counted once for the library and again for its tests.
  const failed = endings.reduce((most, line) => Math.max(most, countOf(line, 'previous errors?') ?? 0), 0);
  return { kind: 'build', status: 'failed', failed, failures };
}

const choice = '-p --package --test --lib --bin --doc --example --exclude --skip';
const options = {
  choosing: choice,
  valued: '--features -F --target --manifest-path -j --profile --test-threads -D -W -A',
};

export const cargo: Runner = {
  name: 'cargo',
  invocations: [
    { start: /^cargo( \+\S+)? (test(?!.* --no-run)|t)/, kind: 'tests', ...options },
    { start: /^cargo( \+\S+)? clippy/, kind: 'lint', ...options },
    { start: /^cargo( \+\S+)? (check|c)/, kind: 'types', ...options },
    { start: /^cargo( \+\S+)? (build|b|test)/, kind: 'build', ...options },
  ],
  sign: new RegExp(`${result.source}|${notCompiled.source}`, 'm'),
  read(lines, view) {
    // A run's own lines start where its build has finished, or, if that failed, at its first error.
    let built = false;
    const starts = lines.flatMap((line, at) => {
      const breaks = built && line.startsWith('error') && compilerError.test(`${line}\n${lines[at + 1]}`);
      if (!breaks && !finished.test(line)) return [];
      built = !breaks;
      return at;
    });
    return [0, ...starts].flatMap((start, at) => readRun(lines.slice(start, starts[at]), view) ?? []);
  },
};
