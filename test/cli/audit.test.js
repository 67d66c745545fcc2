import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { skippingClaudeLog } from '../features/import-export/logs.js';
import { sightline } from '../support/command.js';
import { cleanEnvironment, scratchFolder } from '../support/scratch.js';

const samples = path.join(import.meta.dirname, '../features/import-export/fixtures');

test("another agent's log is audited without a key, and nothing is stored", async () => {
  const env = cleanEnvironment();
  const cwd = scratchFolder({ 'notes.txt': 'No log.', 'cut.jsonl': skippingClaudeLog('/projects/shop').slice(0, -20) });
  const audit = (...args) => sightline(['audit', ...args], { cwd, env });
  const [log, notALog, missing, cut] = await Promise.all([
    audit(path.join(samples, 'codex.jsonl')),
    audit('notes.txt'),
    audit('gone.jsonl'),
    audit('cut.jsonl'),
  ]);
  expect([log.code, log.stdout]).toEqual([0, expect.stringMatching(/^Turn 1: .*\nReceipt: [\s\S]*no warnings\.\n$/)]);
  expect([notALog.code, notALog.stderr]).toEqual([1, expect.stringContaining('It is not a session log')]);
  expect([missing.code, missing.stderr]).toEqual([1, expect.stringContaining('does not exist')]);
  expect(cut.stdout).toMatch(/A failing test was switched off[\s\S]*1 line of this log could not be read/);
  expect(fs.existsSync(path.join(env.SIGHTLINE_HOME, 'ledger.db'))).toBe(false);
  expect((await audit('0123456789abcdef')).code).toBe(2);
});
