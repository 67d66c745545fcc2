import os from 'node:os';
import { expect, test } from 'vitest';
import { draftWords } from '../../../src/features/pull-requests/draft-words.ts';
import { replyFrom } from '../../../src/features/pull-requests/hand-over.ts';
import { withoutLocalPaths } from '../../../src/features/pull-requests/publishing.ts';

const commits = [{ subject: 'Retry failed webhooks', body: 'Receivers are often down for a minute.' }];
const check = (rest) => ({
  kind: 'tests',
  command: 'npm test',
  failures: [],
  changedSince: [],
  newlySkipped: 0,
  ...rest,
});
const turn = (rest) => ({ files: [], lastChecks: [], warnings: [], ...rest });
const edited = (path) => [{ path, change: 'modified', by: 'tool' }];
const drafted = (session, rest) =>
  draftWords({
    branch: 'retry',
    commits,
    session: session && { title: 'Webhooks', turns: [], issues: [], ...session },
    ...rest,
  });

test('with no session, a draft is made from the commits and says nothing of checks', () => {
  expect(drafted()).toEqual({ title: 'Retry failed webhooks', body: 'Receivers are often down for a minute.' });
  expect(drafted(undefined, { commits: [...commits, { subject: 'Name the limit', body: '' }] }).body).toBe(
    '- Retry failed webhooks\n- Name the limit',
  );
});

test('the summary tells what was done, and only the receipts tell how the checks went', () => {
  const summary = [
    '## Goal\n\nRetry webhooks with backoff.',
    '## Important details\n\nThe staging host is flaky.',
    '## Work status\n\n- Done: added the queue. All tests pass.\n- Done: the build succeeds\n- Dropped: jitter\n- Under way: docs',
  ].join('\n\n');
  const warnings = [
    { standing: 'open', text: 'Both failing tests were switched off.' },
    { standing: 'settled', text: 'The same test has failed three times.' },
    { standing: 'dismissed', text: 'A pin was broken.' },
  ];
  const turns = [
    turn({
      lastChecks: [
        check({ status: 'failed', failed: 2 }),
        check({ kind: 'lint', command: 'eslint .', status: 'failed', failed: 1 }),
      ],
    }),
    turn({ lastChecks: [check({ status: 'passed', passed: 41, skipped: 2, newlySkipped: 2 })], warnings }),
    turn({ files: [...edited('src/send.ts'), ...edited('README.md')] }),
  ];
  expect(drafted({ summary, turns, issues: [42] }).body).toBe(`Retry webhooks with backoff.

- Added the queue.

Closes #42

## Checks

- Lint, \`eslint .\`: 1 error. Changed since: \`src/send.ts\`.
- Tests, \`npm test\`: 41 passed, 2 skipped. 2 of those skipped ran before. Changed since: \`src/send.ts\`.

Warnings that stand:

- Both failing tests were switched off.`);
});

test('an answer stands in for the summary, without its claims and questions', () => {
  const answer = 'Failed webhooks are now retried, and all tests pass. The limit is five.\n\nShall I add jitter?';
  expect(drafted({ answer, turns: [turn({ files: edited('a.js') })] }).body).toBe(
    'Failed webhooks are now retried. The limit is five.\n\n## Checks\n\nNo checks ran in the session.',
  );
});

test.each([
  ['| Tests | ✅ 41 passed |', false],
  ['**Verification:** `npm test` (41 passed, 0 failed)', false],
  ['No test failures.', false],
  ['CI is green.', false],
  ['The project builds successfully.', false],
  ['Typecheck reports no errors.', false],
  ['The test for rounding now passes.', false],
  ['The id is passed to the build script.', true],
  ['Added a test for rounding.', true],
  ['Two tests still fail, and 39 passed.', true],
])('whether "%s" of an answer is kept: %s', (sentence, kept) => {
  expect(drafted({ answer: `Rounded.\n${sentence}` }).body).toBe(kept ? `Rounded.\n${sentence}` : 'Rounded.');
});

test('checks that ran beside uncommitted changes say so', () => {
  const turns = [turn({ lastChecks: [check({ status: 'unknown' })] })];
  expect(drafted({ turns }, { hasUncommitted: true }).body).toMatch(
    /result unknown\.\n\nThey ran in a folder that has changes/,
  );
});

test("the repository's template is filled in, and none of its boxes is ticked", () => {
  const turns = [turn({ lastChecks: [check({ status: 'passed', passed: 3 })] })];
  const template =
    '<!--\r\n# Tests go last\r\n-->\r\n## What changed\r\n\r\n## How was it tested?\r\n\r\n## Before merging\r\n- [ ] Tests pass\r\n';
  expect(drafted({ turns }, { template }).body).toBe(
    '<!--\n# Tests go last\n-->\n## What changed\n\nReceivers are often down for a minute.\n\n' +
      '## How was it tested?\n\n- Tests, `npm test`: 3 passed.\n\n## Before merging\n- [ ] Tests pass',
  );
  expect(drafted(undefined, { template: '- [ ] Signed' }).body).toBe(
    'Receivers are often down for a minute.\n\n- [ ] Signed',
  );
});

test("this machine's paths are left out, and a program's own are kept", () => {
  const text = `cd /srv/a+b && node /srv/a+b/x.js ${os.homedir()}/notes /home/someone/logs/run.log C:\\Users\\me\\y.js /srv/a+b-2 /api/users https://a.example/home/x`;
  expect(withoutLocalPaths(text, ['/srv/a+b'])).toBe(
    'cd . && node x.js ~/notes …/run.log …/y.js /srv/a+b-2 /api/users https://a.example/home/x',
  );
});

test('a reply starts from the paragraph of the answer that is about its line', () => {
  const answer =
    'Done.\n\n`src/a.js:12`: Renamed it.\n\n- **src/a.js:120** — Left as it is.\n- src/b.js:7: Removed.\n\nGeneral: Agreed.';
  expect(replyFrom(answer, 'src/a.js', 12)).toBe('Renamed it.');
  expect(replyFrom(answer, 'src/a.js', 120)).toBe('Left as it is.');
  expect(replyFrom(answer, 'src/b.js', 9)).toBe('Removed.');
  expect(replyFrom(answer)).toBe('Agreed.');
  expect(replyFrom(answer, 'src/c.js', 1)).toBe(answer);
});
