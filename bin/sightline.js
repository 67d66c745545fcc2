#!/usr/bin/env node
// The `sightline` command. It runs on Node 22 and later as it is, and on an older Node through Electron's.
import { fork, spawn } from 'node:child_process';
import { constants } from 'node:os';
import { fileURLToPath } from 'node:url';

const runtime = () => import('../scripts/electron-runtime.js');

/** Resolves to the child's exit code, passing signals on to it meanwhile. */
function follow(child) {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    child.on('exit', (code, signal) => resolve(code ?? 128 + constants.signals[signal]));
  });
}

async function openWindow(args) {
  const { findElectron, checkSystemLibraries, chromiumFlags } = await runtime();
  const electron = findElectron();
  checkSystemLibraries(electron);
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env;
  const app = fileURLToPath(new URL('..', import.meta.url));
  return follow(spawn(electron, [...chromiumFlags, app, ...args], { env, stdio: ['ignore', 'inherit', 'inherit'] }));
}

async function start(args) {
  if (Number.parseInt(process.versions.node, 10) >= 22) {
    // Started by the branch below: stop when that process is killed.
    process.on('disconnect', () => process.kill(process.pid, 'SIGTERM'));
    process.channel?.unref();
    const { main } = await import('../dist/node/cli.js');
    return main(args, { openWindow });
  }
  const execPath = (await runtime()).findElectron();
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
  return follow(fork(fileURLToPath(import.meta.url), args, { execPath, env }));
}

try {
  process.exitCode = await start(process.argv.slice(2));
} catch (error) {
  console.error(`sightline: ${error.message}`);
  process.exitCode = 1;
}
