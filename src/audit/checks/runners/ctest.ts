import { type Cursor, failureIn, summaryReader, tally } from './reading.ts';
import type { Runner } from './runner.ts';

const summaryLine = /^\d+% tests passed(?:, (\d+) tests? failed)? out of (\d+)$/m;
const listedAfter = 500;

/** The total takes a skipped test for a pass and leaves a disabled one out. Both are listed below it. */
function summary({ line, lines, at, view }: Cursor) {
  if (line === 'No tests were found!!!') return tally({});
  const [, failed = 0, total] = summaryLine.exec(line) ?? [];
  if (total === undefined) return undefined;
  const below = lines.slice(at + 1, at + listedAfter);
  const nextRun = below.findIndex((next) => summaryLine.test(next));
  const listed = (word: string) =>
    below.slice(0, nextRun < 0 ? undefined : nextRun).filter((next) => next.endsWith(word)).length;
  const passed = Number(total) - Number(failed) - listed(' (Skipped)');
  const counts = tally({ passed, failed: Number(failed), skipped: listed(' (Skipped)') + listed(' (Disabled)') });
  return view.showsLast(' (Skipped)') ? counts : { status: counts.status, failed: counts.failed };
}

export const ctest: Runner = {
  name: 'ctest',
  invocations: [
    {
      start: /^ctest/,
      kind: 'tests',
      idle: '-N --show-only --print-labels',
      choosing: '-R -E -L -LE -I --tests-regex --exclude-regex --rerun-failed',
      goals: true,
    },
  ],
  sign: summaryLine,
  read: summaryReader({
    summary,
    after: ({ line }) => failureIn(line, /^\s+\d+ - (?<name>.+?) \((?!Skipped|Disabled)[A-Z][\w ]+\)/),
    brief: ({ line }) => failureIn(line, /^ *\d+\/\d+ Test +#\d+: (?<name>\S+) \.*\*\*\*(?:Failed|Exception|Timeout)/),
  }),
};
