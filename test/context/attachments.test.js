import fs from 'node:fs';
import { Transformer } from '@napi-rs/image';
import { expect, test } from 'vitest';
import { call, startSession, wires } from '../support/engine.js';
import { wholeText } from '../support/long-session.js';

const ok = () => ({ text: 'Ok.' });
const png = (width, height) =>
  Transformer.fromRgbaPixels(Buffer.alloc(width * height * 4, 200), width, height).pngSync();
const attach = (session, name, bytes) =>
  session.client.call('attachment.add', { name, base64: Buffer.from(bytes).toString('base64') });

test('a mentioned file goes with the message, and counts as read', async () => {
  const files = { 'src/a.ts': 'alpha\n', 'my notes.md': 'beta\n', 'long.txt': 'one\ntwo\nthree\nfour\n' };
  const session = await startSession(
    [call('edit', { path: 'src/a.ts', old_string: 'alpha', new_string: 'omega' }), ok],
    { files },
  );
  await session.turn('Compare @src/a.ts, @"my notes.md" and (@long.txt:2-3). Ask me@long.txt or @nobody.');
  expect(wholeText(session.server.steps[0]).match(/\d\t\w+/g)).toEqual(['1\talpha', '1\tbeta', '2\ttwo', '3\tthree']);
  expect(fs.readFileSync(session.file('src/a.ts'), 'utf8')).toBe('omega\n');
  expect(await session.client.call('files.search', { query: 'sats' })).toEqual(['src/a.ts']);
});

test.each(wires)('a pasted image is shrunk and a dropped file is sent, on %s', async (wire) => {
  const session = await startSession(ok, { wire });
  const attachments = [
    await attach(session, 'wide.png', png(2200, 300)),
    await attach(session, 'log.txt', '\ufeffa line\r\n'),
  ];
  await session.call('session.send', { text: 'Look', attachments, delivery: 'queue' });
  await session.idle();
  const stored = Buffer.from(await session.client.call('blob.read', { blob: attachments[0].blob }), 'base64');
  expect((await new Transformer(stored).metadata()).width).toBeLessThanOrEqual(2000);
  expect(session.server.steps[0].messages.flatMap((message) => message.images ?? [])).toHaveLength(1);
  expect(wholeText(session.server.steps[0])).toContain('log.txt to their next message:\n\na line');
});

test.each([
  ['broken.png', png(50, 50).subarray(0, 60), /broken\.png was not attached/],
  ['app.bin', Buffer.from([1, 0, 2]), /neither .* image nor UTF-8 text/],
  ['huge.log', 'x'.repeat(300_000), /over 200 KB/],
  ['.env', 'TOKEN=1', /secret file/],
])('%s is refused with the cause', async (name, bytes, cause) => {
  await expect(attach(await startSession([]), name, bytes)).rejects.toThrow(cause);
});

test('an image that the provider refuses is left out, and the turn goes on', async () => {
  const session = await startSession([{ fault: { status: 400, message: 'Could not process image' } }, ok], {
    wire: 'messages',
  });
  await session.call('session.send', {
    text: 'Look',
    attachments: [await attach(session, 'a.png', png(9, 9))],
    delivery: 'queue',
  });
  expect(await session.idle()).toMatchObject({ outcome: 'completed' });
  expect(wholeText(session.server.steps[1])).toContain('An image stood here');
});
