import { expect, test } from 'vitest';
import { suggestChecks } from '../../../src/features/tasks/suggest-checks.ts';
import { parseTaskFile } from '../../../src/features/tasks/task-file.ts';
import { scratchFolder } from '../../support/scratch.js';

const parse = (text) => parseTaskFile('tasks.md', text, 'make test');
const plain = '## Read, then write\nDo it.\nCheck: npm test\n\n## Ship\nAfter: Read, then write\n';
const tasks = [
  { title: 'Read, then write', description: 'Do it.', check: 'npm test', after: [] },
  { title: 'Ship', description: '', check: 'make test', after: ['Read, then write'] },
];

test.each([
  ['as it is', plain],
  ['with a byte-order mark and CRLF', `\uFEFF${plain.replaceAll('\n', '\r\n')}`],
  ['under a title', `# Plan\n\nSome words.\n\n${plain}`],
  ['under front matter', `---\ntitle: Plan\n---\n${plain}`],
  ['with no space after ##', plain.replace('## Ship', '##Ship')],
  ['with terminal colours', plain.replace('## Ship', '\x1b[32m## Ship\x1b[0m')],
  ['with first-level headings', plain.replaceAll('##', '#')],
  [
    'with bold fields in a list',
    plain.replace('Check: npm test', '- **Check:** `npm test`').replace('After:', '* __Depends on__:'),
  ],
  ['with the check in a code block', plain.replace('npm test', '\n\n```sh\nnpm test\n```')],
  ['with rules between tasks', plain.replace('npm test\n\n', 'npm test\n---\n')],
  ['with a task commented out', `${plain}\n<!--\n## Later\nCheck: false\n-->\n`],
  [
    'as a checklist',
    '# Plan\n- [x] Old\n- [ ] Read, then write\n  Do it.\n  - check: npm test\n- [ ] Ship\n  After: old, "read, then write"\n',
  ],
])('a task file reads the same %s', (_, text) => expect(parse(text)).toEqual(tasks));

test('a lone task keeps its own headings and checklist', () => {
  const description = '### Steps\n- [ ] One';
  expect(parse(`## A\n${description}`)).toEqual([{ title: 'A', description, check: 'make test', after: [] }]);
});

test('code and lower headings belong to the description, and fields above the first task hold for all', () => {
  const description = '### Notes\n```\n## Not a task\nCheck: not a field\n```';
  expect(parse(`Timeout: 1.5m\nTries: 5\n## A\n${description}\n## B\nTries: 1`)).toEqual([
    { title: 'A', description, check: 'make test', after: [], seconds: 90, tries: 5 },
    { title: 'B', description: '', check: 'make test', after: [], seconds: 90, tries: 1 },
  ]);
});

test.each([
  ['Just words.', 'holds no task'],
  ['## A\nCheck: a\nCheck: b', 'line 3: this is a second check'],
  ['## A\nCheck:', 'line 2: "check" needs one command'],
  ['## A\nCheck: `npm test` must pass', 'line 2: "check" needs one command and nothing else'],
  ['## A\nTries: many', 'line 2: "tries" needs a number from 1 to 20, not "many"'],
  ['## A\nTimeout: 10', 'line 2: "timeout" needs a time'],
  ['## A\nTimeout: 10ms', 'line 2: "timeout" needs a time'],
])('%j is refused with the cause', (text, message) => expect(() => parse(text)).toThrow(message));

test.each([
  [
    { 'package.json': '{"scripts":{"test":"vitest"}}', 'pnpm-lock.yaml': '', 'go.mod': '' },
    ['pnpm test', 'go test ./...'],
  ],
  [{ 'package.json': '{"scripts":{"test":"echo \\"Error: no test specified\\" && exit 1"}}' }, []],
  [{ 'pyproject.toml': '', 'Cargo.toml': '' }, ['pytest', 'cargo test']],
])('checks are suggested from %j', (files, checks) => expect(suggestChecks(scratchFolder(files))).toEqual(checks));
