// Installs with npm, outside the checkout. These need the registry.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { scratchFolder } from '../support/scratch.js';
import { test } from '../support/window.js';
import { installation, journey } from './journey.js';

test.skip(Boolean(process.env.SIGHTLINE_TEST_COMMAND) || process.platform !== 'linux');

const checkout = process.cwd();
/** Spares each installation its own download of Electron. */
const variables = { ELECTRON_OVERRIDE_DIST_PATH: path.dirname(process.env.SIGHTLINE_TEST_ELECTRON) };

/** With the user's own npm settings, but not those that `npm run` took from this project. */
function npm(cwd, ...args) {
  const own = /^npm_(package_|lifecycle_|command|config_(local_prefix|allow_scripts))/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !own.test(name)));
  const quiet = ['--loglevel=error', '--no-audit', '--no-fund', '--prefer-offline'];
  return execFileSync('npm', [...args, ...quiet], { cwd, env, encoding: 'utf8' }).trim();
}

test('the packed tarball installs globally, and completes a turn with run and in the window', ({ server }) => {
  const prefix = scratchFolder({}, 'prefix');
  const tarball = npm(checkout, 'pack', '--pack-destination', prefix).split('\n').at(-1);
  npm(prefix, 'install', '--global', '--prefix', prefix, `./${tarball}`);
  return journey(installation(path.join(prefix, 'bin/sightline'), server, { variables }));
});

test('the last commit installs from a git URL, and completes a turn with run and in the window', ({ server }) => {
  const prefix = scratchFolder({ 'package.json': '{}' }, 'prefix');
  npm(prefix, 'install', `git+${pathToFileURL(checkout)}`);
  return journey(installation(path.join(prefix, 'node_modules/.bin/sightline'), server, { variables }));
});
