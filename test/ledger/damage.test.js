import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { Engine } from '../../src/engine/engine.ts';
import { isSound } from '../../src/ledger/database.ts';
import { noteDamage } from '../../src/ledger/faults.ts';
import { Ledger } from '../../src/ledger/ledger.ts';
import { withRemoval } from '../../src/ledger/removal.ts';
import { bin, commandLine } from '../support/command.js';
import { call, openSession, startSession } from '../support/engine.js';
import { longTest } from '../support/length.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';

const page = 4096;
const root = scratchFolder();
/** Three sessions, as a clean exit leaves them, and as a crash after a fourth does. */
const stored = { events: new Map() };

beforeAll(async () => {
  const home = scratchFolder({}, 'data');
  for (const name of ['first', 'second', 'third', 'fourth']) {
    const steps = [0, 1, 2, 3].map((n) => call('glob', { pattern: `${n}` }, { text: `${name}-${n} `.repeat(300) }));
    if (name === 'fourth') stored.clean = fs.readFileSync(path.join(home, 'ledger.db'));
    const session = await openSession([...steps, { text: 'Done.' }], { root, home });
    await session.turn(name);
    stored[name] = session.id;
    stored.log = fs.readFileSync(path.join(home, 'ledger.db-wal'));
    await session.close();
  }
  const ledger = new Ledger(home);
  for (const id of ledger.sessionIds()) stored.events.set(id, ledger.events(id));
  ledger.close();
}, 120_000);

const overwritten = (from, length) => Buffer.from(stored.clean).fill('garbage', from, from + length);
const withPageLost = (text) => overwritten(Math.floor(stored.clean.indexOf(text) / page) * page, page);
const filesIn = (folder) =>
  Object.fromEntries(fs.readdirSync(folder).map((name) => [name, fs.readFileSync(path.join(folder, name), 'base64')]));

/** Starts and closes an engine, and resolves to what it had to tell. */
async function start(home) {
  let told;
  const engine = new Engine(home, (setAside) => (told = setAside));
  engine.openLedger();
  await engine.close();
  return told;
}

/** The ids of the sessions that are whole. Any other must be a true beginning of what was stored. */
function wholeSessions(home) {
  expect(isSound(path.join(home, 'ledger.db'))).toBe(true);
  const ledger = new Ledger(home);
  const whole = ledger.sessionIds().filter((id) => {
    const events = ledger.events(id).filter(({ type }) => type !== 'notice');
    expect(events).toEqual(stored.events.get(id).slice(0, events.length));
    return events.length === stored.events.get(id).length;
  });
  ledger.close();
  return ['first', 'second', 'third', 'fourth'].filter((name) => whole.includes(stored[name]));
}

test.each([
  ['a garbage header', () => ({ 'ledger.db': overwritten(0, 100) }), ['first', 'second', 'third']],
  ['its end cut off', () => ({ 'ledger.db': stored.clean.subarray(0, -2 * page - 7) }), ['first', 'second']],
  ['nothing but garbage', () => ({ 'ledger.db': overwritten(0, stored.clean.length) }), []],
  ['one byte left', () => ({ 'ledger.db': Buffer.from('S') }), []],
  ['only its write-ahead log left', () => ({ 'ledger.db': Buffer.alloc(0), 'ledger.db-wal': stored.log }), []],
  [
    'a garbage header and log',
    () => ({ 'ledger.db': overwritten(0, 100), 'ledger.db-wal': Buffer.alloc(9000, 7) }),
    ['first', 'second', 'third'],
  ],
  [
    'a lost page, and a session that is only in its log',
    () => ({ 'ledger.db': withPageLost('second-2'), 'ledger.db-wal': stored.log }),
    ['first', 'third', 'fourth'],
    true,
  ],
])('a ledger with %s is set aside byte for byte', async (_, make, whole, foundLater) => {
  const home = scratchFolder(make(), 'data');
  const before = filesIn(home);
  if (foundLater) noteDamage(path.join(home, 'ledger.db'));
  const [, folder] = /set aside in (\S+)\. /.exec(await start(home));
  expect(filesIn(folder)).toEqual(before);
  expect(wholeSessions(home)).toEqual(whole);
  expect(await start(home)).toBeUndefined();
});

