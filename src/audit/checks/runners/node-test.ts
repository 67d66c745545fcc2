import { type Cursor, countAfter, failureIn, placeAfter, summaryReader, tally } from './reading.ts';
import type { Runner } from './runner.ts';

const countLine = /^[#ℹ] (tests|suites|pass|fail|cancelled|skipped|todo) \d+$/;
const specFailure = /^\s*✖ (?!failing tests:)(?<name>.+?) \([\d.]+ms\)$/;

/** The counts stand on a line each, and `tail` or `grep` may have left only some of them. */
function summary({ line, lines, at }: Cursor) {
  const startsBlock = (index: number) => !countLine.test(lines[index - 1] ?? '') || / tests /.test(lines[index] ?? '');
  if (!countLine.test(line) || !startsBlock(at)) return undefined;
  const block = [line];
  for (let next = at + 1; countLine.test(lines[next] ?? '') && !startsBlock(next) && block.length < 7; next++) {
    block.push(lines[next] ?? '');
  }
  const count = (words: string) => countAfter(block.join('\n'), words);
  const counts = { passed: count('pass'), failed: count('fail|cancelled'), skipped: count('skipped') };
  return counts.failed || (counts.passed !== undefined && count('fail') !== undefined) ? tally(counts) : counts;
}

function tapFailure(cursor: Cursor) {
  const found = failureIn(cursor.line, /^\s*not ok \d+ - (?!.* # (?:TODO|SKIP))(?<name>.+)/);
  const details = found ? cursor.lines.slice(cursor.at + 1, cursor.at + 7).join('\n') : '';
  if (!found || /failureType: 'subtestsFailed'/.test(details)) return undefined;
  const place = placeAfter(
    cursor,
    /^\s*location: '(?:file:\/\/)?(?<file>.+):(?<line>\d+):\d+'/,
    /^\s*(\.\.\.|(not )?ok )/,
  );
  return { name: found.name.replace(/\\([#\\])/g, '$1'), ...place };
}

export const nodeTest: Runner = {
  name: 'node:test',
  invocations: [
    {
      start: /^(node|tsx)(?=( -\S+( [^-]\S*)?)* --test( |$))/,
      kind: 'tests',
      choosing: '--test-name-pattern --test-skip-pattern --test-only --test-shard',
      valued: '--import --require -r --loader --test-reporter --test-reporter-destination --test-concurrency',
    },
  ],
  sign: /^[#ℹ] (pass|fail) \d+$|^✖ failing tests:$|^test at \S+:\d+:\d+\n✖ /m,
  read: summaryReader({
    summary,
    before: tapFailure,
    after({ line, lines, at }) {
      const found = failureIn(line, specFailure);
      const { file, row } =
        (found && /^test at (?:file:\/\/)?(?<file>.+):(?<row>\d+):\d+$/.exec(lines[at - 1] ?? '')?.groups) ?? {};
      return found && file ? { ...found, file, line: Number(row) } : undefined;
    },
    // A suite is marked as failed right after its tests, which are indented further.
    brief: ({ line, lines, at }) =>
      (lines[at - 1] ?? '').search(/[✔✖﹣]/) > line.indexOf('✖') ? undefined : failureIn(line, specFailure),
  }),
};
