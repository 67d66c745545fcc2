import fs from 'node:fs';
import { Transformer } from '@napi-rs/image';
import { expect, test } from 'vitest';
import { mentionsIn } from '../../../src/context/mentions.ts';
import { call, startSession, wires } from '../../support/engine.js';
import { wholeText } from '../../support/long-session.js';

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

test.each([
  ['"@notes.md"', ['notes.md']],
  ['看@notes.md', ['notes.md']],
  ['@notes.md，好', ['notes.md']],
  ['请看@notes.md里的@文档/说明.md。', ['notes.md', '文档/说明.md']],
  ["`@notes.md`, **@src** and @notes.md's end", ['notes.md', 'src']],
  ['@notes.md:2-3,@src... or "@a b.md"', ['notes.md:2-3', 'src', 'a b.md']],
  ['@app/(shop)/[id].ts.', ['app/(shop)/[id].ts']],
  ['josé@notes.md @src/gone @src-old @notes.md.bak x/@src @. @@ -1 +1 @@', []],
])('%j mentions %j', (text, names) => {
  const files = ['notes.md', 'src', 'a b.md', '文档/说明.md', 'app/(shop)/[id].ts', '.'];
  const found = mentionsIn(text, (path) => files.includes(path)).filter((one) => one.found);
  expect(found.map(({ name }) => name)).toEqual(names);
});

test('only files count towards the limit, and the message says what went and what did not', async () => {
  const names = Array.from({ length: 21 }, (_, n) => `${n}.txt`);
  const files = { ...Object.fromEntries(names.map((name) => [name, `In ${name}`])), '.env': 'A=1' };
  const session = await startSession(ok, { files: { ...files, '.claude/commands/review.md': 'Review.' } });
  await session.turn(`${'@@ -1 +1 @@\n * @param a\n@app.get("/")\n'.repeat(30)}See @0.txt, @.env and @nots.md`);
  expect(wholeText(session.server.steps[0])).toContain('In 0.txt');
  await session.turn(names.map((name) => `@${name}`).join(' '));
  const [few, many] = session.of('user.message').map(({ mentions }) => mentions);
  expect(few).toEqual([
    { name: '0.txt' },
    { name: '.env', problem: expect.any(String) },
    { name: 'nots.md', problem: 'no such file' },
  ]);
  expect(many.filter(({ problem }) => problem)).toMatchObject([{ name: '20.txt' }]);

  for (const text of ['/reveiw it', '/review it', '/tmp is full', '/src/a.ts fails']) await session.turn(text);
  expect(session.of('notice').slice(1)).toMatchObject([
    { text: '@20.txt was not sent: a message takes 20 mentioned files.' },
    { text: 'There is no command /reveiw, so the message was sent as text. Did you mean /review?' },
  ]);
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
