import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { receiptLines } from '../../../src/cli/print-receipt.ts';
import { answerSeconds, SharedBrowser } from '../../../src/tools/browser/shared-browser.ts';
import { offerBrowser } from '../../support/browser-window.js';
import { call, startSession, until } from '../../support/engine.js';
import { toyServer } from '../../support/language-server.js';

const url = 'http://localhost:4100/';
const settings = { permissions: { allow: ['host(localhost:4100)'] } };
const done = { text: 'Done.' };
const browse = (action, args) => call('browser', { action, ...args });
const results = (session) => session.of('tool.finished');
const offered = (session) =>
  session.of('epoch.started').map(({ tools }) => tools.some(({ name }) => name === 'browser'));
const never = () => new Promise(() => {});

test('the tool is offered only with a window, and a window that comes or goes starts no epoch', async () => {
  const without = await startSession([done, done]);
  await without.turn('One');
  await offerBrowser(without);
  await without.turn('Two');
  expect(offered(without)).toEqual([false]);

  const session = await startSession([done, browse('read'), done]);
  const window = await offerBrowser(session);
  await session.turn('One');
  window.link.close();
  await session.turn('Two');
  expect(offered(session)).toEqual([true]);
  expect(results(session)[0]).toMatchObject({ outcome: 'no window', output: expect.stringContaining('no desktop') });
});

test('the first request stays under 14 KB with every tool', async () => {
  const files = {
    '.agents/skills/tidy/SKILL.md': '---\nname: tidy\ndescription: Tidies.\n---\nTidy up.\n',
    'a.toy': '',
  };
  const session = await startSession([done], {
    wire: 'messages',
    files,
    settings: { webSearch: { service: 'searxng', addresses: { searxng: url } }, languageServers: { toy: toyServer() } },
  });
  const { hash } = (await session.call('permissions.list')).trust;
  await session.call('project.trust', { trusted: true, hash });
  await offerBrowser(session);
  await session.turn('Hello');
  const { body } = session.server.steps[0];
  expect(body.tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['browser', 'web_search', 'skill', 'search', 'remember', 'symbol']),
  );
  expect(JSON.stringify(body).length).toBeLessThan(14 * 1024);
});

test('actions reach the window, and the page comes back fenced, bounded and without secrets', async () => {
  const secret = 'sk_live_4eC39HqLyjWDarjtT1zdp7dc';
  const script = [
    browse('open', { url: 'localhost:4100' }),
    browse('type', { ref: '[ref=e1]', text: 'tea', key: 'Enter', url: '' }),
    browse('click'),
    browse('read', { offset: 30_000 }),
    browse('screenshot'),
    browse('resize', { width: 20 }),
    done,
  ];
  const session = await startSession(script, { settings, files: { '.env': `STRIPE_KEY=${secret}\n` } });
  const rows = Array.from({ length: 2000 }, (_, index) => `- text "row ${index}"`);
  const window = await offerBrowser(session, ({ action }) => ({
    ...(action !== 'screenshot' && { structure: [`- text "${secret} \`\`\`"`, ...rows].join('\n') }),
    errors: action === 'open' ? ['TypeError: x', 'TypeError: x'] : [],
    failed: action === 'open' ? [{ url: `${url}logo.png`, why: 'HTTP 404' }] : [],
  }));
  await session.turn('Look');

  expect(window.acts().slice(0, 2)).toEqual([
    { action: 'open', url },
    { action: 'type', ref: 'e1', text: 'tea', key: 'Enter' },
  ]);
  const [opened, , click, read, shot, resize] = results(session);
  expect(opened.outcome).toBe('2 console errors · 1 failed request');
  for (const part of ['````\nAddress', '- TypeError: x (×2)', `HTTP 404: ${url}logo.png`, 'read with offset'])
    expect(opened.output).toContain(part);
  expect(opened.output.length).toBeLessThan(17_000);
  expect(click.output).toContain('needs `ref`');
  expect(resize.output).toContain('from 200 to 2000');
  expect(read.output).toContain('row 1999');
  expect(shot.outcome).toBe('the page shows a secret');
  expect(shot.images).toBeUndefined();
  expect(JSON.stringify(session.events)).not.toContain(secret);
});

test('a call names its element, and not only its reference', async () => {
  const clicks = ['e1', '[ref=e2]', 'e3', 'e9'].map((ref) => browse('click', { ref }));
  const session = await startSession([browse('open', { url }), ...clicks, done], { settings });
  const structure = [
    '- text "Cancel [ref=e1]"',
    '- button "Delete all" [disabled] [ref=e1]',
    '  - textbox "Say \\"hi\\"" [ref=e2]: "[ref=e3]"',
    '- checkbox [ref=e3]',
  ].join('\n');
  await offerBrowser(session, () => ({ structure }));
  await session.turn('Look');
  expect(
    session
      .of('tool.called')
      .slice(1)
      .map(({ subject }) => subject),
  ).toEqual(['click button "Delete all"', 'click textbox "Say \\"hi\\""', 'click checkbox', 'click e9']);
});

