import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { call, startSession } from '../../support/engine.js';
import { wholeText } from '../../support/long-session.js';
import { scratchRepository } from '../../support/scratch.js';
import { delegate, team } from '../../support/team.js';

test("path rules guard the project's own folder from a sub-agent in a worktree", async () => {
  const files = { 'private/pay.txt': 'Salary list', 'data/old.sql': 'Customer rows', 'open.txt': 'Public notes' };
  const root = scratchRepository(files, 'shop {v2}');
  const at = (name) => path.join(root, name);
  const script = team({
    Start: [delegate('Job A', { worktree: true }), { text: 'Done.' }],
    'Job A': [
      call('read', { path: at('private/pay.txt') }),
      call('read', { path: at('data/old.sql') }),
      call('write', { path: at('vendor/new.js'), content: 'x' }),
      call('read', { path: at('open.txt') }),
      call('shell', { command: `cd '${root}' && cat priv*/* open.txt | tr a-z A-Z` }),
      { text: 'Finished.' },
    ],
  });
  const settings = { permissions: { deny: ['read(private/**)', 'read(*.sql)', 'edit(./vendor/**)'] } };
  const session = await startSession(script, { root, settings, mode: 'full' });
  await session.turn('Start');
  const sent = session.server.steps.map(wholeText).join('\n');
  expect(sent).toContain('Public notes');
  expect(sent).not.toMatch(/Salary list|Customer rows/i);
  expect(fs.existsSync(at('vendor/new.js'))).toBe(false);
});
