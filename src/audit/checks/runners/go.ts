import type { Failure } from '../../../protocol/audit.ts';
import { failureIn } from './reading.ts';
import type { Report, Runner, View } from './runner.ts';

const packageLine =
  /^(?:ok|FAIL|\?)[ \t]+(\S+)[ \t]+(?:\d+\.\d+s|\(cached\)|\[(?:build failed|setup failed|no test files)\])/m;
const diagnostic = /^(?:vet: )?(?<file>[^\s:]+\.go):(?<line>\d+):\d+: (?<name>.+)/m;
const notBuilt = /^FAIL\s.*\[(build|setup) failed\]/;
const valued =
  '-tags -timeout -count -p -parallel -coverprofile -covermode -coverpkg -o -ldflags -C -c --config --timeout';

const diagnostics = (lines: string[]) => lines.flatMap((line) => failureIn(line, diagnostic) ?? []);

/** A test is left out when one of its subtests is named. */
function failedTests(lines: string[]): Failure[] {
  const places = new Map<string, Omit<Failure, 'name'>>();
  const failed: string[] = [];
  let current = '';
  for (const text of lines) {
    const [, mark, name] = /^\s*(=== (?:RUN|CONT|NAME)|--- FAIL:) +(\S+)/.exec(text) ?? [];
    current = name ?? current;
    if (mark === '--- FAIL:') failed.push(current);
    const [, file, line] = /^\s+(\S+_test\.go):(\d+):/.exec(text) ?? [];
    if (file) places.set(current, { file, line: Number(line) });
  }
  const parents = new Set(failed.map((name) => name.slice(0, Math.max(name.lastIndexOf('/'), 0))));
  return failed.filter((name) => !parents.has(name)).map((name) => ({ name, ...places.get(name) }));
}

/** Go prints no totals, so tests are counted only if all of their lines are there. Subtests are not counted. */
function readRun(lines: string[], view: View): Report {
  const count = (word: string) =>
    view.shows(`--- ${word}: Test`) ? lines.filter((line) => line.startsWith(`--- ${word}: `)).length : undefined;
  const counts = { passed: count('PASS'), failed: count('FAIL'), skipped: count('SKIP') };
  const failures = [...failedTests(lines), ...(lines.some((line) => notBuilt.test(line)) ? diagnostics(lines) : [])];
  if (failures.length > 0 || lines.some((line) => /^FAIL($|\s)/.test(line)))
    return { status: 'failed', ...counts, failures };
  const somePassed = lines.some((line) => /^ok\s/.test(line) && !line.endsWith('[no tests to run]'));
  if (!somePassed || (counts.skipped && counts.passed === 0)) {
    return { status: view.shows('ok  \t') ? 'empty' : undefined, skipped: counts.skipped, failures };
  }
  // A run in which any package failed ends with a line that says so.
  return view.showsLast('FAIL') ? { status: 'passed', ...counts, failures } : { failures };
}

/** Splits the output after the packages, wherever `startsRun` says that the next package belongs to another run. */
function split(lines: string[], startsRun: (name: string, earlier: Set<string>) => boolean): string[][] {
  const starts = [0];
  let [earlier, afterPackage] = [new Set<string>(), 0];
  lines.forEach((line, at) => {
    const name = packageLine.exec(line)?.[1];
    if (!name) return;
    if (earlier.size > 0 && startsRun(name, earlier)) {
      starts.push(afterPackage);
      earlier = new Set();
    }
    earlier.add(name);
    afterPackage = at + (lines[at + 1] === 'FAIL' ? 2 : 1);
  });
  return starts.map((start, at) => lines.slice(start, starts[at + 1]));
}

export const goTest: Runner = {
  name: 'go test',
  invocations: [
    { start: /^go( -C \S+)? test/, kind: 'tests', idle: '-list -c -n', choosing: '-run -skip -short', valued },
  ],
  sign: new RegExp(`${packageLine.source}|^--- FAIL: \\S+ \\(\\d`, 'm'),
  read(lines, view) {
    if (!lines.some((line) => goTest.sign.test(line) || line === 'FAIL')) return [];
    if (view.runs === 1) return [readRun(lines, view)];
    const byRepeat = split(lines, (name, earlier) => earlier.has(name));
    return (byRepeat.length === view.runs ? byRepeat : split(lines, () => true)).map((run) => readRun(run, view));
  },
};

export const go: Runner = {
  name: 'go',
  invocations: [
    { start: /^(go( -C \S+)? vet|golangci-lint run|staticcheck)/, kind: 'lint', valued },
    { start: /^go( -C \S+)? build/, kind: 'build', idle: '-n', valued },
  ],
  sign: new RegExp(`${diagnostic.source}|^0 issues\\.$`, 'm'),
  read(lines, view) {
    const failures = diagnostics(lines);
    // This is all that golangci-lint prints when it finds nothing.
    if (failures.length === 0 && lines.includes('0 issues.')) return [{ status: 'passed', kind: 'lint', failures }];
    if (failures.length === 0 || lines.some((line) => notBuilt.test(line))) return [];
    const complete = view.shows('a.go:1:1: ') && !failures.some(({ name }) => name === 'too many errors');
    // The compiler puts the package's name above its errors.
    const compiled = lines.some((line, at) => /^# [^\s[]+$/.test(line) && /^[^\s:]+\.go:/.test(lines[at + 1] ?? ''));
    const kind = compiled ? 'build' : 'lint';
    return [{ status: 'failed', kind, failed: complete ? failures.length : undefined, failures }];
  },
};
