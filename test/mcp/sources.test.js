// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these files are written with such references.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { stringify } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { typedEntry } from '../../src/mcp/config/typed-entry.ts';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { mock } from './entries.js';
import { sessionWith } from './rig.js';

const token = 'tok4f9Qx81LmZp27Vb3';
Object.assign(process.env, { MOCK_COLOUR: 'green', MOCK_TOKEN: token, OPENAI_API_KEY: 'sk-dummy-provider-key' });

function inHome(files) {
  writeFiles(os.homedir(), files);
  onTestFinished(() => {
    for (const name of Object.keys(files)) fs.rmSync(path.join(os.homedir(), name));
  });
}

const withEnv = (env) => ({ ...mock(), env: { ...mock().env, ...env } });
const json = (mcpServers) => JSON.stringify({ mcpServers });

test("other agents' files are read as they are", async () => {
  const root = scratchFolder({ '.mcp.json': `\uFEFF// ours\r\n{"mcpServers": {"own": {"command": "other"},},}\r\n` });
  const codex = { ...withEnv({ A: '${LITERAL}' }), enabled_tools: ['env', 'hang'], disabled_tools: ['hang'] };
  const toml = stringify({ model: 'x', mcp_servers: { codex, own: mock(), idle: { ...mock(), enabled: false } } });
  inHome({
    '.codex/config.toml': `\uFEFF${toml.replaceAll('\n', '\r\n')}`,
    '.claude.json': JSON.stringify({
      mcpServers: { claude: mock() },
      projects: { [root]: { mcpServers: { local: mock() } }, '/elsewhere': { mcpServers: { foreign: mock() } } },
    }),
  });
  const own = withEnv({ A: '${MOCK_COLOUR}', B: '${MOCK_NONE:-blue}', C: '${MOCK_TOKEN}' });
  const session = await sessionWith({ own }, { root });
  const names = ['A', 'B', 'C', 'OPENAI_API_KEY'];
  const results = await session.run(['mcp__own__env', { names }], ['mcp__codex__env', { names: ['A'] }]);
  expect(results.map(({ output }) => output)).toEqual([
    'A=green B=blue C=[secret hidden by Sightline] OPENAI_API_KEY=undefined',
    'A=${LITERAL}',
  ]);
  const rows = await session.list();
  expect(rows.map(({ name, state, tools }) => `${name} ${state} ${tools.length}`)).toEqual([
    'own untrusted 0',
    'own connected 7',
    'local off 0',
    'claude off 0',
    'codex connected 1',
    'own shadowed 0',
    'idle off 0',
  ]);
  await session.call('mcp.switch', { id: rows[3].id, on: true });
  expect(await session.reaches('claude', 'connected')).toMatchObject({ source: '~/.claude.json', removable: false });
  await expect(session.call('mcp.remove', { id: rows[3].id })).rejects.toThrow('Remove it there');
});

test('a broken file or entry is named with its cause, and the rest load', async () => {
  inHome({ '.codex/config.toml': '[mcp_servers.a]\ncommand = npx\n', '.cursor/mcp.json': '{\n"mcpServers": {]' });
  const session = await sessionWith({
    listless: { command: 'x', args: '-y z' },
    aimless: {},
    unset: { command: '${MOCK_NONE}' },
    keyed: { url: `http://127.0.0.1/?api_key=${token}`, disabled: true },
    good: mock(),
  });
  expect(await session.run(['mcp__good__cancelled'])).toMatchObject([{ status: 'ok' }]);
  for (const cause of [
    'config.toml, line 2',
    'mcp.json, line 2',
    '"args" must be a list',
    'either "command" or "url"',
    'MOCK_NONE is not set',
  ]) {
    expect(session.notices()).toContain(cause);
  }
  expect(JSON.stringify(await session.list())).not.toContain(token);
});

test.each(['.mcp.json', '.kimi-code/mcp.json', '.cursor/mcp.json', '.sightline/settings.json', '.codex/config.toml'])(
  'earlier trust does not cover a %s that appears later',
  async (name) => {
    const session = await sessionWith({});
    await session.call('project.trust', { trusted: true });
    const servers = { late: mock() };
    writeFiles(session.root, { [name]: name.endsWith('toml') ? stringify({ mcp_servers: servers }) : json(servers) });
    expect(await session.list()).toMatchObject([{ source: name, state: 'untrusted' }]);
  },
);

test('what is typed into the form becomes an entry, or is refused with the cause', async () => {
  expect(typedEntry('KEY=${A}=b npx -y "my server" *.db $HOME/x')).toEqual({
    command: 'npx',
    args: ['-y', 'my server', '*.db', '${HOME}/x'],
    env: { KEY: '${A}=b' },
  });
  expect(typedEntry('https://127.0.0.1/mcp?a=1&b=2', 'X-Key: a: b\r\n\n')).toEqual({
    url: 'https://127.0.0.1/mcp?a=1&b=2',
    headers: { 'X-Key': 'a: b' },
  });
  const session = await sessionWith({ taken: { command: 'x', disabled: true } });
  const refusals = [
    [{ name: 'a b', target: 'x' }, 'letters, digits'],
    [{ name: 'taken', target: 'x' }, 'already a server'],
    [{ name: 'a', target: ' ' }, 'Give the command'],
    [{ name: 'a', target: 'cd x && y' }, 'not run in a shell'],
    [{ name: 'a', target: 'y ${' }, 'cannot be read'],
    [{ name: 'a', target: 'ws://127.0.0.1' }, 'starts with http'],
    [{ name: 'a', target: 'http://127.0.0.1', headers: 'Bearer x' }, 'header 1'],
  ];
  for (const [input, cause] of refusals) await expect(session.call('mcp.add', input)).rejects.toThrow(cause);
  expect(await session.list()).toHaveLength(1);
});

test('servers in the wrong place of a file, and arguments in the command, are named with their remedy', async () => {
  const files = {
    '.mcp.json': JSON.stringify({ servers: { a: mock() } }),
    '.cursor/mcp.json': JSON.stringify({ b: mock() }),
  };
  const session = await sessionWith({ joined: { command: 'absent --stdio' } }, { files });
  await session.run();
  expect(session.notices().split('\n')).toEqual([
    expect.stringContaining('.mcp.json: "servers" is not read. List the servers under "mcpServers".'),
    expect.stringContaining('mcp.json: "b" is not read.'),
    expect.stringContaining('absent --stdio was not found. Put its arguments in "args".'),
  ]);
});
