// Whole turns in auto mode, with nobody to ask.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { call, startSession } from '../../support/engine.js';
import { scratchRepository, writeFiles } from '../../support/scratch.js';

test("file tools and commands share one /tmp, and see the machine's files there only when they are named", async () => {
  const [named, opened] = ['named', 'opened'].map((name) => fs.mkdtempSync(`/tmp/${name}-`));
  for (const folder of [named, opened]) writeFiles(folder, { 'crash.log': `${path.basename(folder)}\n` });
  onTestFinished(() => [named, opened].map((folder) => fs.rmSync(folder, { recursive: true })));
  const name = `x-${process.pid}-${Date.now()}`;
  const session = await startSession(
    [
      call('write', { path: `$TMPDIR/${name}.js`, content: 'console.log("ran")\n' }),
      call('write', { path: `/tmp/${name}/b.txt`, content: 'written\n' }),
      call('read', { path: `${opened}/crash.log` }),
      call('shell', { command: `node /tmp/${name}.js > out.txt; cat ${named}/*.log ${opened}/*.log out.txt` }),
      call('shell', { command: 'cat b.txt; echo printed > c.txt', directory: `/tmp/${name}` }),
      call('grep', { pattern: 'printed', path: `/tmp/${name}` }),
      'Done.',
    ],
    { attended: false },
  );
  await session.turn(`Look at ${named}/crash.log.`);
  const results = session.of('tool.finished');
  expect(results.map(({ status }) => status)).toEqual(Array(6).fill('ok'));
  expect(results[3].output).toBe(`${path.basename(named)}\n${path.basename(opened)}\nran\n[exit 0]`);
  expect(results[4].output).toBe('written\n[exit 0]');
  expect(results[5].output).toMatch(new RegExp(`^/tmp/${name}/c.txt`));
  expect([fs.readdirSync(session.root), fs.existsSync(`/tmp/${name}.js`)]).toEqual([['out.txt'], false]);
});

test('the opening note names the branch, the status and the masked files, and says that nobody can approve', async () => {
  const root = writeFiles(scratchRepository({ 'a.txt': 'a', 'data/x.csv': '1', '.gitignore': '.env' }), {
    'a.txt': 'b',
    '.env': 'A=1',
  });
  const settings = { permissions: { deny: ['read(data/**)'] } };
  const session = await startSession(['One.', 'Two.'], { root, settings, attended: false });
  await session.turn('Hello');
  writeFiles(root, { 'new.txt': '' });
  await session.turn('Again');
  const sent = session.lastSent('user').join('\n');
  expect(sent).toMatch(
    /git was on main, and had these uncommitted:\n M a\.txt\n<.*secret: \.env\..*close these to you: data\./s,
  );
  expect(sent.match(/git was on|are secret|Nobody is there to approve/g)).toHaveLength(3);
});

test('a variable at the start of a path never becomes a folder of that name', async () => {
  const write = (path) => call('write', { path, content: 'x' });
  const session = await startSession([write('$HOME/a'), write('$OUT/b'), write('$PWD/$id/c'), 'Done.'], {
    attended: false,
  });
  await session.turn('Go');
  expect(session.of('tool.finished').map(({ status }) => status)).toEqual(['rejected', 'error', 'ok']);
  expect(fs.readdirSync(session.root)).toEqual(['$id']);
});
