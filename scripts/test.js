// Runs the tests: `engine` on Electron's Node, `window` in the real app, or both.
// Two suites run only when named: `integration` drives heavy outside programs and plays the long scenarios, and `package`
// tries the packaged app and the npm installs. Further arguments go to the runner.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { condaPackages, findCondaProgram, npmPackages, packages, prefix } from '../test/integration/packages.js';
import { installMissing } from './debian-packages.js';
import { onDisplay } from './display.js';
import { checkSystemLibraries, findElectron } from './electron-runtime.js';

const [suite, ...args] = process.argv.slice(2);

function run(command, commandArgs, env) {
  const { status, error } = spawnSync(command, commandArgs, { stdio: 'inherit', env: { ...process.env, ...env } });
  if (error?.code === 'ENOENT' && command === 'xvfb-run') {
    throw new Error('There is no display and no Xvfb. On Debian or Ubuntu: sudo apt install xvfb xauth');
  }
  if (error?.code === 'ENOENT' && command === 'micromamba') {
    throw new Error('The tests need gitea, gh and gopls. Put them on PATH, or install micromamba, which fetches them.');
  }
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

try {
  const electron = findElectron();
  checkSystemLibraries(electron);
  const env = { SIGHTLINE_TEST_ELECTRON: electron };
  // The window's tests press Linux's keys and read /proc, so elsewhere they run only when named.
  const engineOnly = suite === 'engine' || (!suite && process.platform !== 'linux');
  const windowless = engineOnly || (suite === 'integration' && args.length > 0);
  const windowArgs = suite === 'integration' ? ['--grep=@long'] : args.length > 0 ? args : ['--grep-invert=@long'];
  if (suite === 'integration') {
    installMissing(packages);
    const lacking = npmPackages.filter(
      (spec) => !fs.existsSync(path.join(prefix, 'node_modules', spec.replace(/@[^@]*$/, ''))),
    );
    if (lacking.length > 0) run('npm', ['install', '--no-audit', '--no-fund', '--prefix', prefix, ...lacking]);
    if (!Object.keys(condaPackages).every(findCondaProgram)) {
      const specs = Object.entries(condaPackages).map((spec) => spec.join('='));
      run('micromamba', ['create', '-y', '-q', '-p', path.join(prefix, 'conda'), '-c', 'conda-forge', ...specs]);
    }
    env.PATH = [process.env.PATH, path.join(prefix, 'node_modules/.bin')].join(path.delimiter);
    args.push('--config=test/integration/vitest.config.js');
  }
  if (suite === 'package') windowArgs.push('--config=test/package');
  else run(process.execPath, [path.join('scripts', 'build.js'), ...(windowless ? ['node'] : [])]);
  if (suite !== 'window' && suite !== 'package') {
    run(electron, ['node_modules/vitest/vitest.mjs', 'run', ...args], { ...env, ELECTRON_RUN_AS_NODE: '1' });
  }
  if (!windowless) {
    const playwright = [process.execPath, 'node_modules/@playwright/test/cli.js', 'test', ...windowArgs];
    const [command, ...rest] = onDisplay(playwright);
    run(command, rest, env);
  }
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
