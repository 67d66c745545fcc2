// Deleting a session while something else goes on.
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { SessionLog } from '../../../src/agent/session/session-log.ts';
import { BulkAppend } from '../../../src/ledger/bulk-append.ts';
import { Ledger } from '../../../src/ledger/ledger.ts';
import { withRemoval } from '../../../src/ledger/removal.ts';
import { call, startSession, until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { scratchFolder } from '../../support/scratch.js';
import { storeSession } from '../../support/stored-session.js';
import { recorded } from '../import-export/logs.js';

const done = { text: 'Done.' };
const remove = (session, sessionId) => session.call('session.delete', { sessionId });
const unlist = ({ home, root }, id) =>
  withRemoval(home, (removal) => removal.unlist({ ids: [id], project: root, worktrees: [], at: Date.now() }));

function closedLater(thing) {
  onTestFinished(() => thing.close());
  return thing;
}

function importer(session) {
  const file = path.join(scratchFolder({ 'log.jsonl': recorded('pi') }), 'log.jsonl');
  return async () => (await session.client.call('import.run', { paths: [file] }))[0];
}

longTest("another session's running command keeps its checkpoint", async () => {
  const command = 'echo new > a.txt; while [ ! -e go ]; do sleep 0.05; done';
  const session = await startSession([call('shell', { command }), done], { mode: 'full', files: { 'a.txt': 'old' } });
  storeSession({ ...session, id: 'other', calls: 1 });
  await session.send('Go');
  await until(() => fs.readFileSync(session.file('a.txt'), 'utf8') === 'new\n');
  await remove(session, 'other');
  fs.writeFileSync(session.file('go'), '');
  await session.idle();
  expect(session.of('checkpoint.failed')).toEqual([]);
  await session.call('rewind.apply', { seq: session.of('user.message')[0].seq, what: 'files', confirmed: true });
  expect(fs.readFileSync(session.file('a.txt'), 'utf8')).toBe('old');
});

test('a session stays until its fork is whole', async () => {
  const session = await startSession([]);
  const { seq } = storeSession({ ...session, id: 'source', calls: 500 });
  const ledger = closedLater(new Ledger(session.home));
  const forking = session.call('session.fork', { sessionId: 'source' });
  while (ledger.sessionIds().length < 3) await yieldToOthers();
  await expect(remove(session, 'source')).rejects.toThrow('forked');
  const { id } = (await forking).session;
  await remove(session, 'source');
  expect(ledger.events(id).findIndex(({ type }) => type === 'session.forked')).toBe(seq);
});

test.each(['a running call', 'an import'])('an image stays that %s has just stored too', async (who) => {
  const session = await startSession([]);
  const image = () => Buffer.from('pixels');
  storeSession({ ...session, id: 'old', calls: 1, image });
  const ledger = closedLater(new Ledger(session.home));
  const log = new SessionLog(ledger, session.root, session.id);
  if (who === 'a running call') {
    onTestFinished(log.hold());
    log.append({ type: 'turn.started' });
    await until(() => Date.now() > log.state.updatedAt + 1);
  }
  const blob = ledger.blobs.put(image());
  if (who === 'an import') {
    const staging = closedLater(new BulkAppend(session.home));
    staging.add({ sessionId: 'new', type: 'user.message', seq: 1, at: 0, text: '', attachments: [{ blob }] });
  }
  const storedAt = Date.now();
  await until(() => Date.now() > storedAt + 1);
  await remove(session, 'old');
  expect(ledger.blobs.read(blob)).toEqual(image());
});

test('a log is imported again only once nothing is left of its deleted session', async () => {
  const session = await startSession([]);
  const importLog = importer(session);
  const { sessionId } = await importLog();
  await session.call('session.rename', { sessionId, title: 'Mine' });
  const ledger = closedLater(new Ledger(session.home));
  new SessionLog(ledger, session.root, sessionId).append({ type: 'notice', level: 'info', text: 'zebrafish' });
  const hits = async () => (await session.client.call('search.everything', { query: 'zebrafish' })).hits;
  await until(async () => (await hits()).length === 1);
  await unlist(session, sessionId);
  expect(await importLog()).toMatchObject({ outcome: 'left', message: expect.stringContaining('cleared away') });

  await session.restart();
  await session.client.call('sessions.list', { limit: 1 });
  await until(async () => (await importLog()).outcome === 'imported');
  expect(await hits()).toEqual([]);
});

test('a process that still has the deleted session open cannot write to its new import', async () => {
  const session = await startSession([]);
  const importLog = importer(session);
  const { sessionId } = await importLog();
  const elsewhere = new SessionLog(closedLater(new Ledger(session.home)), session.root, sessionId);
  elsewhere.append({ type: 'session.titled', title: 'Mine' });
  await remove(session, sessionId);
  expect((await importLog()).outcome).toBe('imported');
  expect(() => elsewhere.append({ type: 'turn.started' })).toThrow('deleted');
});
