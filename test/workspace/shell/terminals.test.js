import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Problem } from '../../../src/protocol/problem.ts';
import { newEmulator, textOf } from '../../../src/workspace/shell/render.ts';
import { longTest } from '../../support/length.js';
import { patiently, testRig, uniqueSleep } from './rig.js';

/** A window's terminal. A stalled one confirms nothing until it is resumed. */
async function openWindow(rig, id, { stalled = false } = {}) {
  const emulator = await newEmulator({ cols: 120, rows: 40 }, 5000);
  const seen = { characters: 0, redraws: 0, unconfirmed: 0 };
  const attachment = await rig.terminals.attach(id, (data, reset) => {
    seen.characters += data.length;
    seen.redraws += Number(reset);
    emulator.write(reset ? `\x1bc${data}` : data);
    if (stalled) seen.unconfirmed += data.length;
    else attachment.ack(data.length);
  });
  emulator.write(attachment.screen);
  onTestFinished(() => attachment.detach());
  const resume = () => {
    stalled = false;
    attachment.ack(seen.unconfirmed);
  };
  return { seen, resume, text: () => textOf(emulator.buffer.active).trimEnd() };
}

test("the user's shell takes keys and a size, and is closed with all that it started", async () => {
  const rig = testRig();
  const { sleep, count } = uniqueSleep();
  const states = [];
  rig.terminals.onChange(() => states.push(rig.terminals.list()[0]?.state));
  const { id, title, sessionId } = await rig.terminals.openShell({ cols: 120, rows: 40 });
  expect([title, sessionId]).toEqual(['bash', undefined]);
  const window = await openWindow(rig, id);
  rig.terminals.resize(id, 99, 33);
  rig.terminals.write(id, `stty size; pwd; setsid ${sleep}\r`);
  await expect.poll(window.text, patiently).toContain(`33 99\n${rig.root}\n`);
  await expect.poll(count, patiently).toBe(1);
  await rig.terminals.close(id);
  await expect.poll(count, patiently).toBe(0);
  expect([states[0], states.at(-1)]).toEqual(['running', undefined]);
  expect(() => rig.terminals.write(id, 'x')).toThrow(Problem);
  await expect(rig.terminals.attach(id, () => {})).rejects.toThrow(Problem);
});

longTest('a window that attaches in mid-stream misses nothing and sees nothing twice', async () => {
  const rig = testRig();
  const { id } = await rig.run('for n in $(seq 200); do echo $n; sleep 0.002; done', { wait_seconds: 0.1 });
  const window = await openWindow(rig, id);
  await expect.poll(window.text, patiently).toBe(Array.from({ length: 200 }, (_, n) => n + 1).join('\n'));
});

longTest('a stalled window holds nothing up, and is redrawn when it resumes', async () => {
  const rig = testRig();
  const { id } = await rig.run('read; seq 500000; echo the end');
  const window = await openWindow(rig, id, { stalled: true });
  expect((await rig.input({ id, text: '\n' })).output).toMatch(/the end\n\[exit 0\]$/);
  window.resume();
  await expect.poll(window.text, patiently).toMatch(/499999\n500000\nthe end$/);
  await expect.poll(window.text, patiently).toContain('\n498000\n');
  expect(window.seen.redraws).toBeGreaterThan(0);
  expect(window.seen.characters).toBeLessThan(500_000);
});

longTest('only recent commands are kept, and they can be shown after their host has gone', async () => {
  const rig = testRig();
  const running = await rig.run('cat');
  for (let n = 1; n <= 35; n++) await rig.run(`echo ${n}`);
  const kept = rig.terminals.list();
  expect([kept.length, kept[0].title, kept[1].title]).toEqual([31, 'cat', 'echo 6']);

  const { host } = await rig.sandbox.prepareCommand({ level: 'project', secrets: false });
  expect(host.idle).toBe(false);
  await rig.input({ id: running.id, stop: true });
  expect(host.idle).toBe(true);
  await host.retire();
  await expect.poll((await openWindow(rig, kept.at(-1).id)).text, patiently).toBe('35');
});

test('a project folder that has gone is named', async () => {
  const rig = testRig();
  fs.rmSync(rig.root, { recursive: true });
  await expect(rig.terminals.openShell({ cols: 80, rows: 24 })).rejects.toThrow(`${rig.root} no longer exists`);
});
