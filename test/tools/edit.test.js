import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Problem } from '../../src/protocol/problem.ts';
import { redactionMarker } from '../../src/safety/secrets/redact.ts';
import { fileSession, informedSession } from './file-session.js';

const source = 'def total(items):\n\tsum = 0\n\treturn sum\n';
const edit = (old_string, new_string, more) => ({ path: 'a.py', old_string, new_string, ...more });

test('an edit shows its diff before it runs, and reports it after', async () => {
  const { prepare, run, bytes, at } = await informedSession({ 'a.py': source });
  const prepared = await prepare('edit', edit('\tsum = 0\n', '\tsum = 1\n\tsum += 1\n'));
  expect(prepared.action).toEqual({ type: 'edit', paths: [at('a.py')] });
  expect(prepared.diffs[0].hunks[0].lines).toEqual([
    ' def total(items):',
    '-\tsum = 0',
    '+\tsum = 1',
    '+\tsum += 1',
    ' \treturn sum',
  ]);
  expect(String(bytes('a.py'))).toBe(source);
  expect(await run(prepared)).toMatchObject({
    status: 'ok',
    output: 'Updated a.py (+2 -1).',
    outcome: '+2 −1',
    diffs: prepared.diffs,
  });
});

test('a loose match is disclosed to the model and on the diff, and a setting forbids it', async () => {
  const { call, context } = await informedSession({ 'a.py': source });
  context.settings.exactEdits = true;
  expect((await call('edit', edit('    sum = 0', '    sum = 1'))).output).toContain('2\t→sum = 0');
  context.settings.exactEdits = false;
  const { output, diffs } = await call('edit', edit('    sum = 0', '    sum = 1'));
  expect(output).toContain('at line 2 only when ignoring indentation');
  expect(diffs[0].remark).toBe('Matched loosely, ignoring indentation.');
});

test('a refusal shows the nearest lines, or each of several matches', async () => {
  const { call, bytes } = await informedSession({ 'a.py': source });
  const missed = await call('edit', edit('  sum = 0\n  return total', 'x'));
  expect(missed).toMatchObject({ status: 'error', outcome: 'no match' });
  expect(missed.output).toContain('2\t→sum = 0\n3\t→return sum\nWhere the file has line 3, you wrote:\n··return total');
  expect((await call('edit', edit('sum', 'n'))).output).toContain('2 places in a.py, starting at lines 2, 3');
  expect((await call('edit', edit('sum', 'n', { replace_all: true }))).output).toContain('Replaced 2 occurrences');
  expect(String(bytes('a.py'))).toBe(source.replaceAll('sum', 'n'));
});

test.each([
  ['no change', 'edit', edit('sum = 0', 'sum = 0')],
  ['nothing to replace', 'edit', edit('', 'x')],
  ['not found', 'edit', edit('a', 'b', { path: 'b.py' })],
  ['placeholder', 'edit', edit('\tsum = 0\n\treturn sum', '\tsum = 1\n\t# ... rest unchanged')],
  ['placeholder', 'write', { path: 'a.py', content: 'import os\n# ... existing code ...\n' }],
  ['redacted text', 'edit', edit('0', redactionMarker)],
  ['redacted text', 'write', { path: 'new.txt', content: redactionMarker }],
  ['cannot encode', 'edit', edit('0', '\ud83d')],
  ['is a folder', 'write', { path: '.', content: '' }],
  ['is a folder', 'write', { path: 'docs/', content: '' }],
  ['not accessible', 'write', { path: 'a.py/b', content: '' }],
  ['invalid path', 'write', { path: 'a\0b', content: '' }],
])('%s: %s changes nothing', async (outcome, tool, args) => {
  const { call, bytes, root } = await informedSession({ 'a.py': source });
  expect(await call(tool, args)).toMatchObject({ status: 'error', outcome });
  expect(String(bytes('a.py'))).toBe(source);
  expect(fs.readdirSync(root)).toEqual(['a.py']);
});

test('an error gives away nothing of a secret file, even one that was read', async () => {
  const { call, at } = await informedSession({ '.env': 'TOKEN=hunter2hunter2\n' });
  fs.symlinkSync('.env', at('a.py'));
  const result = await call('edit', edit('TOKEN=hunter', 'x'));
  expect(result.status).toBe('denied');
  expect(result.output).not.toContain('hunter2');
});

