// format-1/ledger.db stands for what users have stored. It is never regenerated: every later version must open it.
import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { emptyTranscript, foldTranscript } from '../../src/protocol/transcript.ts';
import { startSession } from '../support/engine.js';
import { wholeText } from '../support/long-session.js';
import { scratchFolder } from '../support/scratch.js';

const stored = '2ac745c02bfae81b';

/** A copy of the fixture whose sessions belong to `root`. */
function homeFor(root) {
  const home = scratchFolder({ 'ledger.db': fs.readFileSync(new URL('format-1/ledger.db', import.meta.url)) });
  const database = new Database(path.join(home, 'ledger.db'));
  database
    .prepare("UPDATE sessions SET project = @root, summary = json_set(summary, '$.project', @root)")
    .run({ root });
  database.close();
  return home;
}

test('a format 1 ledger opens whole, and its session goes on', async () => {
  const root = scratchFolder();
  const session = await startSession([{ text: 'Still here.' }], { root, home: homeFor(root), wire: 'messages' });
  session.id = stored;
  await session.restart();
  expect(session.events).toHaveLength(72);
  expect(foldTranscript(emptyTranscript, session.events).metUnknown).toBe(false);
  expect(session.state).toMatchObject({ title: 'Change a.txt. Never push.', grants: ['shell(touch made)'] });
  expect(await session.call('session.timeline')).toMatchObject([{ depth: 0 }, { title: 'Look around' }]);

  await session.configure(session.config);
  expect(await session.turn('Go on.')).toMatchObject({ outcome: 'completed' });
  const sent = wholeText(session.server.steps[0]);
  expect(sent).toMatch(/Change the file\.[\s\S]*<pin>Never push\.<\/pin>[\s\S]*Make it three/);
  expect(sent).not.toContain('A second request.');
});
