import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { commandLine, sightline } from '../support/command.js';
import { longTest } from '../support/length.js';
import { cleanEnvironment, scratchFolder, writeFiles } from '../support/scratch.js';

async function doctor(args, { cwd = scratchFolder(), env }) {
  const { code, stdout, stderr } = await sightline(['doctor', '--json', ...args], { cwd, env });
  const said = JSON.parse(stdout).map(({ name, state, text }) => [name, `${state}: ${text}`]);
  return { code, printed: stdout + stderr, ...Object.fromEntries(said) };
}

/** A PATH that has only these programs, and a shell that adds none. */
function onlyPrograms(...names) {
  const folder = scratchFolder({}, 'bin');
  for (const name of names) {
    fs.symlinkSync(execFileSync('which', [name], { encoding: 'utf8' }).trim(), path.join(folder, name));
  }
  return { PATH: folder, SHELL: '/bin/false' };
}

test('a working setup passes every check, with no key printed and no model asked', async () => {
  const { root, env, model, server } = await commandLine([]);
  const { code, stdout } = await sightline(['doctor', ...model.args], { cwd: root, env });
  for (const name of ['Runtime', 'Storage', 'Git', 'Sandbox', 'Settings', 'Profile', 'Network', 'Keys', 'Model']) {
    expect(stdout).toMatch(new RegExp(`^ok +${name} `, 'm'));
  }
  expect(stdout).toContain('OpenAI-compatible server (environment)');
  expect(stdout).not.toContain(server.key);
  expect(server.requests).toEqual([]);
  expect(code).toBe(0);
});

test('each broken part is named with its way out, and the other checks still run', async () => {
  const env = cleanEnvironment({
    ...onlyPrograms('sh', 'bash', 'which'),
    OPENAI_API_KEY: 'sk-dummy with-a-space',
    ELECTRON_OVERRIDE_DIST_PATH: scratchFolder(),
  });
  writeFiles(env.SIGHTLINE_HOME, { 'settings.json': '{\n"mode": }', 'ledger.db': 'not a database'.repeat(100) });
  const found = await doctor([], { env });
  expect(found).toMatchObject({
    code: 1,
    Runtime: expect.stringMatching(/^broken: ELECTRON_OVERRIDE_DIST_PATH .* unset it/),
    Storage: expect.stringMatching(/^broken: .*ledger\.db is damaged.* set aside/),
    Git: expect.stringMatching(/^broken: .*apt install git/),
    Sandbox: expect.stringMatching(/^broken: .*apt install bubblewrap socat/),
    Settings: expect.stringMatching(/^broken: .*settings\.json, line 2/),
    Keys: expect.stringMatching(/^broken: OPENAI_API_KEY .* Copy it again/),
    Model: expect.stringMatching(/^note: .*settings are mended/),
  });
  expect(found.printed).not.toContain('sk-dummy');
});

longTest('a refused key is broken, and stays unprinted though the server quotes it', async () => {
  const { env, model } = await commandLine([]);
  const found = await doctor(model.args, { env: { ...env, SIGHTLINE_API_KEY: 'sk-wrong-dummy' } });
  expect(found).toMatchObject({ code: 1, Model: expect.stringMatching(/^broken: .*refused the API key/) });
  expect(found.printed).not.toContain('sk-wrong-dummy');
});

longTest('the model in the settings is checked, and one that its server does not list is only a note', async () => {
  const { env, model } = await commandLine([]);
  const settings = { model: 'compatible/typo', providers: { compatible: { baseUrl: model.baseUrl } } };
  writeFiles(env.SIGHTLINE_HOME, { 'settings.json': JSON.stringify(settings) });
  expect(await doctor([], { env })).toMatchObject({
    code: 0,
    Model: expect.stringMatching(/^note: .*does not list compatible\/typo.*compatible\/scripted-model/),
  });
});
