import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { withRemoval } from '../../../src/ledger/removal.ts';
import { call, startSession, until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { git, scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';
import { storeSession } from '../../support/stored-session.js';

const done = { text: 'Done.' };
const noise = (bytes) => randomBytes(bytes / 2).toString('hex');
const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));
const bytesIn = (folder) => filesIn(folder).reduce((sum, file) => sum + fs.statSync(file).size, 0);
const measure = (session) => session.client.call('storage.measure', {});

function openLedger({ home }) {
  const database = new Database(path.join(home, 'ledger.db'));
  onTestFinished(() => database.close());
  return database;
}

const attach = (session, text) =>
  session.client.call('attachment.add', { name: 'notes.txt', base64: Buffer.from(text).toString('base64') });

longTest('deleting a session frees all that only it used, in the search index too', async () => {
  const script = [
    call('write', { path: 'big.txt', content: noise(100_000) }),
    call('shell', { command: 'seq 100000' }),
    done,
    done,
  ];
  const session = await startSession(script, { mode: 'full', model: { contextWindow: 1e6 } });
  const { home, client } = session;
  const [own, shared, drafted, unsent] = await Promise.all(
    ['own', 'shared', 'drafted', 'unsent'].map((text) => attach(session, text)),
  );
  await session.call('session.send', {
    text: 'The zebrafish plan',
    attachments: [own, shared, drafted],
    delivery: 'queue',
  });
  await session.idle();
  const { id: other } = await client.call('session.create', { config: session.config });
  await client.call('session.send', { sessionId: other, text: 'Other', attachments: [shared], delivery: 'queue' });
  await until(() => session.server.steps.length === 4 && session.pushes.at(-1).session?.status === 'idle');
  const view = {
    session: session.id,
    [`draft:${session.id}`]: 'More zebrafish',
    [`draft:commit:${session.id}`]: 'Add zebrafish',
    [`attachments:${session.id}`]: [unsent],
    'attachments:new': [drafted],
  };
  for (const [key, value] of Object.entries(view)) await client.call('view.save', { key, value });
  await client.call('search.everything', { query: 'zebrafish' });
  expect(fs.readFileSync(path.join(home, 'search.db')).includes('zebrafish')).toBe(true);
  writeFiles(home, {
    'models/a.gguf': 'm'.repeat(70),
    'logs/a.log': 'l'.repeat(30),
    'set-aside/a/b': 's',
    'damaged/x/ledger.db': 'dd',
  });

  const before = await measure(session);
  expect(before.total).toBe(bytesIn(home));
  expect(before.bytes).toMatchObject({
    images: 22,
    models: 70,
    setAside: 1,
    damaged: 2,
    output: bytesIn(path.join(home, 'outputs')),
  });
  expect(before.sessions.map(({ id }) => id)).toEqual([session.id, other]);
  expect(before.sessions[0].bytes).toMatchObject({ images: 22, output: before.bytes.output });
  expect(before.sessions[0].bytes.output).toBeGreaterThan(500_000);
  expect(before.sessions[0].bytes.checkpoints).toBeGreaterThan(50_000);

  await session.call('session.delete');
  expect(session.pushes).toContainEqual({ channel: 'deleted', sessionIds: [session.id] });
  expect(fs.readdirSync(path.join(home, 'blobs')).sort()).toEqual([shared.blob, drafted.blob].sort());
  expect(await client.call('view.load', {})).toEqual({ 'attachments:new': [drafted] });
  expect(bytesIn(path.join(home, 'outputs'))).toBe(0);
  expect(bytesIn(path.join(home, 'checkpoints'))).toBeLessThan(10_000);
  const traces = (text) => text.includes('zebrafish') || text.includes(session.id);
  const beside = filesIn(home).filter((file) => !file.includes('ledger.db'));
  expect(beside.filter((file) => traces(file) || traces(fs.readFileSync(file)))).toEqual([]);
  const ledger = openLedger(session);
  const tables = ledger.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
  expect(tables.filter((table) => traces(JSON.stringify(ledger.prepare(`SELECT * FROM ${table}`).all())))).toEqual([]);
  expect(fs.existsSync(session.file('big.txt'))).toBe(true);
  await expect(session.send('Hello?')).rejects.toThrow('has no session');
  await expect(session.call('session.delete')).rejects.toThrow('already been deleted');
});

