import { afterEach, expect, test, vi } from 'vitest';
import { forgetLoginEnvironment, loginEnvironment } from '../../src/platform/login-environment.ts';
import { scratchFolder } from '../support/scratch.js';
import { patiently } from '../workspace/shell/rig.js';

afterEach(() => vi.unstubAllEnvs().useRealTimers());

/** The login environment of an app that was started from the desktop. */
function withProfile(profile, variables = {}) {
  const all = { HOME: scratchFolder({ '.bash_profile': profile }), PATH: '/usr/bin:/bin', ...variables };
  for (const [name, value] of Object.entries(all)) vi.stubEnv(name, value);
  forgetLoginEnvironment();
  return loginEnvironment();
}

test("takes what a noisy profile sets, and none of the app's own variables", async () => {
  const env = await withProfile(
    'echo NOISE=1; read answer; PATH=/opt/tools:$PATH; export NOTE="two\nlines=é"; trap "echo bye" EXIT; sleep 2 &',
  );
  expect(env.PATH).toMatch(/^\/opt\/tools:/);
  expect(env.NOTE).toBe('two\nlines=é');
  expect(Object.keys(env).join()).not.toMatch(/NOISE|ELECTRON|SIGHTLINE/);
});

test("keeps a folder that was on PATH at launch, but not npm's own settings", async () => {
  const env = await withProfile('PATH=/usr/bin:/bin', {
    PATH: '/app/node_modules/.bin:/venv/bin:/usr/bin:/bin',
    npm_execpath: '/usr/bin/npm',
    npm_config_local_prefix: '/app',
  });
  expect([env.PATH, env.npm_config_local_prefix]).toEqual(['/venv/bin:/usr/bin:/bin', undefined]);
});

test('gives up on a profile that blocks', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  const reading = withProfile('sleep 600');
  await vi.waitUntil(() => vi.getTimerCount() > 0, patiently);
  vi.advanceTimersByTime(5000);
  expect((await reading).PATH).toBe('/usr/bin:/bin');
});

test.each([
  ['a profile that exits', 'exit 1', {}],
  ['a shell that is not installed', '', { SHELL: '/no/such/shell' }],
])('falls back to the inherited environment with %s', async (_name, profile, variables) => {
  expect((await withProfile(profile, variables)).PATH).toBe('/usr/bin:/bin');
});
