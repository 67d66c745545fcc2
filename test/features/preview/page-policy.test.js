// The stand-in window only asks for verdicts, so no address here is ever connected to.
import dns from 'node:dns/promises';
import { once } from 'node:events';
import net from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DeviceStore } from '../../../src/features/devices/device-store.ts';
import { keepServerRecord } from '../../../src/features/devices/server-records.ts';
import { BrowserRedirect } from '../../../src/platform/browser-redirect.ts';
import { defaultWebPort } from '../../../src/protocol/devices.ts';
import { offerBrowser } from '../../support/browser-window.js';
import { call, startSession } from '../../support/engine.js';
import { scratchRepository } from '../../support/scratch.js';

const done = { text: 'Done.' };
const read = call('browser', { action: 'read' });
const open = (url) => call('browser', { action: 'open', url });
const results = (session) => session.of('tool.finished');
const allowed = async (session, url) => (await session.call('preview.judge', { url })).allowed;

/** Names lead to a public address, but for those that begin with `inside`. */
function lookUpNames() {
  const lookup = vi
    .spyOn(dns, 'lookup')
    .mockImplementation(async (name) => [
      { address: name.startsWith('inside') ? '10.0.0.5' : '93.184.216.34', family: 4 },
    ]);
  onTestFinished(() => lookup.mockRestore());
  return () => [...new Set(lookup.mock.calls.map(([name]) => name))];
}

const serving = (port) => `node -e "require('net').createServer().listen(${port}, '127.0.0.1')"`;

test.runIf(process.platform === 'linux')(
  'own servers are those that listen now, in a sandbox under another number or in the user’s shell',
  async () => {
    const stranger = net.createServer().listen(0, '127.0.0.1');
    await once(stranger, 'listening');
    onTestFinished(() => stranger.close());
    const taken = stranger.address().port;
    // A sandbox's port of this number is always forwarded under another.
    const serve = call('shell', { command: serving(defaultWebPort), wait_seconds: 0 });
    const session = await startSession([serve, done, open(`http://localhost:${defaultWebPort}/cart`), done], {
      root: scratchRepository({ 'a.txt': '' }),
    });
    const window = await offerBrowser(session);
    await session.turn('Serve');
    const shell = await session.call('terminal.open', { cols: 80, rows: 24 });
    await session.call('terminal.write', { terminalId: shell.id, data: `${serving(0)}\r` });
    const servers = await vi.waitUntil(
      async () => {
        const found = await session.call('preview.servers');
        return found.length === 2 && found;
      },
      { timeout: 30_000, interval: 50 },
    );

    expect(servers.map(({ sessionId }) => sessionId)).toEqual([session.id, undefined]);
    await session.turn('Look');
    expect(servers[0].port).not.toBe(defaultWebPort);
    expect(window.acts()).toEqual([{ action: 'open', url: `${servers[0].url}cart` }]);
    expect(results(session).at(-1).output).toContain(`reaches it at ${servers[0].url}cart`);
    expect(results(session).at(-1).output).not.toContain('not your folder');

    const { id: apart } = await session.client.call('worktree.start', { config: session.config, title: 'Apart' });
    session.server.add(open(servers[0].url), done);
    await session.client.call('session.send', { sessionId: apart, text: 'Look', delivery: 'queue' });
    await vi.waitUntil(() => session.server.steps.length === 6, { timeout: 30_000 });
    expect(session.server.steps[5].messages.at(-1).text).toContain(
      `started in ${session.root}, which is not your folder`,
    );

    for (const { port, terminalId } of servers) {
      expect(await allowed(session, `ws://localhost:${port}/hmr`)).toBe(true);
      expect(await allowed(session, `http://127.0.0.2:${port}/`)).toBe(false);
      await session.call('terminal.stop', { terminalId });
      expect(await allowed(session, `http://localhost:${port}/`)).toBe(false);
    }
    expect(await allowed(session, `http://localhost:${taken}/`)).toBe(false);

    const stopped = new URL(servers[0].url).origin;
    session.server.add(open(stopped), done);
    await session.turn('Look again');
    expect(results(session).at(-1).output).toContain('server on this port has stopped');
    expect(session.of('approval.requested')).toEqual([]);
    await session.call('preview.allow', { origin: stopped });
    expect(await allowed(session, stopped)).toBe(true);
  },
);