test('write creates folders, and what it wrote can be edited at once', async () => {
  const { call, bytes } = fileSession();
  expect((await call('write', { path: 'x/y/z.txt', content: 'a\r\n' })).diffs[0]).toMatchObject({
    change: 'added',
    added: 1,
  });
  await call('edit', edit('a', 'b', { path: 'x/y/z.txt' }));
  expect(String(bytes('x/y/z.txt'))).toBe('b\r\n');
});

describe('syntax', () => {
  test.each([
    ['a.py', source, 'items):', 'items:', 'line 1'],
    ['a.py', source, '\treturn', '\t\treturn', 'line 3'],
    ['a.py', source, '\tsum = 0\n', '\tif items:\n', 'line 2'],
    ['a.ts', 'let a: number;\nf(a);\n', 'f(a)', 'f(a', 'line 2'],
    ['a.go', 'package a\n\nfunc f() {\n}\n', 'f()', 'f(', 'line 3'],
    ['a.json', '{\n"a": 1,\n"b": 2\n}\n', '1,', '1', 'line 3'],
  ])('an error introduced in %s is reported', async (path, content, old, next, place) => {
    const { call } = await informedSession({ [path]: content });
    const { status, output, outcome } = await call('edit', edit(old, next, { path }));
    expect([status, outcome]).toEqual(['ok', '+1 −1, syntax error']);
    expect(output).toContain(place);
  });

  test('an error that was there before is not', async () => {
    const { call } = await informedSession({ 'a.py': `${source}\ndef broken(:\n\tpass\n` });
    expect((await call('edit', edit('sum = 0', 'sum = 0; n = 1\n\tm = 2'))).outcome).toBe('+2 −1');
  });
});

describe('a repair model', () => {
  const answer = '<old_text>\n\tsum = 0\n</old_text>\n<new_text>\n\tsum = 1\n</new_text>';
  const sessionWith = (consult) =>
    informedSession({ 'a.py': source }, { settings: { repairModel: 'compatible/small' }, consult });

  test.each([
    ['edit', edit('sum = 00', 'sum = 1')],
    ['write', { path: 'a.py', content: 'def total(items):\n\tsum = 1\n\t# ... rest unchanged\n' }],
    ['apply_patch', { patch: '*** Begin Patch\n*** Update File: a.py\n-sum = 00\n+sum = 1\n*** End Patch' }],
  ])('mends a failed or lazy %s, for the user to review', async (tool, args) => {
    const questions = [];
    const { prepare, run, bytes } = await sessionWith(async (question) => questions.push(question) && answer);
    const prepared = await prepare(tool, args);
    expect(questions).toMatchObject([{ model: 'compatible/small', purpose: 'repair' }]);
    expect(questions[0].text).toContain(source);
    expect(questions[0].text).toContain('sum = 1');
    expect(prepared.action.review).toContain('compatible/small repaired it');
    expect((await run(prepared)).output).toContain('Another model repaired it');
    expect(String(bytes('a.py'))).toBe(source.replace('0', '1'));
  });

  test.each([
    ['gives up', async () => 'CANNOT'],
    ['misquotes the file', async () => answer.replace('0', '7')],
    ['is unreachable', () => Promise.reject(new Problem('model.unreachable', 'No connection.'))],
  ])('that %s leaves the original refusal', async (_, consult) => {
    const { call } = await sessionWith(consult);
    expect((await call('edit', edit('sum = 00', 'sum = 1'))).output).toMatch(/nearest lines.*could not mend/s);
  });

  test('never chooses between several matches', async () => {
    const { call } = await sessionWith(async () => answer);
    expect((await call('edit', edit('sum', 'n'))).outcome).toBe('several matches');
  });
});

test('a large file is matched in the worker, with the same results', async () => {
  const filler = '# A line of filler text.\n'.repeat(10_000);
  const { call, bytes } = await informedSession({ 'a.py': filler + source });
  expect((await call('edit', edit('\tsum = 7\n', 'x'))).output).toContain('10002\t→sum = 0');
  await call('edit', edit('    sum = 0\n', '    sum = 1\n'));
  const patch = '*** Begin Patch\n*** Update File: a.py\n@@\n-\treturn sum\n+\treturn 2\n*** End Patch';
  await call('apply_patch', { patch });
  expect(String(bytes('a.py'))).toBe(`${filler}def total(items):\n\tsum = 1\n\treturn 2\n`);
});
