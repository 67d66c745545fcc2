import { countOf, failureIn, summaryReader, tally } from './reading.ts';
import type { Runner } from './runner.ts';

const summaryLine = /^\d+ examples?, \d+ failures?(, \d+ pending)?(, \d+ errors? occurred outside of examples)?$/m;

export const rspec: Runner = {
  name: 'rspec',
  invocations: [
    {
      start: /^rspec/,
      kind: 'tests',
      idle: '--init -v',
      choosing: '-e --example -t --tag --only-failures -n --next-failure',
      valued: '-f --format -r --require -I --seed --order -o --out',
    },
  ],
  sign: summaryLine,
  read: summaryReader({
    before: ({ line }) => failureIn(line, /^(?<name>An error occurred while loading (?<file>\S+))\.$/),
    after: ({ line }) => failureIn(line, /^rspec '?(?<file>[^\s:[]+)(?::(?<line>\d+)|\[[\d:]+\]'?) # (?<name>.+)/),
    summary({ line }) {
      if (!summaryLine.test(line)) return undefined;
      const [failed = 0, skipped = 0] = [countOf(line, 'failures?'), countOf(line, 'pending')];
      const counts = tally({ passed: Number.parseInt(line, 10) - failed - skipped, failed, skipped });
      return line.endsWith('outside of examples') ? { ...counts, status: 'failed' } : counts;
    },
  }),
};