test('during a call each host is one question, whose answer holds for the page', async () => {
  const lookedUp = lookUpNames();
  const session = await startSession([read, read, done], { settings: { permissions: { deny: ['host(ads.test)'] } } });
  const verdicts = [];
  const wanted = [
    'https://cdn.test/a.js?key=1',
    'wss://cdn.test/b',
    'https://spy.test/1',
    'https://spy.test/2',
    'https://ads.test/',
  ];
  await offerBrowser(session, async (_, reach) => {
    verdicts.push((await Promise.all(wanted.map(reach))).map((verdict) => verdict.allowed));
  });
  await session.send('Look');
  expect(await session.decide({ verdict: 'allow' })).toMatchObject({
    subject: 'https://cdn.test',
    rules: ['host(cdn.test)'],
  });
  await session.decide({ verdict: 'reject', reason: 'It tracks people.' });
  await session.idle();

  expect(session.of('approval.requested')).toHaveLength(2);
  expect(verdicts).toEqual(Array(2).fill([true, true, false, false, false]));
  expect(lookedUp()).toEqual(['cdn.test']);
  expect(results(session)[0].output).toContain(
    'https://spy.test: The user rejected it. Their reason: It tracks people.',
  );
  expect(results(session)[0].output).toContain('https://ads.test: It is denied by host(ads.test).');
  expect(session.of('notice').map(({ text }) => text)).toEqual([expect.stringContaining('blocked https://ads.test')]);
  const turns = await session.call('audit.read');
  expect(turns[0].refusals.map(({ kind }) => kind)).toEqual(['rejected', 'blocked']);
  await expect(session.call('preview.allow', { origin: 'https://ads.test' })).rejects.toThrow('not waiting');

  await session.call('permissions.add', { effect: 'deny', rule: 'host(cdn.test)' });
  expect(await allowed(session, 'https://cdn.test/')).toBe(false);
});

test('outside a call a request is refused and listed, and the user allows it for that page alone', async () => {
  lookUpNames();
  const session = await startSession([]);
  const origin = 'https://inside.test';
  expect(await session.call('preview.blocked')).toEqual([]);
  expect(await allowed(session, `${origin}/a`)).toBe(false);
  expect(session.pushes).toContainEqual({ channel: 'stale', topic: 'preview' });
  await session.call('preview.allow', { origin });

  expect(await allowed(session, origin)).toBe(false);
  expect(await session.call('preview.blocked')).toEqual([
    { origin, why: expect.stringContaining('private'), canAllow: true },
  ]);
  await session.call('preview.allow', { origin });
  expect(await session.call('preview.judge', { url: origin })).toEqual({ allowed: true, addresses: ['10.0.0.5'] });
  expect(await session.call('preview.blocked')).toEqual([]);
  expect((await session.client.call('preview.judge', { url: origin })).allowed).toBe(false);
  expect(session.of('approval.requested')).toEqual([]);
});

test('an address that is rejected never reaches the window, and the model may ask again', async () => {
  const session = await startSession([open('http://localhost:4200/a'), open('http://localhost:4200/b'), done]);
  const window = await offerBrowser(session);
  await session.send('Look');
  await session.decide({ verdict: 'reject', reason: 'Not yet.' });
  await session.decide({ verdict: 'allow' });
  await session.idle();
  expect(results(session).map(({ status }) => status)).toEqual(['rejected', 'ok']);
  expect(window.acts()).toEqual([{ action: 'open', url: 'http://localhost:4200/b' }]);
});

test('local files, the browser’s pages and Sightline’s own servers stay closed in full mode', async () => {
  const session = await startSession([open('file:///notes.txt'), open('http://localhost:7447/'), read, done], {
    mode: 'full',
  });
  const window = await offerBrowser(session, () => ({ url: 'file:///notes.txt', structure: 'private words' }));
  await session.turn('Look');
  expect(results(session).map(({ outcome }) => outcome)).toEqual(['not a web address', 'not opened', 'not a web page']);
  expect(window.acts()).toEqual([{ action: 'read' }]);

  const redirect = new BrowserRedirect(new AbortController().signal);
  const record = keepServerRecord(new DeviceStore(session.home), 'http://localhost:4300');
  onTestFinished(() => [redirect.close(), record.remove()]);
  const own = [`http://127.0.0.1:${await redirect.listen()}/`, 'ws://127.0.0.1:4300/'];
  for (const url of [
    ...own,
    'file:///notes.txt',
    'chrome://gpu',
    'devtools://devtools',
    'view-source:http://localhost:4200/',
    '',
  ])
    expect(await allowed(session, url), url).toBe(false);
  expect((await session.call('preview.blocked')).some(({ canAllow }) => canAllow)).toBe(false);
  expect(await allowed(session, 'http://localhost:4200/')).toBe(true);
});
