// Checks of what the computer must provide.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isSound, ledgerFile, openDatabase } from '../../ledger/database.ts';
import { explainFault, noteDamage } from '../../ledger/faults.ts';
import { gitWith } from '../../platform/git.ts';
import { loginEnvironment } from '../../platform/login-environment.ts';
import { broken, type Finding, note, ok } from '../../protocol/commands/doctor.ts';
import { describeProblem } from '../../protocol/problem.ts';
import { Sandbox } from '../../safety/sandbox/sandbox.ts';
import { Secrets } from '../../safety/secrets/secrets.ts';
import type { Caller } from '../caller.ts';

const oldestGit = '2.39';
const lowSpaceMb = 200;

/** Starts a real shell host, on an empty project so that the answer is about the computer alone. */
export async function checkSandbox(): Promise<Finding> {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'sightline-doctor-')));
  const places = { root: path.join(scratch, 'project'), home: path.join(scratch, 'home') };
  fs.mkdirSync(places.root);
  const secrets = new Secrets({ ...places, ownKeys: () => [] });
  const sandbox = new Sandbox({ ...places, secrets, environment: loginEnvironment });
  try {
    const status = await sandbox.status();
    if (status.available) return ok('A shell host starts inside it');
    return (process.platform === 'win32' ? note : broken)(`${status.problem}`);
  } finally {
    await sandbox.dispose();
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

export async function checkGit(): Promise<Finding> {
  const git = gitWith({ cwd: os.tmpdir(), env: process.env, seconds: 30 });
  try {
    const version = /\d+(\.\d+)+/.exec(String(await git(['--version'])))?.[0] ?? '0';
    const old = version.localeCompare(oldestGit, 'en', { numeric: true }) < 0;
    return old ? note(`Version ${version} is untested. Update to ${oldestGit} or later.`) : ok(`Version ${version}`);
  } catch (error) {
    const { message } = describeProblem(error);
    return broken(`${message}, so commands cannot be undone. Install it (on Debian or Ubuntu: sudo apt install git).`);
  }
}

export function checkStorage({ home }: Caller): Finding {
  const file = ledgerFile(home);
  const wayOut = 'or set SIGHTLINE_HOME to another folder.';
  try {
    if (!isSound(file)) throw noteDamage(file);
    openDatabase(home).close();
    for (const each of [home, file]) fs.accessSync(each, fs.constants.W_OK);
  } catch (error) {
    throw explainFault(file, error);
  }
  const { bavail, bsize } = fs.statfsSync(home);
  const freeMb = Math.floor((bavail * bsize) / 2 ** 20);
  if (freeMb < lowSpaceMb) return note(`Only ${freeMb} MB is free for ${home}. Make room, ${wayOut}`);
  return ok(`${file}, with ${(freeMb / 1024).toFixed(1)} GB free`);
}
