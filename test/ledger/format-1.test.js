// format-1/ is a data folder as users have it. It is never regenerated: every later version must open it.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { Ledger } from '../../src/ledger/ledger.ts';
import { eventBodySchema, eventTypes } from '../../src/protocol/events/events.ts';
import { emptyTranscript, foldTranscript } from '../../src/protocol/views/transcript.ts';
import { call, startSession } from '../support/engine.js';
import { wholeText } from '../support/long-session.js';
import { scratchFolder } from '../support/scratch.js';

const fixture = path.join(import.meta.dirname, 'format-1');
const stored = {
  main: '4459ebfbca7b6dac',
  child: '38ae05f9f6bba19c',
  fork: '89bc0d87f8da7dbf',
  imported: '300f4ae289d0c307',
};
/** A type that is added to the protocol goes here, or into a fixture of its own. */
const typesAddedSince = [
  'import.omitted',
  'terminal.ended',
  'warning.raised',
  'warning.dismissed',
  'receipt.changed',
  'work.watched',
  'check.ran',
  'errors.checked',
  'errors.located',
  'memory.proposed',
  'memory.enforced',
];

/** A copy of the fixture in which /fixture/project is `root`. Some folders are named by a hash of that path. */
function homeFor(root) {
  const home = scratchFolder({}, 'data');
  fs.cpSync(fixture, home, { recursive: true });
  for (const folder of fs.globSync(`${home}/{checkpoints,permissions}/*`)) {
    fs.renameSync(folder, path.join(path.dirname(folder), hash('sha256', root).slice(0, path.basename(folder).length)));
  }
  const switches = path.join(home, 'extensions.json');
  fs.writeFileSync(switches, fs.readFileSync(switches, 'utf8').replace('/fixture/project', root));
  const database = new Database(path.join(home, 'ledger.db'));
  database.function('moved', (text) => text.replaceAll('/fixture/project', root).replaceAll('/fixture/data', home));
  database.exec(`UPDATE sessions SET project = moved(project), summary = moved(summary);
    UPDATE events SET body = moved(body); UPDATE view_state SET project = moved(project)`);
  database.close();
  return home;
}

test('the fixture holds every type of event, and each is still understood', () => {
  const ledger = new Ledger(homeFor('/fixture/project'));
  const sessions = Object.values(stored).map((id) => ledger.events(id));
  ledger.close();
  expect(sessions.map((events) => events.length)).toEqual([149, 20, 58, 12]);
  expect(new Set([...sessions.flat().map(({ type }) => type), ...typesAddedSince])).toEqual(eventTypes);
  for (const event of sessions.flat()) expect(eventBodySchema.safeParse(event).error).toBeUndefined();
  for (const events of sessions) expect(foldTranscript(emptyTranscript, events).metUnknown).toBe(false);
});

test('the fixture names no real folder', () => {
  for (const entry of fs.readdirSync(fixture, { recursive: true, withFileTypes: true }).filter((one) => one.isFile())) {
    const text = fs.readFileSync(path.join(entry.parentPath, entry.name), 'latin1');
    expect(text.match(/\/(tmp|home|root|Users)\/\w+/), entry.name).toBeNull();
  }
});

test('a format 1 data folder opens whole, its changes can be undone, and each session goes on', async () => {
  const root = scratchFolder({ 'a.txt': 'two\n', 'b.txt': 'new\n', '.claude/commands/tidy.md': 'Tidy up.' });
  const home = homeFor(root);
  const session = await startSession(() => ({ text: 'Still here.' }), { root, home, wire: 'messages', mode: 'ask' });
  async function open(id) {
    session.id = id;
    await session.restart();
    await session.configure(session.config);
  }

  await open(stored.main);
  expect(session.state).toMatchObject({ title: 'Change a.txt', grants: ['shell(touch made)'] });
  expect(await session.call('session.timeline')).toMatchObject([{ depth: 0 }, { title: 'Look around' }]);
  expect(await session.call('sessions.list', { limit: 9, archived: true })).toMatchObject([{ id: stored.fork }]);
  const audits = await session.call('audit.read', { from: 0 });
  expect(audits.flatMap(({ files }) => files.map((file) => file.path))).toContain('a.txt');
  expect(audits.flatMap(({ warnings, gaps }) => [...warnings, ...gaps])).toEqual([
    expect.stringContaining('A checkpoint failed'),
  ]);
  expect(await session.call('view.load')).toEqual({ session: stored.main });
  expect((await session.call('settings.read')).settings).toEqual({
    theme: 'dark',
    permissions: { deny: ['shell(git push *)'] },
  });
  expect((await session.call('extensions.list')).extensions).toMatchObject([{ name: 'tidy', state: 'off' }]);

  const { files } = await session.call('changes.read', { scope: { type: 'since', seq: 0 }, paths: ['a.txt', 'b.txt'] });
  expect(files.map(({ parts }) => parts.map(({ kept }) => kept))).toEqual([[true], [false]]);
  await session.call('changes.revert', { scope: { type: 'session' }, paths: ['b.txt'], partial: true });
  expect(fs.readFileSync(session.file('b.txt'), 'utf8')).toBe('old\n');

  // The project's stored grant lets the command run unasked.
  const [output] = fs.globSync(`${home}/outputs/${stored.main}/*.result.txt`);
  session.server.add(call('shell', { command: 'mkdir granted' }), call('read', { path: output, limit: 1 }));
  expect(await session.turn('Go on.')).toMatchObject({ outcome: 'completed' });
  expect(session.of('tool.finished').slice(-2)).toMatchObject([{ outcome: 'exit 0' }, { status: 'ok' }]);
  const [request] = session.server.steps;
  expect(wholeText(request)).toMatch(/Change the file\.[\s\S]*<pin>Never push\.<\/pin>[\s\S]*An attached note\./);
  expect(wholeText(request)).not.toContain('A request that is taken back.');
  expect(JSON.stringify(request.body)).toContain('"media_type":"image/png"');

  for (const [id, earlier] of [
    [stored.child, 'Nothing odd.'],
    [stored.fork, 'Never push.'],
    [stored.imported, 'One file.'],
  ]) {
    await open(id);
    expect(await session.turn('Go on.')).toMatchObject({ outcome: 'completed' });
    expect(wholeText(session.server.steps.at(-1))).toContain(earlier);
  }
});
