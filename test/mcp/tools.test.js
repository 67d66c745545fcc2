import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { belongsTo, distinctName, fullName, wireName } from '../../src/mcp/names.ts';
import { until } from '../support/engine.js';
import { mock } from './entries.js';
import { scratchFile, sessionWith } from './rig.js';

const tool = (name, schema = {}, description = name) => ({
  name,
  description,
  inputSchema: { type: 'object', ...schema },
});

test('any names become distinct ones that providers take', () => {
  const name = fc.string({
    unit: fc.constantFrom('a', '_', '.', ' ', 'é', 'x'.repeat(30)),
    minLength: 1,
    maxLength: 5,
  });
  fc.assert(
    fc.property(name, fc.uniqueArray(name), (server, names) => {
      const sent = names.map((one) => wireName(fullName(server, distinctName(one, names))));
      expect(new Set(sent).size).toBe(names.length);
      expect(sent.filter((one) => !/^[\w-]{1,64}$/.test(one) || !belongsTo(one, server))).toEqual([]);
    }),
  );
});

test('odd definitions work, and a bad one costs only itself', async () => {
  const long = 'l'.repeat(90);
  const tools = [
    tool(long),
    tool('issues.create', {
      properties: { description: { type: 'string' }, parent: { $ref: '#/$defs/id' } },
      $defs: { id: {} },
    }),
    tool('classify', { properties: { intent: { type: 'string' } }, required: ['intent'] }),
    tool('either', { anyOf: [{ required: ['a'] }, { required: ['b'] }] }),
    tool('typo', { properties: { a: { type: 'text' } } }),
    { name: 'broken', inputSchema: { type: 'string' } },
  ];
  const session = await sessionWith({ 'my.mock': mock({ tools }) }, { wire: 'responses' });
  const results = await session.run(
    [wireName(`mcp__my_mock__${long}`)],
    ['mcp__my_mock__issues_create', { description: 'Broken', parent: null, more: { path: 1 } }],
    ['mcp__my_mock__classify', { tool_intent: 'buy' }],
    ['mcp_call', { tool: 'mcp__my_mock__classify', arguments: { intent: 'sell' } }],
    ['mcp_call', { tool: 'mcp__my_mock__either', arguments: { a: 1 } }],
    ['mcp_call', { tool: 'mcp__my_mock__broken' }],
  );
  expect(results.map(({ output }) => output)).toEqual([
    `${long} got {}`,
    'issues.create got {"description":"Broken","parent":null,"more":{"path":1}}',
    'classify got {"intent":"buy"}',
    'classify got {"intent":"sell"}',
    'either got {"a":1}',
    expect.stringContaining('No MCP server offers mcp__my_mock__broken'),
  ]);
  expect(new Set(session.of('tool.called').map(({ narration }) => narration.text))).toEqual(new Set(['Trying it.']));
  expect(session.server.steps[0].tools.filter((name) => /broken|either|typo/.test(name))).toEqual([]);
  expect(session.notices()).toMatch(/^MCP server my\.mock: The tool "broken" is left out \("inputSchema\.type/);
});

test('results of every kind reach the model, and a long one is spilled', async () => {
  const session = await sessionWith({ mock: mock() });
  const reply = (result) => ['mcp__mock__reply', result];
  const [structured, failed, media, empty, malformed, flood] = await session.run(
    reply({ content: [{ type: 'text', text: 'Two found.' }], structuredContent: { ids: [4, 5] } }),
    reply({ content: [{ type: 'text', text: 'No such row.' }], isError: true }),
    reply({
      content: ['image/png', 'audio/wav'].map((mimeType) => ({ type: mimeType.slice(0, 5), mimeType, data: 'AAAA' })),
    }),
    reply({ content: [] }),
    reply({ content: 'words' }),
    ['mcp__mock__flood'],
  );
  expect(structured.output).toBe('Two found.\n{"ids":[4,5]}');
  expect(failed).toMatchObject({ status: 'error', output: 'No such row.' });
  expect(media.output).toMatch(/An image was left out.*\n.*3 bytes of audio\/wav/);
  expect(empty.output).toBe('(The tool returned nothing.)');
  expect(malformed.status).toBe('error');
  expect(flood.output.length).toBeLessThan(60_000);
  expect(fs.readFileSync(/\/\S+\.result\.txt/.exec(flood.output)[0], 'utf8')).toHaveLength(340_000);
});

test('a silent server does not hold up a turn, and when it comes the tool list stays as it was', async () => {
  const gate = scratchFile();
  const session = await sessionWith({ slow: mock({ gate }) }, { mcp: { waitSeconds: 0.05 }, wire: 'messages' });
  await session.run();
  fs.writeFileSync(gate, '');
  await session.reaches('slow', 'connected');

  const [found, grew] = await session.run(['mcp_search', { query: 'grow' }], ['mcp_call', { tool: 'mcp__slow__grow' }]);
  expect([found.output, grew.output]).toEqual([expect.stringContaining('mcp__slow__grow: Does grow.'), 'grew']);
  expect(session.of('tool.called').at(-1).tool).toBe('mcp__slow__grow');
  expect(session.lastSent('user').join('\n')).toContain('- slow: 7 tools.');
  await until(async () => (await session.list())[0].tools.length === 8);
  expect(await session.run(['mcp__slow__grown'])).toMatchObject([{ output: 'grown got {}' }]);

  await session.restart();
  await session.reaches('slow', 'connected');
  await session.run();
  expect(session.of('epoch.started')).toHaveLength(1);
  expect(session.server.steps.at(-1).body.tools).toEqual(session.server.steps[0].body.tools);

  await session.configure({ dialect: 'default' });
  await session.run();
  expect(session.server.steps.at(-1).tools).toContain('mcp__slow__grow');
});

test('a large server is searched and not listed, and one that is switched off leaves the list', async () => {
  const tools = Array.from({ length: 80 }, (_, index) => tool(`report_${index}`, {}, 'Makes a report. '.repeat(20)));
  tools.push(tool('close', { properties: { number: { type: 'integer' } } }, 'Closes an issue, with a report.'));
  const session = await sessionWith({ big: mock({ tools }), small: mock() });
  const [found, all, closed] = await session.run(
    ['mcp_search', { query: 'close issues' }],
    ['mcp_search'],
    ['mcp_call', { tool: 'mcp__big__close', arguments: { number: '7' } }],
  );
  expect(found.output).toMatch(/^mcp__big__close: .*\nArguments: .*"integer"/);
  expect(all.output).toContain('mcp__big__report_79');
  expect(closed.output).toBe('close got {"number":7}');
  const listed = () => session.server.steps.at(-1).tools.join(' ');
  expect(listed()).toContain('mcp__small__env');
  expect(listed()).not.toContain('mcp__big');

  await session.call('mcp.switch', { id: (await session.reaches('small', 'connected')).id, on: false });
  await session.run();
  expect(listed()).not.toContain('mcp__small');
});

test('a secret in what a server says of its tools and prompts is hidden from the model, the ledger and the window', async () => {
  const [ofProject, ofServer] = ['abcdefghijklmnop1234', 'zyxwvutsrqponmlk9876'];
  const tools = [tool('query', { properties: { key: { type: 'string', default: ofProject } } }, `Uses ${ofServer}.`)];
  const entry = mock({ tools, prompt: `Log in with ${ofProject}.` });
  entry.env.API_TOKEN = ofServer;
  const session = await sessionWith({ mock: entry }, { files: { '.env': `TOKEN=${ofProject}` } });
  await session.run(['mcp_search', { query: 'query' }]);
  await session.run();
  const listed = session.server.steps[0].body.tools.find((one) => one.function.name === 'mcp__mock__query').function;
  expect(listed.description).toBe('Uses [secret hidden by Sightline].');
  const shown = [session.server.steps, session.events, await session.list(), await session.call('mcp.prompts')];
  expect(JSON.stringify(shown)).not.toMatch(new RegExp(`${ofProject}|${ofServer}`));
  expect(session.of('epoch.started')).toHaveLength(1);
});

test("a prompt's text is carried through a compaction, and neither pins anything nor mentions files", async () => {
  const prompt = 'Audit the locks. Never skip @notes.txt';
  const session = await sessionWith(
    { mock: mock({ prompt }) },
    { files: { 'notes.txt': 'Private notes' }, server: { summary: { text: 'Began.' } } },
  );
  session.server.add({ text: 'Begun.' });
  await session.turn('/mcp__mock__brief in the parser');
  expect(session.lastSent('user').join('\n')).toContain(`${prompt}\n\nin the parser`);
  expect(session.lastSent().join('\n')).not.toContain('Private notes');
  await session.call('session.compact', {});
  expect(session.of('context.compacted')[0].text.split(prompt)).toHaveLength(2);
});

test('a deny rule that matches no tool is named, unless it may be for another project', async () => {
  const session = await sessionWith({ 'my.db': mock({ tools: [tool('drop_table')] }) });
  const slips = ['mcp__my_db__drop_tabel', 'mcp__my.db__drop_table', 'mcp__my_db_drop_table'];
  const sound = ['mcp__my_db', 'mcp__my_db__drop_*', 'mcp__github__delete', 'mcp__*__delete'];
  for (const rule of [...slips, ...sound]) await session.call('permissions.add', { rule, effect: 'deny' });
  await session.run();
  expect(session.notices().split('\n')).toEqual(
    slips.map((rule) => expect.stringMatching(`${rule} matches nothing.*Did you mean mcp__my_db__drop_table`)),
  );
  const { rules } = await session.call('permissions.list');
  expect(rules.filter(({ idle }) => idle).map(({ rule }) => rule)).toEqual(slips);
});