test("the ledger's file shrinks while another session writes, and that one is whole", async () => {
  const session = await startSession([done]);
  const { home, root } = session;
  const [sessionId, later] = ['long', 'later'];
  storeSession({ home, root, id: sessionId, calls: 3000 });
  const { seq } = storeSession({ home, root, id: later, calls: 50 });
  const ledger = openLedger(session);
  const before = await measure(session);
  expect(before.sessions[0].total).toBeGreaterThan(8e6);

  await Promise.all([session.call('session.delete', { sessionId }), session.turn('Meanwhile')]);
  expect((await measure(session)).bytes.conversations).toBeLessThan(1e6);
  expect(session.state.answer).toBe('Done.');
  expect(ledger.prepare('SELECT count(*) FROM events WHERE session_id = ?').pluck().get(later)).toBe(seq);
  expect(ledger.prepare('SELECT session_id FROM folds').pluck().all()).toEqual([later]);
  expect([ledger.pragma('integrity_check', { simple: true }), ledger.pragma('foreign_key_check')]).toEqual(['ok', []]);
});

longTest(
  'a deletion that is killed halfway shows nothing of the session, and the next window finishes it',
  async () => {
    const session = await startSession([]);
    const { home, root } = session;
    const id = 'long';
    const { seq } = storeSession({ home, root, id, calls: 4000 });
    const deletion = { ids: [id], project: root, worktrees: [], at: Date.now() };
    await withRemoval(home, (removal) => removal.unlist(deletion));
    const source = JSON.stringify(new URL('../../../src/features/in-worker.ts', import.meta.url));
    const start = `import(${source}).then(({ inWorker }) => inWorker('free', ${JSON.stringify({ home, deletion })}))`;
    const child = spawn(process.execPath, ['--experimental-transform-types', '-e', start]);
    const ledger = openLedger(session);
    const rows = () => ledger.prepare('SELECT count(*) FROM events WHERE session_id = ?').pluck().get(id);
    await until(() => rows() < seq);
    child.kill('SIGKILL');
    await once(child, 'exit');
    expect(rows()).toBeGreaterThan(0);
    expect(ledger.pragma('integrity_check', { simple: true })).toBe('ok');

    await session.restart();
    expect((await session.client.call('sessions.list', { limit: 5 })).map(({ id }) => id)).toEqual([session.id]);
    await until(() => ledger.prepare('SELECT count(*) FROM view_state').pluck().get() === 0);
    expect(rows()).toBe(0);
    expect(fs.statSync(path.join(home, 'ledger.db')).size).toBeLessThan(200_000);
  },
);

test.each(['closed', 'gone'])('a session of a project that is %s is measured and deleted from another', async (how) => {
  const write = () => call('write', { path: `${noise(8)}.txt`, content: noise(60_000) });
  const options = { model: { contextWindow: 1e6 } };
  const first = await startSession([write(), done], options);
  await first.turn('First');
  await first.engine.closeProject(first.root);
  const second = await startSession([write(), done], { ...options, root: first.root, home: first.home });
  await second.turn('Second');
  await second.engine.closeProject(first.root);
  if (how === 'gone') fs.rmSync(first.root, { recursive: true });

  const client = first.engine.connect({ root: scratchFolder(), attended: true });
  const { sessions } = await measure({ client });
  expect(sessions.map(({ projectGone }) => projectGone)).toEqual([how === 'gone', how === 'gone']);
  await client.call('session.delete', { sessionId: first.id });
  const after = await measure({ client });
  expect(after.sessions.map(({ title }) => title)).toEqual(['Second']);
  expect(after.sessions[0].bytes.checkpoints).toBeGreaterThan(30_000);
  expect(after.bytes.checkpoints).toBeLessThan(45_000);
});

longTest(
  'archiving leaves a worktree alone, and deleting waits for its removal and then takes only its own refs',
  async () => {
    const root = scratchRepository({ 'a.txt': 'a' });
    const session = await startSession([call('write', { path: 'b.txt', content: 'work' }), done], { root });
    const { id: sessionId, branch } = await session.client.call('worktree.start', {
      config: session.config,
      title: 'Try',
    });
    session.id = sessionId;
    await session.restart();
    await session.turn('Write');
    const name = path.basename(branch);
    for (const owner of [name, `${name}-2`]) git(root, 'update-ref', `refs/sightline/${owner}/abc`, 'HEAD');

    await session.call('session.archive', { archived: true });
    await expect(session.call('session.delete')).rejects.toThrow('Merge or remove it first');
    expect(fs.readFileSync(path.join(session.state.worktree.folder, 'b.txt'), 'utf8')).toBe('work');
    expect((await measure(session)).sessions[0]).toMatchObject({ id: sessionId, archived: true, keptBy: 'worktree' });

    await session.call('worktree.remove');
    await session.call('session.delete');
    const refs = git(root, 'for-each-ref', '--format=%(refname)').trim().split('\n');
    expect(refs).toEqual(['refs/heads/main', `refs/heads/${branch}`, `refs/sightline/${name}-2/abc`]);
    expect((await measure(session)).bytes.checkpoints).toBe(0);
  },
);
