import { expect, onTestFinished, test, vi } from 'vitest';
import { startSession } from '../../support/engine.js';
import { saved } from './importing.js';
import { recorded } from './logs.js';

test('logs that are audited one after another share a worker, even after one that is no log', async () => {
  const { client } = await startSession([]);
  const audit = (content) => client.call('audit.log', { file: saved(content) });
  const first = await audit(recorded('codex'));
  const started = vi.fn();
  process.on('worker', started);
  onTestFinished(() => process.off('worker', started));
  await expect(audit('No log.')).rejects.toThrow('It is not a session log');
  const again = await audit(recorded('codex'));
  expect(again.map(({ headline }) => headline)).toEqual(first.map(({ headline }) => headline));
  expect(started).not.toHaveBeenCalled();
});
