// What transcripts of a small model showed that it needs.
import { expect, test } from 'vitest';
import { call, startSession } from '../../support/engine.js';

test('a call with another tool’s arguments is not run, and the error names that tool', async () => {
  const session = await startSession([
    call('edit', { intent: 'Creating it', path: 'a.txt', content: 'a' }),
    { text: 'Oh.' },
  ]);
  await session.turn('Create a.txt');
  expect(session.of('tool.finished')).toMatchObject([
    { status: 'error', output: expect.stringContaining('call write(intent, path, content)') },
  ]);
});

test('a call with one stray argument is told of that argument, and of no other tool', async () => {
  const session = await startSession([call('shell', { command: 'ls', path: 'a.txt' }), { text: 'Oh.' }]);
  await session.turn('List it');
  expect(session.of('tool.finished')[0].output).toContain('"path" is not an argument');
});

test('as text, a plain tool is shown as a call to copy, and one with structure as its schema', async () => {
  const session = await startSession([{ text: 'Hello.' }], { dialect: 'text' });
  await session.turn('Hi');
  const { system } = session.server.steps[0];
  expect(system).toContain('<call tool="write">{"intent": "...", "path": "...", "content": "..."}</call>');
  expect(system).toContain('- offset (optional integer): First line');
  expect(system).toMatch(/## todo\n\n.+\nArguments: \{"type":"object"/);
});
