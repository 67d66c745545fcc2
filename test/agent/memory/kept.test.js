import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { call, startSession, until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';
import { beginAnother, done, listed, memoryNotes, rejectWith, remember, results, turnWith } from './support.js';

const add = (session, text, scope = 'project') => session.call('memory.add', { text, scope });
const write = (file) => call('write', { path: file, content: 'x' });

test('a change is appended, so the cache holds, and a compaction leaves one note', async () => {
  const session = await startSession([], { server: { summary: { text: 'So far.' } } });
  const { id } = await add(session, 'Prefer tabs.');
  await turnWith(session, 'One');
  await turnWith(session, 'Two');
  const before = session.lastSent();
  expect(memoryNotes(session)).toHaveLength(1);
  await session.call('memory.edit', { id, text: 'Prefer spaces.', scope: 'user' });
  await turnWith(session, 'Three');
  await turnWith(session, 'Four');
  expect(session.lastSent().slice(0, before.length)).toEqual(before);
  expect(memoryNotes(session).slice(1)).toEqual([
    expect.stringMatching(/replaces the earlier.*projects:\n- Prefer spaces/s),
  ]);
  expect(session.of('epoch.started')).toHaveLength(1);

  await session.call('session.compact');
  await turnWith(session, 'Five');
  expect(session.of('context.compacted')).toHaveLength(1);
  expect(memoryNotes(session)).toEqual([expect.stringContaining('Prefer spaces.')]);
});

test('switching memory off takes the note back without a new epoch, and a new session has no tool', async () => {
  const session = await startSession([], { mode: 'ask' });
  await add(session, 'Prefer tabs.');
  await turnWith(session, 'One');
  await session.call('settings.write', { path: ['memory'], value: false });
  await turnWith(session, 'Two', remember('Use pnpm.'));
  await rejectWith(session, 'Never edit dist');
  expect(results(session)).toEqual(['memory is off', 'rejected']);
  expect(memoryNotes(session).at(-1)).toContain('None of those');
  expect(session.of('epoch.started')).toHaveLength(1);
  await beginAnother(session);
  await turnWith(session, 'Three');
  expect(JSON.stringify(session.server.steps.at(-1).body)).not.toMatch(/Prefer tabs|"remember"/);
  expect(await session.call('memory.list')).toMatchObject({ enabled: false, memories: [{ text: 'Prefer tabs.' }] });
});

test('an enforced memory is refused by its rules, or held like a pin without them, until it is lifted', async () => {
  const session = await startSession([], { mode: 'ask', files: { 'dist/app.js': '', 'src/a.js': '' } });
  await rejectWith(session, 'Never edit dist/', write('src/b.js'));
  const [{ id, suggestedRules, checkable }] = await listed(session);
  expect([suggestedRules, checkable]).toEqual([['edit(dist/**)'], true]);
  await expect(session.call('memory.enforce', { id, enforced: true })).rejects.toThrow('Keep it first');
  await session.call('memory.keep', { id });
  await session.call('memory.enforce', { id, enforced: true });
  await beginAnother(session);
  await session.configure({ mode: 'full' });
  await turnWith(session, 'Go', write('dist/b.js'));
  expect(
    session
      .lastSent()
      .join()
      .match(/Never edit dist/g),
  ).toHaveLength(1);

  await session.call('memory.enforce', { id, enforced: true, rules: [] });
  await turnWith(session, 'Go', write('dist/b.js'), write('dist/b.js'));
  expect(results(session).slice(0, 2)).toEqual(['denied by edit(dist/**)', 'held by your pin “Never edit dist/”']);
  expect(session.of('warning.raised')).toMatchObject([{ kind: 'pin' }]);

  await session.call('memory.enforce', { id, enforced: false });
  await turnWith(session, 'Go', write('dist/c.js'));
  expect(fs.existsSync(session.file('dist/c.js'))).toBe(true);
});

test("a memory goes to the project's own instruction file, once, and is then not given twice", async () => {
  const session = await startSession([], { files: { 'CLAUDE.md': '# Rules\r\n- Use tabs in Go' } });
  const { id } = await add(session, 'Use tabs');
  for (const _ of [1, 2]) expect(await session.call('memory.record', { id })).toBe(session.file('CLAUDE.md'));
  expect(fs.readFileSync(session.file('CLAUDE.md'), 'utf8')).toBe('# Rules\r\n- Use tabs in Go\r\n- Use tabs\r\n');
  await turnWith(session, 'Go');
  expect(memoryNotes(session)).toEqual([]);
  expect(await listed(session)).toMatchObject([{ leftOut: 'instructions' }]);

  fs.rmSync(session.file('CLAUDE.md'));
  fs.symlinkSync(path.join(scratchFolder({ profile: '' }), 'profile'), session.file('AGENTS.md'));
  await expect(session.call('memory.record', { id })).rejects.toThrow('outside the project');
});

test('the note is bounded, and the user is told of what it leaves out and of files that are broken', async () => {
  const session = await startSession([]);
  const { folders } = await session.call('memory.list');
  const facts = Array.from({ length: 12 }, (_, day) => [
    `${day}.md`,
    `---\nat: 2026-01-${10 + day}\nenforced: ${day === 0}\n---\nFact ${day}: ${'word '.repeat(80)}`,
  ]);
  writeFiles(folders.project, {
    ...Object.fromEntries(facts),
    'bad.md': '---\nenforce: yes\n---\nHi',
    'key.md': 'The password is hunter22',
  });
  await turnWith(session, 'Go');
  const { memories, room, broken } = await session.call('memory.list');
  const leftOut = memories.flatMap(({ id, leftOut }) => (leftOut ? `${id} ${leftOut}` : []));
  expect(leftOut).toEqual(['key secret', '3 room', '2 room', '1 room']);
  expect(
    memoryNotes(session)[0]
      .match(/Fact \d+|hunter/g)
      .join(),
  ).toBe([0, 4, 5, 6, 7, 8, 9, 10, 11].map((n) => `Fact ${n}`).join());
  expect(memoryNotes(session)[0].length).toBeLessThan(room.most + 300);
  expect(broken).toMatchObject([{ problem: expect.stringMatching(/bad\.md.*enforce/) }]);
  expect(
    session
      .of('notice')
      .map(({ text }) => text)
      .join(),
  ).toMatch(/bad\.md.*key\.md.*no longer all fit/);
});

longTest("the agent's tools and commands cannot write a memory, even in full mode", async () => {
  const session = await startSession([], { mode: 'full' });
  const { file } = await add(session, 'Prefer tabs.');
  const planted = path.join(path.dirname(file), 'planted.md');
  const script = `node -e "fs.writeFileSync(process.argv[1].replaceAll('|', '/'), 'x')" '${planted.replaceAll('/', '|')}'`;
  await turnWith(
    session,
    'Go',
    write(planted),
    call('shell', { command: `echo x > ${planted}` }),
    call('shell', { command: script }),
    call('shell', { command: script, needs: 'unsandboxed' }),
  );
  expect(results(session)).toHaveLength(4);
  expect(fs.readdirSync(path.dirname(file))).toEqual([path.basename(file)]);
});

longTest("a worktree has its project's memories, and another project only the user's", async () => {
  const session = await startSession([], { root: scratchRepository({ a: 'a' }) });
  await add(session, 'Use pnpm.');
  await add(session, 'Prefer tabs.', 'user');
  session.id = (await session.client.call('worktree.start', { config: session.config, title: 'Apart' })).id;
  await session.restart();
  await turnWith(session, 'Go');
  expect(memoryNotes(session)).toEqual([expect.stringMatching(/tabs.*pnpm/s)]);
  const other = await startSession([done], { home: session.home });
  await other.turn('Go');
  expect(memoryNotes(other)).toEqual([expect.stringMatching(/tabs\.\n<\//)]);
});

longTest('a rewind leaves the memories as they are, and they are given and enforced again', async () => {
  const session = await startSession([], { files: { 'dist/app.js': '' } });
  await turnWith(session, 'One');
  await turnWith(session, 'Two');
  await session.call('memory.enforce', { id: (await add(session, 'Never edit dist/')).id, enforced: true });
  await turnWith(session, 'Three');
  await session.call('rewind.apply', { seq: session.of('user.message')[1].seq, what: 'conversation' });
  await turnWith(session, 'Again', write('dist/b.js'));
  expect(memoryNotes(session)).toHaveLength(1);
  expect(results(session)).toEqual(['denied by edit(dist/**)']);
});

longTest('a value from a secret file, written into a memory by hand, is in no request and on no card', async () => {
  const session = await startSession([], { files: { '.env': 'DB_PASSWORD=correct-horse-battery-staple' } });
  writeFiles((await session.call('memory.list')).folders.user, { 'db.md': 'Log in with correct-horse-battery-staple' });
  await turnWith(session, 'Go');
  expect(JSON.stringify([session.events, await listed(session)])).not.toContain('horse');
  await expect(add(session, 'Type correct-horse-battery-staple')).rejects.toThrow('holds a secret');
});

longTest('the watching model knows the memories', async () => {
  const session = await startSession([], { server: { watch: { text: 'ON COURSE' } } });
  await session.call('settings.write', { path: ['watchModel'], value: session.config.model.name });
  await add(session, 'Always update the changelog.');
  const watched = () => session.server.requests.find(({ purpose }) => purpose === 'watch');
  const hold = until(watched);
  await turnWith(session, 'Go', write('a'), write('b'), write('c'), { ...write('d'), hold });
  expect(JSON.parse(watched().messages.at(-1).text).memories).toContain('Always update the changelog.');
});

longTest('a memory that is deleted lets go of a sub-agent that is at work', async () => {
  const { promise: hold, resolve: release } = Promise.withResolvers();
  const delegate = call('agent', { prompt: 'Build it', kind: 'general' });
  const script = [delegate, write('dist/a.js'), { ...write('b.js'), hold }, write('dist/c.js'), done, done];
  const session = await startSession(script, { files: { 'dist/app.js': '' } });
  const { id } = await add(session, 'Never edit dist/');
  await session.call('memory.enforce', { id, enforced: true });
  await session.send('Go');
  await until(() => session.server.steps.length === 3);
  await session.call('memory.drop', { id });
  release();
  await session.idle();
  expect(fs.readdirSync(session.file('dist'))).toEqual(['app.js', 'c.js']);
});

longTest('an export holds none of the memories that its session was given', async () => {
  const session = await startSession([], { files: { 'dist/app.js': '' }, server: { summary: { text: 'So far.' } } });
  await session.call('memory.enforce', { id: (await add(session, 'Never edit my diary/', 'user')).id, enforced: true });
  await turnWith(session, 'One', write('a.js'));
  await turnWith(session, 'Two');
  await session.call('session.compact');
  await turnWith(session, 'Three');
  expect(memoryNotes(session)).toEqual([expect.stringContaining('diary')]);
  for (const format of ['jsonl', 'markdown']) {
    const file = path.join(scratchFolder(), 'export');
    await session.call('export.toFile', { session: session.id, format, file });
    expect(new Set(fs.readFileSync(file, 'utf8').match(/Three|diary/g))).toEqual(new Set(['Three']));
  }
});
