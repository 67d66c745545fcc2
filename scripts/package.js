// Builds this system's installers into release/. Arguments go to electron-builder; `--dir` stops at the app's folder.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { electronVersion, findElectron } from './electron-runtime.js';

const node = (...args) => spawnSync(process.execPath, args, { stdio: 'inherit' }).status ?? 1;

/** electron-builder fetches the official Electron itself, and has to be told of any other. */
function runtimeOptions() {
  const electron = findElectron();
  if (electron.includes(path.join('node_modules', 'electron', 'dist'))) return [];
  const folder = process.env.ELECTRON_OVERRIDE_DIST_PATH || path.dirname(electron);
  return [`-c.electronDist=${folder}`, `-c.electronVersion=${electronVersion(electron)}`];
}

process.exitCode =
  node('scripts/build.js') ||
  node('node_modules/electron-builder/cli.js', '--publish=never', ...runtimeOptions(), ...process.argv.slice(2));
