import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Engine } from '../../../src/engine/engine.ts';
import { engineCommands } from '../../../src/protocol/commands/index.ts';
import { needOf } from '../../../src/protocol/device-grants.ts';
import { grantSchema } from '../../../src/protocol/devices.ts';
import { call, startSession, until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { scratchFolder } from '../../support/scratch.js';
import { open, pairedSession, serve } from './rig.js';

const write = call('write', { path: 'new.txt', content: 'hello\n' });
const lacks = (answer, grants) => expect(answer).rejects.toThrow(new RegExp(`lacks the grants? ${grants}\\.`));

test('with no grant a device starts a turn, rejects an edit across a cut, and is named by the server', async () => {
  const { session, device } = await pairedSession([write, { text: 'Understood.' }]);
  const link = open(device, { root: session.root, name: 'The window' }, { redials: () => true });
  const sessionId = session.id;
  await link.call('session.subscribe', { sessionId });
  await link.call('session.send', { sessionId, text: 'Write it', delivery: 'queue' });
  link.cut();
  const { approvalId } = await session.approval();
  const decision = { verdict: 'reject', reason: 'Not that file' };
  await link.call('approval.resolve', { sessionId, approvalId, decision });
  const { seq } = await session.idle();
  const heard = () => link.pushes.flatMap(({ events = [] }) => events).filter((event) => event.seq <= seq);
  await until(() => heard().at(-1)?.seq === seq);
  expect(heard()).toEqual(
    JSON.parse(JSON.stringify(session.events.filter((event) => event.seq >= heard()[0].seq && event.seq <= seq))),
  );
  expect(session.lastSent().join()).toContain('Not that file');
  expect(fs.existsSync(session.file('new.txt'))).toBe(false);
  expect(session.of('approval.resolved')).toMatchObject([{ by: 'Phone' }]);
});

test('every command that needs a grant is refused without it, and host commands with all of them', async () => {
  const { ask, grant } = await pairedSession();
  const names = Object.keys(engineCommands);
  const codesOf = async (some) => new Set(await Promise.all(some.map((name) => ask(name).catch(({ code }) => code))));
  const granted = names.filter((name) => needOf(name) !== 'never' && needOf(name).length > 0);
  expect(granted).toEqual(expect.arrayContaining(['terminal.open', 'session.check', 'import.run', 'mcp.add']));
  expect(await codesOf(granted)).toEqual(new Set(['device.grant']));
  for (const one of grantSchema.options) await grant(one);
  const never = names.filter((name) => engineCommands[name].hostOnly || /^(devices|view)\./.test(name));
  expect(await codesOf([...never, 'constructor'])).toEqual(new Set(['device.never']));
  await expect(ask('settings.write', { path: ['web', 'port'], value: 1 })).rejects.toThrow('No paired device');
});

test('a device cannot loosen a session, send a key elsewhere, or lift a pin', async () => {
  const files = { '.claude/commands/show.md': 'See !`echo $ARGUMENTS`' };
  const { session, ask, grant } = await pairedSession([write, { text: 'Done.' }], { files });
  const { config } = session;
  const elsewhere = `${config.model.baseUrl}/other`;
  await ask('session.configure', { config: { ...config, mode: 'plan' } });
  await ask('session.configure', { config });
  await lacks(ask('session.configure', { config: { ...config, mode: 'auto' } }), '“Settings”');
  await lacks(ask('session.create', { config: { mode: 'full' } }), '“Settings” and “Shell”');
  await lacks(
    ask('session.configure', { config: { ...config, model: { ...config.model, baseUrl: elsewhere } } }),
    '“Keys”',
  );
  await lacks(
    ask('session.configure', { config: { ...config, model: { ...config.model, name: 'openai/x' } } }),
    '“Keys”',
  );
  await lacks(ask('session.create', { config: { mode: 'ask', model: { name: 'local//some/file.gguf' } } }), '“Shell”');
  await lacks(ask('provider.test', { provider: 'compatible', baseUrl: elsewhere }), '“Keys”');
  const send = (text) => ask('session.send', { text, delivery: 'queue' });
  // The project is not trusted, but a turn with `--trust` would run the command.
  await lacks(send(' /Show hi'), '“Shell”');
  await session.call('project.trust', { trusted: true });
  await lacks(send('/prompts:show hi'), '“Shell”');
  const outside = path.join(scratchFolder(), 'notes.txt');
  fs.writeFileSync(outside, 'Of another project');
  fs.symlinkSync(outside, session.file('link.txt'));
  for (const name of [outside, path.relative(session.root, outside), 'link.txt:1'])
    await lacks(send(`See @${name}.`), '“Shell”');
  await expect(ask('file.read', { path: '../x' })).rejects.toThrow('outside the project');

  await ask('pin.add', { text: 'Leave a alone' });
  await ask('pin.enforce', { text: 'Leave a alone', rules: ['edit(a)'] });
  await lacks(ask('pin.enforce', { text: 'Leave a alone', rules: [] }), '“Settings”');
  await lacks(ask('pin.remove', { text: ' Leave a alone ' }), '“Settings”');
  const { id } = await ask('memory.add', { text: 'Leave b alone', scope: 'project' });
  await lacks(ask('memory.edit', { id, scope: 'user' }), '“Settings”');
  await ask('memory.enforce', { id, enforced: true, rules: ['edit(b)'] });
  await lacks(ask('memory.drop', { id }), '“Settings”');
  const everywhere = await session.call('memory.add', { text: 'Be brief', scope: 'user' });
  await session.call('memory.drop', { id: everywhere.id });
  await lacks(ask('memory.restore', { id: everywhere.id }), '“Settings”');

  await send(`Write it like @.claude/commands/show.md, @/components/none or @${'long'.repeat(100)}\0`);
  const { approvalId } = await session.approval();
  const allow = (more) => ask('approval.resolve', { approvalId, decision: { verdict: 'allow', ...more } });
  const always = { remember: { scope: 'session', rules: ['edit(new.txt)'] } };
  await lacks(allow(always), '“Settings”');
  await grant('settings');
  await lacks(allow({ mode: 'full' }), '“Shell”');
  await allow(always);
  await session.idle();
  expect(fs.existsSync(session.file('new.txt'))).toBe(true);
});

test('a device reaches a turn of another engine, but only with what it may do', async () => {
  const session = await startSession([write, { text: 'Done.' }], { mode: 'ask' });
  const engine = new Engine(session.home);
  onTestFinished(() => engine.close());
  engine.connect({ root: session.root });
  const web = await serve({ engine, root: session.root });
  const link = open(await web.pair(), { root: session.root });
  await session.send('Write it');
  const { approvalId } = await session.approval();
  const answer = (decision) => link.call('approval.resolve', { sessionId: session.id, approvalId, decision });
  await lacks(answer({ verdict: 'allow', remember: { scope: 'project', rules: ['edit'] } }), '“Settings”');
  await answer({ verdict: 'allow' });
  await session.idle();
  expect(session.of('approval.resolved')).toMatchObject([{ by: 'Phone', decision: { verdict: 'allow' } }]);
});

test('a new session may be as loose as the user’s own setting', async () => {
  const { link } = await pairedSession([], { settings: { mode: 'auto' } });
  expect((await link.call('session.create', { config: { mode: 'auto' } })).id).toBeDefined();
  await lacks(link.call('session.create', { config: { mode: 'full' } }), '“Settings” and “Shell”');
});

test('settings that hold secrets or run programs need their own grants, which count at once', async () => {
  const providers = { compatible: { baseUrl: 'http://127.0.0.1:1/secret', headers: { 'X-Key': 'secret' } } };
  const mcpServers = { docs: { command: 'true', args: ['secret'], disabled: true } };
  const { link, ask, grant } = await pairedSession([], { settings: { theme: 'dark', providers, mcpServers } });
  const read = () => Promise.all(['settings.read', 'providers.list', 'mcp.list'].map((name) => ask(name)));
  const set = (path, value) => ask('settings.write', { path, value });
  await lacks(set(['theme'], 'light'), '“Settings”');
  await grant('settings');
  await until(() => link.pushes.some(({ topic }) => topic === 'devices'));
  await set(['theme'], 'light');
  expect((await read())[0].settings).toEqual({ theme: 'light' });
  expect(JSON.stringify(await read())).not.toContain('secret');
  await lacks(set(['providers', 'openai', 'baseUrl'], 'http://127.0.0.1:1'), '“Keys”');
  await grant('keys');
  expect((await read())[0].settings.providers).toEqual(providers);
  await lacks(set(['providers', 'openai'], { keyCommand: 'true' }), '“Shell”');
  await lacks(set(['editor'], 'true'), '“Shell”');
  const endpoint = { baseUrl: 'http://127.0.0.1:1', model: 'toy' };
  await lacks(set(['embeddings'], endpoint), '“Shell”');
  await lacks(ask('embeddings.useEndpoint', endpoint), '“Shell”');
  await lacks(set(['mode'], 'full'), '“Shell”');
  await lacks(set(['titleModel'], 'local//some/file.gguf'), '“Shell”');
  await grant('settings', false);
  await lacks(set(['theme'], 'dark'), '“Settings”');
});

test('a device reaches only the served projects, and gives no launch options', async () => {
  const { session, device, link } = await pairedSession();
  const root = scratchFolder();
  const other = await session.engine.connect({ root }).call('session.create', { config: { mode: 'ask' } });
  await expect(open(device, { root }).call('project.config', {})).rejects.toThrow('not open on your computer');
  const trusting = open(device, { root: session.root, options: { trust: true } });
  await expect(trusting.call('project.config', {})).rejects.toThrow('launch options');
  for (const name of ['projects.recent', 'projects.open'])
    expect((await link.call(name, {})).map((project) => project.root)).toEqual([session.root]);
  for (const from of [link, open(device, {})])
    await expect(from.call('search.session', { sessionId: other.id, query: 'a' })).rejects.toThrow();
  await lacks(link.call('insights.read', { scope: 'everything' }), '“Settings”');
});

longTest('a search finds nothing of a project that is not served', async () => {
  const { session, link } = await pairedSession([{ text: 'Done.' }]);
  await session.turn('Needle here');
  const window = session.engine.connect({ root: scratchFolder() });
  const { id } = await window.call('session.create', { config: { mode: 'ask' } });
  await window.call('session.rename', { sessionId: id, title: 'Needle there' });
  const found = async (from) => (await from.call('search.everything', { query: 'needle' })).sessions;
  await until(async () => (await found(window)).length === 2);
  expect((await found(link)).map(({ project }) => project)).toEqual([session.root]);
});

longTest('the user’s terminals are seen only while the device has the grant', async () => {
  const { session, link, ask, grant } = await pairedSession();
  const { id: terminalId } = await session.call('terminal.open', { cols: 80, rows: 24 });
  expect(await ask('terminals.list')).toEqual([]);
  await lacks(ask('terminal.stop', { terminalId }), '“Shell”');
  expect(JSON.stringify(link.pushes)).not.toContain(terminalId);
  const listed = () => link.pushes.findLast(({ channel }) => channel === 'terminals').terminals;
  const shown = (pushes) => pushes.map(({ data }) => data).join('');

  await grant('shell');
  await until(() => listed().length === 1);
  await ask('terminal.attach', { terminalId });
  await ask('terminal.write', { terminalId, data: 'echo one$((1+1))\n' });
  await until(() => shown(link.pushes).includes('one2'));

  await grant('shell', false);
  await until(() => listed().length === 0);
  await session.call('terminal.attach', { terminalId });
  await session.call('terminal.write', { terminalId, data: 'echo two$((1+1))\n' });
  await until(() => shown(session.pushes).includes('two2'));
  await ask('session.mode');
  expect(shown(link.pushes)).not.toContain('two');
});
