import { countAfter, countOf, failureIn, placeAfter, sum, tally } from './reading.ts';
import type { Report, Runner } from './runner.ts';

/** A line for each test project, or, in a terminal, one for all. */
const projectTotal = /^(Passed|Failed|Skipped)! +- Failed: +\d+, Passed: +\d+|^Test summary: total: \d+/m;
/** With more verbosity, and on the newer test platform, each count has a line below one of these. */
const totalsHeading = /^(Total tests: \d+|Test run summary: .*)$/m;
const buildVerdict = /^Build (succeeded|FAILED|failed)(\.$| (in|with) \d)/m;
const compilerError =
  /^\s*(?<file>\S.*?)\((?<line>\d+),\d+\): error (?<name>[A-Z]+\d+: .+?)(?: \[[^\]]+proj[^\]]*\])?$/;
const valued = '-c --configuration -f --framework -v --verbosity -l --logger -o --output -r --runtime';

export const dotnet: Runner = {
  name: 'dotnet',
  invocations: [
    { start: /^dotnet test/, kind: 'tests', idle: '-t --list-tests', choosing: '--filter', valued },
    { start: /^dotnet (build|msbuild)/, kind: 'build', valued },
  ],
  sign: new RegExp(`${projectTotal.source}|${totalsHeading.source}|^ +\\d+ Error\\(s\\)$`, 'm'),
  read(lines, view) {
    const totals = lines.flatMap((line, at) => {
      if (!totalsHeading.test(line)) return projectTotal.test(line) ? line.toLowerCase() : [];
      const counts = lines.slice(at + 1, at + 6).filter((next) => /^ +\w+: \d+$/.test(next));
      return counts.join().toLowerCase();
    });
    const total = (words: string) => sum(totals.map((line) => countAfter(line, words)));
    const tests = lines.flatMap((line, at) => {
      const test = failureIn(line, /^(?: {2}Failed|failed) (?<name>\S.*?) [[(][<\d][\w .]*s[\])]$/);
      return test
        ? { ...test, ...placeAfter({ lines, at }, / in (?<file>.+):line (?<line>\d+)$/, /^ {2}Failed /) }
        : [];
    });
    const errors = lines.flatMap((line) => failureIn(line, compilerError) ?? []);
    const verdicts = lines.filter((line) => buildVerdict.test(line));
    const broke = errors.length > 0 || verdicts.some((line) => !line.includes('succeeded'));
    const failed = sum(
      lines.map((line) => (/^ +\d+ Error|^Build failed/.test(line) ? countOf(line, '[Ee]rror') : undefined)),
    );
    const built: Report = { kind: 'build', status: broke ? 'failed' : 'passed', failed, failures: errors };
    if (totals.length + tests.length === 0) {
      const empty = lines.some((line) => /^No test (is available|matches)/.test(line));
      const silent = view.whole && !broke && verdicts.length === 0;
      if (empty || silent) return [{ status: 'empty', failures: [] }];
      return broke || verdicts.length > 0 ? [built] : [];
    }
    const counts = tally({ passed: total('passed|succeeded'), failed: total('failed'), skipped: total('skipped') });
    const status = broke || tests.length > 0 ? 'failed' : counts.status;
    const sure = status === 'failed' || view.showsLast('Failed!  - Failed:     1, Passed:');
    const tested: Report = {
      kind: 'tests',
      ...counts,
      status: sure ? status : undefined,
      failures: [...tests, ...errors],
    };
    return view.runs === 2 && verdicts.length > 0 ? [{ ...built, status: 'passed', failed: 0 }, tested] : [tested];
  },
};
