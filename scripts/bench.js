// Runs bench/NAME.js on the app's own Node, which can import the TypeScript source. Further arguments go to it.
import { spawnSync } from 'node:child_process';
import { findElectron } from './electron-runtime.js';

const [name, ...args] = process.argv.slice(2);
const run = (command, commandArgs, env) => spawnSync(command, commandArgs, { stdio: 'inherit', env }).status ?? 1;

process.exitCode =
  run(process.execPath, ['scripts/build.js', 'node'], process.env) ||
  run(findElectron(), ['--experimental-transform-types', '--no-warnings', `bench/${name}.js`, ...args], {
    ...process.env,
    ELECTRON_RUN_AS_NODE: '1',
  });