test('the receipt has the last screenshot and what changed after it, also for a model that cannot see', async () => {
  const write = (name) => call('write', { path: name, content: 'a {}\n' });
  const script = [
    browse('open', { url }),
    browse('screenshot'),
    write('a.css'),
    browse('screenshot'),
    write('b.css'),
    done,
  ];
  const session = await startSession(script, { settings, wire: 'glm' });
  await offerBrowser(session);
  await session.turn('Look');
  const shot = results(session)[3];
  expect(shot.output).toContain('you cannot see images');
  const turns = await session.call('audit.read');
  expect(turns[0].screenshot).toEqual({
    callId: shot.callId,
    image: shot.images[0],
    caption: 'localhost:4100',
    changedSince: ['b.css'],
  });
  expect(await session.call('blob.read', shot.images[0])).toMatch(/^iVBOR/);

  const file = path.join(session.home, 'export.jsonl');
  await session.client.call('export.toFile', { session: session.id, format: 'jsonl', file });
  const [exported] = await session.client.call('audit.log', { file });
  expect(exported.screenshot).toMatchObject({ image: shot.images[0], changedSince: ['b.css'] });
  expect(receiptLines(exported)).toContain('  Page      screenshot of localhost:4100; changed since: b.css');
});

test('Stop reaches the window, and a window that closes during a call takes its question with it', async () => {
  const session = await startSession([browse('read'), browse('read'), done]);
  let other;
  const window = await offerBrowser(session, (_, reach) => (other ? reach(other).then(never) : never()));
  await session.send('Look');
  await until(() => window.orders.length > 0);
  await session.call('session.interrupt');
  expect((await session.idle()).outcome).toBe('interrupted');
  expect(window.orders[1]).toEqual({ type: 'stop', id: window.orders[0].id, sessionId: session.id });

  other = 'http://localhost:4200/';
  await session.send('Again');
  await session.approval();
  window.link.close();
  await session.idle();
  expect(results(session).at(-1).outcome).toBe('the window closed');
  expect(session.of('approval.resolved')[0].decision).toEqual({ verdict: 'cancelled' });
});

test('a window that hangs is given up, and no other window can answer for it', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const browser = new SharedBrowser({});
  const orders = [];
  browser.offer({ send: (order) => orders.push(order) });
  const answer = browser.act('s', { action: 'read' }, new AbortController().signal);
  browser.answer({}, orders[0].id, { report: {} });
  vi.advanceTimersByTime(answerSeconds * 1000);
  expect(await answer).toEqual({ fault: { code: 'no-answer' } });
  expect(orders.map(({ type }) => type)).toEqual(['act', 'stop']);
});

test('a sub-agent has a page of its own, which closes when it has finished', async () => {
  const delegate = call('agent', { prompt: 'Look at the cart' });
  const script = [browse('open', { url }), delegate, browse('open', { url: `${url}cart` }), done, browse('read'), done];
  const session = await startSession(script, { settings });
  const { orders } = await offerBrowser(session);
  await session.turn('Look');
  const child = session.of('agent.started')[0].childId;
  expect(orders.map(({ type, sessionId }) => [type, sessionId])).toEqual([
    ['act', session.id],
    ['act', child],
    ['close', child],
    ['act', session.id],
  ]);
  expect(results(session).at(-1).output).toContain(`Address: ${url}\n`);
});

test('plan mode looks and does not touch, and rules name actions', async () => {
  const script = [browse('open', { url }), browse('click', { ref: 'e1' }), browse('screenshot'), browse('back'), done];
  const permissions = { ...settings.permissions, deny: ['browser(screenshot)'], ask: ['browser(back)'] };
  const session = await startSession(script, { mode: 'plan', settings: { permissions } });
  const window = await offerBrowser(session);
  await session.send('Look');
  expect(await session.decide({ verdict: 'allow' })).toMatchObject({ kind: 'tool', subject: 'browser back' });
  await session.idle();
  expect(results(session).map(({ status }) => status)).toEqual(['ok', 'denied', 'denied', 'ok']);
  expect(window.acts().map(({ action }) => action)).toEqual(['open', 'back']);
});

test('the same click goes on unasked while it changes the page', async () => {
  const click = browse('click', { ref: 'e1' });
  const session = await startSession([click, click, click, done]);
  let count = 0;
  await offerBrowser(session, () => ({ structure: `- text "${++count}"` }));
  await session.turn('Count');
  expect(count).toBe(3);
});
