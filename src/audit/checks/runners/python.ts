import { countOf, failureIn, failuresThenSummary, type Runner, tally } from './runner.ts';

const pytestSummary =
  /^(?:=+ )?(?:\d+ [a-z ]+, )*(?:\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?)|no tests ran) in \d[\d.]*(?:s| seconds)/m;

export const pytest: Runner = {
  name: 'pytest',
  invocations: [{ start: /^(pytest|py\.test)/, kind: 'tests', idle: '--collect-only --co', choosing: '-k -m' }],
  sign: pytestSummary,
  read: failuresThenSummary({
    failure: (line) => failureIn(line, /^(?:FAILED|ERROR) (?<name>(?<file>\S+\.py).*?)(?: - |$)/),
    summary: (line) =>
      pytestSummary.test(line)
        ? tally({
            passed: countOf(line, 'passed'),
            failed: countOf(line, 'failed|errors?'),
            skipped: countOf(line, 'skipped'),
          })
        : undefined,
  }),
};
