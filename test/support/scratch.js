// Throwaway folders and environments.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const scratchRoot = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'sightline-test-')));

let gitEnvironment;

/** The next scratch folder makes the root again. */
export function removeScratch() {
  gitEnvironment = undefined;
  try {
    fs.rmSync(scratchRoot, { recursive: true, force: true });
  } catch (error) {
    // Windows removes no file that is still open, such as the ledger of a test that had no need to close it.
    if (process.platform !== 'win32') throw error;
  }
}
process.on('exit', removeScratch);

/** Writes `{ 'a/b.txt': text or bytes }` under a folder. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

/** A new folder holding the given files. */
export function scratchFolder(files = {}, name = 'project') {
  fs.mkdirSync(scratchRoot, { recursive: true, mode: 0o700 });
  const folder = path.join(fs.mkdtempSync(path.join(scratchRoot, 'case-')), name);
  fs.mkdirSync(folder);
  return writeFiles(folder, files);
}

/** Node checks each entry against its source, so the processes of all tests can share one cache. */
const compileCache = fileURLToPath(new URL('../../node_modules/.cache/compiled', import.meta.url));

/** The clouds' credential chains end at a metadata address, where a build machine may have an identity of its own. */
const noCloudMetadata = {
  AWS_EC2_METADATA_DISABLED: 'true',
  METADATA_SERVER_DETECTION: 'none',
  AZURE_TOKEN_CREDENTIALS: 'EnvironmentCredential',
};

/** Programs on Windows do not start without these. They are noted before the setup file clears the environment. */
const windowsName = /^(System(Root|Drive)|windir|ComSpec|PATHEXT|Program(Files|Data)|LOCALAPPDATA|TE?MP)$/i;
const ofWindows = Object.fromEntries(Object.entries(process.env).filter(([name]) => windowsName.test(name)));

/** A whole environment with a home of its own and nothing of the machine's but PATH. */
export function cleanEnvironment(extra = {}) {
  const home = scratchFolder({ '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n' }, 'home');
  const sightlineHome = path.join(home, '.sightline');
  return {
    PATH: process.env.PATH,
    LANG: 'C.UTF-8',
    SHELL: '/bin/bash',
    HOME: home,
    SIGHTLINE_HOME: sightlineHome,
    SIGHTLINE_LANGUAGE_SERVERS: 'named',
    NODE_COMPILE_CACHE: compileCache,
    ...noCloudMetadata,
    ...(process.platform === 'win32' && { ...ofWindows, USERPROFILE: home }),
    ...extra,
  };
}

export function git(cwd, ...args) {
  gitEnvironment ??= cleanEnvironment();
  return execFileSync('git', args, { cwd, env: gitEnvironment, encoding: 'utf8' });
}

/** A new git repository with the given files in one commit. */
export function scratchRepository(files, name) {
  const folder = scratchFolder(files, name);
  git(folder, 'init', '-q', '-b', 'main');
  git(folder, 'add', '-A');
  git(folder, 'commit', '-q', '--allow-empty', '-m', 'Start');
  return folder;
}
