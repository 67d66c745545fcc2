// The forges' tokens lie behind the wall of secrets.
import path from 'node:path';
import { expect, test } from 'vitest';
import { forgeTokenVariables, missedTokens, printsGhToken } from '../../../src/safety/secrets/forge-tokens.ts';
import { Secrets } from '../../../src/safety/secrets/secrets.ts';
import { call, startSession } from '../../support/engine.js';
import { filesHolding } from '../../support/files-holding.js';
import { longTest } from '../../support/length.js';
import { scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';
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

test.each([
  ['To get started with GitHub CLI, please run:  gh auth login', true],
  ['npm error 401 Unauthorized - GET https://npm.pkg.github.com/@shop%2fcart - unauthenticated', true],
  [' ERR_PNPM_FETCH_401  GET https://npm.pkg.github.com/@shop%2Fcart: Unauthorized - 401', true],
  ['error Error: Failed to replace env in config: $GITHUB_TOKEN', true],
  ['Usage Error: Environment variable not found (GITHUB_TOKEN) in .yarnrc.yml', true],
  ['release.sh: line 3: GH_TOKEN: unbound variable', true],
  ['          GITHUB_TOKEN: from the workflow', false],
  ['Run `gh auth login` first.', false],
  ['expected 200, got 401 Unauthorized', false],
])('whether "%s" shows that a token was missed: %s', (line, missed) => {
  expect([missedTokens(['GH_TOKEN'], [line]), missedTokens([], [line])]).toEqual([
    missed ? 'GH_TOKEN' : undefined,
    undefined,
  ]);
});

longTest('a command or a check that misses a token is told the cause and the way out', async () => {
  loginWith({ GH_TOKEN: variables.GH_TOKEN });
  const command = 'set -u; echo $GH_TOKEN';
  const session = await startSession([call('shell', { command }), { text: 'Done' }], {
    mode: 'full',
    root: scratchRepository(),
  });
  await session.turn('Release');
  expect(session.lastSent('tool')[0]).toMatch(/without the user's GH_TOKEN\..*needs: "secrets"/);
  expect(session.of('notice').at(-1).text).toMatch(/ran without GH_TOKEN\..*allow to read secrets/);

  writeFiles(session.home, { 'settings.json': JSON.stringify({ worktrees: { setUp: command } }) });
  session.id = (await session.call('worktree.start', { config: { mode: 'full' }, title: 'Release' })).id;
  await session.restart();
  await session.turn('Release');
  expect(JSON.stringify(session.of('turn.ended'))).toMatch(/never get GH_TOKEN\..*under another name/);
});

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
