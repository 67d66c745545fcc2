// Runs bench/NAME.js, by default the window's, on the app's own Node, which can import the TypeScript source.
// Further arguments go to it.
import { spawnSync } from 'node:child_process';
import { onDisplay } from './display.js';
import { findElectron } from './electron-runtime.js';

const [name = 'window', ...args] = process.argv.slice(2);
const run = ([command, ...rest], env) => spawnSync(command, rest, { stdio: 'inherit', env }).status ?? 1;

const isWindow = name === 'window';
const script = name === 'find' && args[0] === 'speed' ? 'find/speed' : name;
const electron = findElectron();
const bench = [electron, '--experimental-transform-types', '--no-warnings', `bench/${script}.js`, ...args];
process.exitCode =
  run([process.execPath, 'scripts/build.js', ...(isWindow ? [] : ['node'])], process.env) ||
  run(isWindow ? onDisplay(bench) : bench, {
    ...process.env,
    ELECTRON_RUN_AS_NODE: '1',
    SIGHTLINE_TEST_ELECTRON: electron,
  });
