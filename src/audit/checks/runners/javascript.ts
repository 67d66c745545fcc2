import { countOf, failureIn, failuresThenSummary, type Runner, tally } from './runner.ts';

export const nodeTest: Runner = {
  name: 'node:test',
  invocations: [{ start: /^(node|tsx)(?=.* --test( |$))/, kind: 'tests', choosing: '--test-name-pattern' }],
  sign: /^[#ℹ] (pass|fail) \d+$/m,
  read: failuresThenSummary({
    failure: (line) => failureIn(line, /^\s*(?:not ok \d+ -|✖) (?!failing tests:)(?<name>.+?)(?: \([\d.]+ms\))?$/),
    summary(line, at, lines) {
      if (!/^[#ℹ] fail \d+$/.test(line)) return undefined;
      const block = lines.slice(Math.max(at - 1, 0), at + 3).join('\n');
      const count = (word: string) => Number(new RegExp(`[#ℹ] ${word} (\\d+)`).exec(block)?.[1]) || undefined;
      return tally({ passed: count('pass'), failed: count('fail'), skipped: count('skipped') });
    },
  }),
};

export const jest: Runner = {
  name: 'jest',
  invocations: [{ start: /^jest/, kind: 'tests', choosing: '-t' }],
  sign: /^Tests: +(\d+ \w+, )*\d+ total/m,
  read: failuresThenSummary({
    failure: (line) => failureIn(line, /^ {2}● (?!Console)(?<name>.+)/),
    summary: (line) =>
      jest.sign.test(line)
        ? tally({ passed: countOf(line, 'passed'), failed: countOf(line, 'failed'), skipped: countOf(line, 'skipped') })
        : undefined,
  }),
};
