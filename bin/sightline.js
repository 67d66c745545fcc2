#!/usr/bin/env node
// The `sightline` command. It runs on Node 22 and later as it is, and on an older Node through Electron's.
import { fork, spawn, spawnSync } from 'node:child_process';
import { constants } from 'node:os';
import { fileURLToPath } from 'node:url';

const runtime = () => import('../scripts/electron-runtime.js');

/** How a program ends when a shared library is missing, and how Chromium does when it gives up. */
const unloadable = 127;
const aborted = [128 + constants.signals.SIGTRAP, 128 + constants.signals.SIGABRT];

/** Resolves to the child's exit code, passing signals on to it meanwhile. */
function follow(child) {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    child.on('exit', (code, signal) => resolve(code ?? 128 + constants.signals[signal]));
  });
}

async function openWindow(args) {
  const { findElectron, checkSystemLibraries, checkChromiumSandbox, chromiumFlags, packaged } = await runtime();
  const electron = findElectron();
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env;
  const app = packaged ? [] : [fileURLToPath(new URL('..', import.meta.url))];
  const stdio = ['ignore', 'inherit', 'inherit'];
  const code = await follow(spawn(electron, [...chromiumFlags, ...app, ...args], { env, stdio }));
  try {
    if (code === unloadable) checkSystemLibraries(electron);
    if (aborted.includes(code)) checkChromiumSandbox(electron);
  } catch (error) {
    // Started from an icon, it has no terminal to explain itself in.
    if (!process.stderr.isTTY) spawnSync('notify-send', ['Sightline cannot start', error.message], { timeout: 5000 });
    throw error;
  }
  return code;
}

async function start(args) {
  const needsNoRuntime = ['--help', '-h', '--version', '-v'].includes(args[0]);
  if (Number.parseInt(process.versions.node, 10) >= 22 || needsNoRuntime) {
    // Started by the branch below: stop when that process is killed.
    process.on('disconnect', () => process.kill(process.pid, 'SIGTERM'));
    process.channel?.unref();
    const { main } = await import('../dist/node/cli.js');
    return main(args, { openWindow, runtime });
  }
  const { findElectron, checkSystemLibraries } = await runtime();
  const execPath = findElectron();
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
  const code = await follow(fork(fileURLToPath(import.meta.url), args, { execPath, env }));
  if (code === unloadable) checkSystemLibraries(execPath);
  return code;
}

try {
  process.exitCode = await start(process.argv.slice(2));
} catch (error) {
  console.error(`sightline: ${error.message}`);
  process.exitCode = 1;
}