longTest('wherever the file is cut short, it is set aside and what is carried over is true', async () => {
  for (let end = stored.clean.length - page - 600; end > stored.clean.length / 2; end -= page) {
    const home = scratchFolder({ 'ledger.db': stored.clean.subarray(0, end) }, 'data');
    expect(await start(home)).toContain('set aside');
    wholeSessions(home);
  }
});

test('whichever page is lost, what is carried over is true, and each session can go on', async () => {
  const pages = fc.integer({ min: 0, max: stored.clean.length / page - 1 });
  for (const lost of fc.sample(fc.noBias(pages), 4)) {
    const home = scratchFolder({ 'ledger.db': overwritten(lost * page, page), 'ledger.db.damaged': '' }, 'data');
    expect(await start(home), `page ${lost}`).toBeDefined();
    wholeSessions(home);
    const session = await startSession(() => ({ text: 'Here.' }), { root, home });
    for (const { id } of await session.client.call('sessions.list', { limit: 10 })) {
      session.id = id;
      await session.restart();
      await session.configure(session.config);
      expect(await session.turn('Go on')).toMatchObject({ outcome: 'completed' });
    }
  }
});

test('damage that the command meets later is named, and the next run sets it aside and goes on', async () => {
  const { run, env, server } = await commandLine([{ text: 'Back.' }], { root });
  const home = writeFiles(env.SIGHTLINE_HOME, { 'ledger.db': withPageLost('second-2') });
  expect(await run('--resume', stored.second, 'Go on')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/ledger\.db is damaged\. Close Sightline and start it again/),
  });
  const { code, stdout, stderr } = await run('--resume', stored.second, 'Go on');
  expect([code, stdout, server.refusals]).toEqual([0, 'Back.\n', []]);
  expect(stderr).toContain(
    `set aside in ${fs.globSync(`${home}/damaged/*`)[0]}. 3 sessions could be carried over, 1 of`,
  );
  expect(JSON.stringify(server.steps[0].body)).toContain('second-0');
});

test('damage within a stored text, which SQLite cannot see, is found when that is read', async () => {
  const bytes = Buffer.from(stored.clean);
  bytes.write('"', bytes.indexOf('second-2') + 20);
  const home = scratchFolder({ 'ledger.db': bytes }, 'data');
  const ledger = new Ledger(home);
  expect(() => ledger.events(stored.second)).toThrow('ledger.db is damaged');
  ledger.close();
  expect(await start(home)).toContain('3 sessions could be carried over, 1 of them without the end');
  expect(wholeSessions(home)).toEqual(['first', 'third']);
});

/** A home with the three sessions, changed behind the ledger's back. */
function changedBy(sql, ...values) {
  const home = scratchFolder({ 'ledger.db': stored.clean }, 'data');
  const database = new Database(path.join(home, 'ledger.db'));
  database.prepare(sql).run(...values);
  database.close();
  return home;
}

test('damage within a text that SQLite itself parses is found too', async () => {
  const home = changedBy("UPDATE sessions SET summary = '{' || summary WHERE id = ?", stored.second);
  const ledger = new Ledger(home);
  expect(() => ledger.sessions(root, 10)).toThrow('ledger.db is damaged');
  ledger.close();
  expect(await start(home)).toContain('3 sessions could be carried over.');
});

test('a damaged cache is done without', () => {
  const home = changedBy("REPLACE INTO folds VALUES (?, 1, '{{')", stored.second);
  const ledger = new Ledger(home);
  onTestFinished(() => ledger.close());
  expect(ledger.cachedState(stored.second)).toBeUndefined();
});

test('an event that damage has left as other JSON ends its session, and the rest is carried over', async () => {
  const home = changedBy(`UPDATE events SET body = replace(body, '"parts"', '"pants"') WHERE body LIKE '%second-2%'`);
  fs.writeFileSync(path.join(home, 'ledger.db'), 'garbage', { flag: 'r+' });
  expect(await start(home)).toContain('3 sessions could be carried over, 1 of them without the end');
  expect(wholeSessions(home)).toEqual(['first', 'third']);
});

test('a ledger that was made without auto-vacuum survives the loss of its first page', async () => {
  const home = scratchFolder({ 'ledger.db': stored.clean }, 'data');
  const plain = new Database(path.join(scratchFolder(), 'ledger.db'));
  plain.prepare('ATTACH ? AS old').run(path.join(home, 'ledger.db'));
  for (const sql of plain.prepare('SELECT sql FROM old.sqlite_schema ORDER BY rowid').pluck().all())
    plain.exec(sql ?? '');
  plain.exec('INSERT INTO sessions SELECT * FROM old.sessions; INSERT INTO events SELECT * FROM old.events');
  const bytes = plain.serialize().fill('garbage', 0, page);
  plain.close();
  writeFiles(home, { 'ledger.db': bytes });
  await start(home);
  expect(wholeSessions(home)).toEqual(['first', 'second', 'third']);
});

test('a session that was being deleted is not carried over', async () => {
  const home = scratchFolder({ 'ledger.db': stored.clean }, 'data');
  await withRemoval(home, (removal) => removal.unlist({ ids: [stored.second], project: root, worktrees: [], at: 0 }));
  fs.writeFileSync(path.join(home, 'ledger.db'), 'garbage', { flag: 'r+' });
  expect(await start(home)).toContain('2 sessions could be carried over.');
  expect(wholeSessions(home)).toEqual(['first', 'third']);
});

test('setting aside that fails at its last steps is done again, and loses nothing', async () => {
  const home = scratchFolder({ 'ledger.db': overwritten(0, 100), 'search.db/in-the-way': '' }, 'data');
  await expect(start(home)).rejects.toThrow('search.db');
  fs.rmSync(path.join(home, 'search.db'), { recursive: true });
  await start(home);
  expect(wholeSessions(home)).toEqual(['first', 'second', 'third']);
});

test('it is not moved from under another engine, nor once a sound backup is in its place', async () => {
  const home = scratchFolder({ 'ledger.db': withPageLost('second-2') }, 'data');
  const running = new Engine(home);
  running.openLedger();
  noteDamage(path.join(home, 'ledger.db'));
  expect(await start(home)).toBeUndefined();
  await running.close();
  writeFiles(home, { 'ledger.db': stored.clean });
  expect(await start(home)).toBeUndefined();
  expect(fs.globSync(['damaged', '*.damaged'], { cwd: home })).toEqual([]);
});

test('a newer ledger is never set aside, even when it is damaged', async () => {
  const newer = Buffer.from(stored.clean);
  newer.writeUInt32BE(2, 60);
  for (const bytes of [newer, newer.subarray(0, -page)]) {
    const home = scratchFolder({ 'ledger.db': bytes }, 'data');
    await expect(start(home)).rejects.toMatchObject({ code: 'storage.newer' });
    expect(fs.readFileSync(path.join(home, 'ledger.db')).equals(bytes)).toBe(true);
  }
});

longTest('a locked ledger is never set aside', async () => {
  const { run, env } = await commandLine([], { root });
  const home = writeFiles(env.SIGHTLINE_HOME, { 'ledger.db': stored.clean });
  const other = new Database(path.join(home, 'ledger.db'));
  onTestFinished(() => other.close());
  other.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE');
  expect(await run('Go')).toMatchObject({ code: 1, stderr: expect.stringContaining('locked by another program') });
  expect(fs.globSync(['damaged', '*.damaged'], { cwd: home })).toEqual([]);
});

test.runIf(process.platform === 'linux')('a read-only ledger is never set aside', async () => {
  const { env, model } = await commandLine([], { root });
  const home = writeFiles(env.SIGHTLINE_HOME, { 'ledger.db': stored.clean, 'ledger.lock': '' });
  const readOnly = ['--map-root-user', '--mount', 'sh', '-c', 'mount --bind -o ro "$0" "$0" && exec "$@"', home];
  const command = [process.execPath, bin, 'run', ...model.args, 'Go'];
  const options = { cwd: root, env: { ...env, ELECTRON_RUN_AS_NODE: '1' }, encoding: 'utf8' };
  expect(spawnSync('unshare', [...readOnly, ...command], options)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('ledger.db cannot be opened for writing'),
  });
});
