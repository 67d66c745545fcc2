import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { startSession } from '../support/engine.js';
import { longTest } from '../support/length.js';
import { fileSession, informedSession } from './file-session.js';

const source = 'def f():\n    a = 1\n    b = 2\n    return a\n';
const edit = (old_string, new_string, more) => ['edit', { path: 'f', old_string, new_string, ...more }];
const patch = (rows) => ['apply_patch', { patch: `*** Begin Patch\n*** Update File: f\n${rows}\n*** End Patch` }];
const write = ['write', { path: 'f', content: 'x\n' }];

async function reformatted(files) {
  const session = await informedSession({ f: 'def f(): pass\n' });
  fs.writeFileSync(session.at('f'), files.f);
  return session;
}

describe.each([
  ['not read', fileSession],
  ['changed since read', reformatted],
])('a file that is %s', (refusal, open) => {
  test.each([
    edit('b = 2', 'b = 3'),
    edit('b = 2', 'b = 3', { replace_all: true }),
    edit('a = 1\n    b = 2', 'a = 1\n    b = 3'),
    patch('@@ def f():\n     a = 1\n-    b = 2\n+    b = 3'),
  ])('takes an exact, unique %s, and is no better known for it', async (...request) => {
    for (const ending of ['\n', '\r\n']) {
      const { call, bytes, context, at } = await open({ f: source.replaceAll('\n', ending) });
      expect((await call(...request)).status).toBe('ok');
      expect((await call(...write)).outcome).toBe(refusal);
      expect((await call(...edit('\treturn a', '\treturn b'))).outcome).toBe(refusal);
      expect(String(bytes('f'))).toBe(source.replace('2', '3').replaceAll('\n', ending));
      expect([...context.seen.keys()]).toEqual([at('f')]);
      await call('read', { path: 'f' });
      expect((await call(...write)).status).toBe('ok');
    }
  });

  test.each([
    edit('\tb = 2', '\tb = 3'),
    edit('  b = 2', '  b = 2\n  c = 3'),
    edit(' = ', ' := '),
    edit(' = ', ' := ', { replace_all: true }),
    edit('b = 22', 'b = 3'),
    edit('', 'x'),
    patch('-    a = 1\n+    a = 2\n@@\n-  b = 2\n+  b = 3'),
    patch('@@\n+print(f())'),
    patch('*** Move to: g\n-    b = 2\n+    b = 3'),
    patch('-    b = 2\n+    b = 3\n*** Delete File: f'),
    patch('-    b = 2\n+    b = 3\n*** Add File: f\n+x'),
  ])('refuses any other %s without quoting the file or repairing it: %j', async (...request) => {
    const { call, bytes, context } = await open({ f: source });
    Object.assign(context, { settings: { repairModel: 'a/b' }, consult: () => expect.unreachable() });
    const { outcome, output } = await call(...request);
    expect([outcome, String(bytes('f'))]).toEqual([refusal, source]);
    expect(output).not.toContain('return');
  });
});

test('a file that rules keep from being read answers a right guess as it does a wrong one', async () => {
  const { call } = fileSession({ f: source }, { readable: () => () => false });
  const right = await call(...edit('b = 2', 'b = 3'));
  expect(right.outcome).toBe('not read');
  expect(await call(...edit('b = 7', 'b = 3'))).toEqual(right);
});

longTest('after a failed edit, the commands of that reply are skipped, and nothing else is', async () => {
  const made = ([name, args]) => ({ name, args });
  const touch = (file) => made(['shell', { command: `touch ${file}` }]);
  const calls = [
    touch('before'),
    made(edit('nowhere', 'x')),
    touch('after'),
    made(edit('b = 2', 'b = 3')),
    made(['shell_input', { id: '1', text: 'y' }]),
    made(['grep', { pattern: 'B = 3', '-i': true, '-C': 1 }]),
  ];
  const malformed = [{ name: 'Write', args: { path: 'g' } }, touch('after')];
  const script = [{ calls }, { calls: malformed }, { calls: [made(edit('a = 1', 'a = 2')), touch('later')] }];
  const session = await startSession([...script, { text: 'Done.' }], { files: { f: source } });
  await session.turn('Go');
  const results = session.of('tool.finished');
  const skipped = 'skipped: an edit failed';
  expect(results.map(({ outcome }) => outcome)).toEqual([
    ...['exit 0', 'not read', skipped, '+1 −1', skipped, '1 match'],
    ...['malformed call', skipped, '+1 −1', 'exit 0'],
  ]);
  expect(session.lastSent('tool')[2]).toMatch(/skipped, because the edit call for f earlier in your reply failed/);
  expect(results[5].output).toBe('f-2-    a = 1\nf:3:    b = 3\nf-4-    return a');
  expect(fs.readdirSync(session.root).sort()).toEqual(['before', 'f', 'later']);
});
