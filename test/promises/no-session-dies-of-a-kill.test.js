import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Ledger } from '../../src/ledger/ledger.ts';
import { commandLine } from '../support/command.js';
import { call, until, wires } from '../support/engine.js';
import { summaryText } from '../support/long-session.js';

/** SIGHTLINE_TEST_KILLS=300 is the long run. */
const kills = Number(process.env.SIGHTLINE_TEST_KILLS ?? 21);
const content = 'A line that is written whole or not at all.\n'.repeat(40);

/** Every call is new, so a line that stands twice in `runs` is a command that ran twice. */
function busyModel() {
  let count = 0;
  return ({ messages }) => {
    if (messages.at(-1).text.endsWith('Still there?')) return { text: 'Yes.' };
    const n = ++count;
    const reply = [
      call('write', { path: `out/${n}.txt`, content }),
      call('glob', { pattern: `out/${n}*` }),
      call('agent', { prompt: `Job ${n}` }),
      call('shell', { command: `echo ${n} >> runs; (exec -a survivor-$PROBE sleep 60 &); echo begun; sleep 0.1` }),
      call('write', { path: `out/${n}.txt`, content }),
      call('read', { path: `out/${n - 1}.txt` }),
    ][n % 6];
    const inChild = messages.some(({ text }) => text.includes('You are a sub-agent'));
    if (inChild && n % 3 === 2) return { text: 'Job done.' };
    return { ...reply, reasoning: 'Next.', text: `Step ${n}. ${'More to say. '.repeat(200)}` };
  };
}

function commandLines() {
  return fs.globSync('/proc/[0-9]*/cmdline').map((file) => {
    try {
      return fs.readFileSync(file, 'utf8');
    } catch {
      return '';
    }
  });
}

test.each(wires)(
  'killed at random points on %s, nothing is lost, half written or run again',
  { timeout: kills * 20_000 },
  async (wire) => {
    const server = { summary: { text: summaryText('Keep busy.') } };
    const { start, run, root, env, server: model } = await commandLine(busyModel(), { wire, server });
    env.PROBE = `${process.pid}-${wire}`;
    const options = ['--json', '--dialect', 'default', '--context-window', '16000'];
    const moments = fc.sample(fc.noBias(fc.record({ lines: fc.integer({ min: 3, max: 45 }), ms: fc.nat(15) })), {
      numRuns: Math.ceil(kills / wires.length),
      seed: fc.readConfigureGlobal().seed + wires.indexOf(wire),
    });

    for (const [round, { lines, ms }] of moments.entries()) {
      const command = start(...options, ...(round > 0 ? ['--resume', 'last'] : []), `Round ${round}`);
      await until(() => command.stdout.split('\n').length > lines || command.code !== undefined);
      setTimeout(() => command.child.kill('SIGKILL'), ms);
      expect(await command.done).toMatchObject({ code: null, stderr: '' });

      const ledger = new Ledger(env.SIGHTLINE_HOME);
      for (const event of command.events()) expect(ledger.events(event.sessionId, event.seq - 1)[0]).toEqual(event);
      ledger.close();
      for (const file of fs.globSync('out/*.txt', { cwd: root }))
        expect(fs.readFileSync(path.join(root, file), 'utf8')).toBe(content);
      await until(() => !commandLines().some((line) => line.startsWith(`survivor-${env.PROBE}`)));
    }

    expect(await run(...options.slice(1), '--resume', 'last', 'Still there?')).toMatchObject({
      code: 0,
      stdout: 'Yes.\n',
    });
    expect(model.refusals).toEqual([]);
    const runs = fs.readFileSync(path.join(root, 'runs'), 'utf8').trim().split('\n');
    expect(runs).toEqual([...new Set(runs)]);
    expect(new Database(path.join(env.SIGHTLINE_HOME, 'ledger.db')).pragma('integrity_check', { simple: true })).toBe(
      'ok',
    );
  },
);
