import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Connection } from '../../src/language-servers/connection.ts';
import { until } from '../support/engine.js';
import { toyServer } from '../support/language-server.js';
import { brief, openServers, placesOf } from '../support/language-servers.js';
import { longTest } from '../support/length.js';
import { writeFiles } from '../support/scratch.js';

const files = { 'a.toy': 'def one\ndef two', 'b.toy': 'use old\nuse one\nwarn', 'c.toy': 'use two' };
const open = (options, toy = toyServer()) => openServers(files, { toy }, options);
const nothing = { added: [], gone: [] };
const asker = { deny: [] };

async function expectOnlyOwnErrors({ root, edit }) {
  // The second edit is on disk before the server has started for the first.
  const both = [edit({ 'a.toy': ['def one', 'def uno'] }), edit({ 'b.toy': ['use one', 'warn\nuse uno'] })];
  expect((await Promise.all(both)).map(brief)).toEqual([
    { added: ['b.toy:2'], gone: [] },
    { added: [], gone: ['b.toy:2'] },
  ]);
  writeFiles(root, { 'a.toy': 'def uno' });
  expect(brief(await edit({ 'c.toy': 'use two\nuse three' }))).toEqual({ added: ['c.toy:2'], gone: [] });
  expect(brief(await edit({ 'b.toy': null, 'd.toy': 'use old\nwarn\nuse uno\nwarn' }))).toEqual(nothing);
}

longTest('each edit answers for its own errors, and not for those of the past, the user or a rename', () =>
  expectOnlyOwnErrors(open()),
);

longTest('the same holds for a server that pushes its errors', () =>
  expectOnlyOwnErrors(open({}, toyServer('--push'))),
);

test('nothing starts without trust, without a sandbox, when switched off or when missing', async () => {
  const outcome = async ({ edit, servers, stateOf }) => {
    const { checked, troubles } = await edit({ 'a.toy': 'def uno' });
    return [checked.length, troubles[0]?.kind, (await stateOf('toy')).state, await servers.available()];
  };
  const bare = open();
  bare.sandbox.status = async () => ({ available: false, problem: 'There is no bubblewrap.' });
  vi.spyOn(bare.sandbox, 'isKnownAbsent', 'get').mockReturnValue(true);
  expect(await outcome(bare)).toEqual([0, 'unsandboxed', 'unsandboxed', false]);
  expect(await outcome(open({ trusted: () => false }))).toEqual([0, 'untrusted', 'untrusted', false]);
  expect(await outcome(open({}, false))).toEqual([0, undefined, 'off', false]);
  expect(await outcome(open({}, { ...toyServer(), command: 'no-such' }))).toEqual([0, 'missing', 'missing', false]);
});

test('the first request does not wait for the sandbox to start', async () => {
  const { servers, sandbox } = open();
  sandbox.status = () => new Promise(() => {});
  expect(await servers.available()).toBe(true);
});

longTest('what the user saves between the baseline and the verdict is not blamed on the edit', async () => {
  const { root, edit } = open();
  const { show } = Connection.prototype;
  const spy = vi.spyOn(Connection.prototype, 'show').mockImplementation(function (file, text, ...rest) {
    if (text.includes('three')) writeFiles(root, { 'a.toy': 'def one' });
    show.call(this, file, text, ...rest);
  });
  onTestFinished(() => spy.mockRestore());
  expect(brief(await edit({ 'c.toy': 'use two\nuse three' }))).toEqual({ added: ['c.toy:2'], gone: [] });
});

longTest('denied and secret files are neither seen nor named, even when they appear later', async () => {
  const { root, servers, edit } = open();
  const deny = ['read(private*)'];
  await edit({ 'a.toy': 'def one\ndef two\ndef three' }, deny);
  const secret = 'hunter2-Zq81mK07xw';
  writeFiles(root, { 'private.toy': 'def hidden\nuse one', '.env': `API_TOKEN=${secret}\n` });
  const { added, checked } = await edit({ 'a.toy': `def two\nuse hidden\nuse ${secret}` }, deny);
  expect(placesOf(added)).toEqual(['a.toy:2', 'a.toy:3', 'b.toy:2']);
  expect(JSON.stringify([added, checked])).not.toMatch(/private|hunter2/);
  const at = { path: 'b.toy', line: 2, column: 5 };
  expect(placesOf((await servers.find('references', at, { deny })).places)).toEqual(['b.toy:2']);
  // A session without that rule has a server of its own.
  expect(placesOf((await servers.find('references', at, asker)).places)).toContain('private.toy:2');
});

