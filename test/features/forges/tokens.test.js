// The forges' tokens lie behind the wall of secrets.
import path from 'node:path';
import { expect, test } from 'vitest';
import { forgeTokenVariables, printsGhToken } from '../../../src/safety/secrets/forge-tokens.ts';
import { Secrets } from '../../../src/safety/secrets/secrets.ts';
import { call, startSession } from '../../support/engine.js';
import { filesHolding } from '../../support/files-holding.js';
import { longTest } from '../../support/length.js';
import { scratchFolder } from '../../support/scratch.js';
import { ghConfig, loginWith } from './forge-rig.js';

const inFile = 'gho_inTheFile0123456789abcdefghijklmnop';
const variables = Object.fromEntries(forgeTokenVariables.map((name) => [name, `value-of-${name}-0123`]));

test("gh's file is a secret wherever it has been moved, and its token and the variables' are hidden in output", async () => {
  const GH_CONFIG_DIR = ghConfig({ 'github.com': inFile });
  loginWith({ GH_CONFIG_DIR, ...variables });
  const secrets = new Secrets({ root: scratchFolder({ 'ansible/hosts.yml': 'all:\n' }), home: scratchFolder() });
  expect(await secrets.paths()).toEqual([path.join(GH_CONFIG_DIR, 'hosts.yml')]);
  const redact = await secrets.redactor();
  expect(new Set([inFile, ...Object.values(variables)].map(redact))).toEqual(new Set(['[secret hidden by Sightline]']));
});

test.each([
  'gh auth status',
  'gh pr create -t token',
  'gh search issues auth token',
  'gh config get editor',
  'echo gh auth token',
])('%s prints no token', (command) => expect(printsGhToken(command.split(' '))).toBe(false));

longTest(
  "the agent's command has the variables only when the user lets it have secrets, and the model never sees them",
  async () => {
    loginWith(variables);
    const command = "env | grep -E '^(GH|GITHUB|GITEA|FORGEJO)_.*TOKEN='; echo done";
    const script = [
      call('shell', { command }),
      call('shell', { command: 'gh auth token', needs: 'secrets' }),
      call('shell', { command, needs: 'secrets' }),
      { text: 'Done' },
    ];
    const session = await startSession(script, { mode: 'full' });
    await session.send('Look');
    expect(await session.decide({ verdict: 'allow' })).toMatchObject({ subject: command });
    await session.idle();
    const [without, refused, approved] = session.lastSent('tool');
    expect(without).not.toContain('TOKEN=');
    expect(refused).toContain("would print the user's GitHub token");
    expect(approved).toContain('GH_TOKEN=[secret hidden by Sightline]');
    expect(JSON.stringify(session.server.steps)).not.toContain('value-of-');
    expect(filesHolding(session.home, 'value-of-')).toEqual([]);
  },
);
