// An engine on a folder, and the folder's forge as the engine's features open it.
import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { Engine } from '../../../src/engine/engine.ts';
import { openForge } from '../../../src/features/forges/open-forge.ts';
import { Workdirs } from '../../../src/features/projects/workdirs.ts';
import { Keys } from '../../../src/models/keys.ts';
import { forgetLoginEnvironment } from '../../../src/platform/login-environment.ts';
import { UserSettings } from '../../../src/settings/user-settings.ts';
import { git, scratchFolder, scratchRepository } from '../../support/scratch.js';

export function engineOn(root, home = scratchFolder({}, 'data')) {
  const engine = new Engine(home);
  const link = engine.connect({ root });
  const stores = { home, ledger: engine.openLedger(), keys: new Keys(home), settings: new UserSettings(home) };
  const workdirs = new Workdirs(root, stores);
  onTestFinished(() => Promise.all([workdirs.close(), engine.close()]));
  return {
    home,
    call: (name, input = {}) => link.call(name, input),
    open: () => openForge({ root, workdirs, workdir: workdirs.at(root) }, root),
  };
}

/** A repository with these remotes, by name. */
export function withRemotes(remotes) {
  const root = scratchRepository();
  for (const [name, url] of Object.entries(remotes)) git(root, 'remote', 'add', name, url);
  return root;
}

/** Gives the user's login these variables, and these folders first on PATH, until the test ends. */
export function loginWith(variables, ...folders) {
  const PATH = [...folders, process.env.PATH].join(path.delimiter);
  // A login shell's own profile may replace PATH.
  const HOME = scratchFolder({ '.bash_profile': `export PATH='${PATH}'\n` }, 'home');
  for (const [name, value] of Object.entries({ ...variables, HOME })) vi.stubEnv(name, value);
  forgetLoginEnvironment();
  onTestFinished(() => {
    vi.unstubAllEnvs();
    forgetLoginEnvironment();
  });
}

/** A folder for GH_CONFIG_DIR, with a login for each of `{ host: token }`. */
export function ghConfig(tokens) {
  const entries = Object.entries(tokens).map(
    ([host, token]) =>
      `"${host}":\n  user: author\n  oauth_token: ${token}\n  users:\n    author:\n      oauth_token: ${token}\n`,
  );
  return scratchFolder(
    { 'hosts.yml': entries.join(''), 'config.yml': 'version: "1"\ntelemetry: disabled\n' },
    'gh-config',
  );
}