longTest('a server can change nothing in the project, and reach no key or port', async () => {
  let connections = 0;
  const listener = net.createServer(() => connections++).listen(0, '127.0.0.1');
  onTestFinished(() => listener.close());
  await once(listener, 'listening');
  const tries = ['touch litter', 'echo x >> b.toy', 'grep -q . .env', 'test -n "$GH_TOKEN"', 'touch /tmp/own'];
  tries.push(`echo > /dev/tcp/127.0.0.1/${listener.address().port}`);
  const script = `echo ${tries.map((one) => `$( (${one}) 2>/dev/null && echo yes || echo no)`).join(' ')} >&2; exit 9`;
  const toy = { command: 'bash', args: ['-c', script], extensions: ['.toy'] };
  const { root, edit } = openServers({ ...files, '.env': 'A=1' }, { toy }, { env: { GH_TOKEN: 'dummy' } });
  const { troubles } = await edit({ 'a.toy': 'def uno' });
  expect(troubles[0].text).toContain('ended with exit code 9 and said: no no no no yes no.');
  expect([fs.existsSync(path.join(root, 'litter')), connections]).toEqual([false, 0]);
});

longTest('a crashed server starts again, but only so often', async () => {
  const { servers, edit, stateOf } = open();
  const crash = async () => {
    expect(brief(await edit({ 'c.toy': [/$/, '\ncrash'] }))).toMatchObject({ troubles: [{ kind: 'crashed' }] });
  };
  await crash();
  expect(brief(await edit({ 'a.toy': 'def two', 'c.toy': 'use two' })).troubles).toHaveLength(1);
  expect(brief(await edit({ 'a.toy': 'def one\ndef two' })).gone).toEqual(['b.toy:2']);
  await crash();
  expect(await stateOf('toy')).toMatchObject({ state: 'failed', problem: expect.stringContaining('exit code 3') });
  await edit({ 'c.toy': 'use two' });
  expect((await edit({ 'a.toy': 'def two' })).checked).toEqual([]);
  await servers.stop();
  expect(brief(await edit({ 'a.toy': 'def one' }))).toEqual({ added: ['c.toy:1'], gone: ['b.toy:2'] });
});

longTest('a server that never answers is called slow', async () => {
  const { edit } = open({ patienceMs: () => 200 }, { command: 'sleep', args: ['600'], extensions: ['.toy'] });
  expect(await edit({ 'a.toy': 'def uno' })).toMatchObject({ checked: [], troubles: [{ kind: 'slow' }] });
});

longTest('a server that is late once goes on loading, and starts anew the second time', async () => {
  let patienceMs = 60_000;
  const { edit, stateOf } = open({ patienceMs: () => patienceMs });
  await edit({ 'c.toy': 'use two\nwarn' });
  patienceMs = 200;
  expect((await edit({ 'c.toy': 'hang' })).troubles).toMatchObject([{ kind: 'slow' }]);
  expect(await stateOf('toy')).toMatchObject({ state: 'running' });
  expect((await edit({ 'c.toy': 'use two' })).troubles).toMatchObject([{ kind: 'slow' }]);
  expect(await stateOf('toy')).toMatchObject({ state: 'idle' });
  patienceMs = 60_000;
  expect(brief(await edit({ 'a.toy': 'def one' }))).toEqual({ added: ['c.toy:1'], gone: [] });
});

longTest('an idle server stops, and the next edit starts it again', async () => {
  const { edit, stateOf } = open({ idleMs: 50 });
  await edit({ 'a.toy': 'def one' });
  await until(async () => (await stateOf('toy')).state === 'idle');
  expect(brief(await edit({ 'a.toy': 'def two' }))).toEqual({ added: ['b.toy:2'], gone: ['c.toy:1'] });
});
