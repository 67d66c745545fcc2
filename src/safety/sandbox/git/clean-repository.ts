// A repository outside the sandbox, from which git's helpers run. It has the user's settings as they hold in the project,
// but no hook, and nothing from a file that a command could have written.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fromNulList, gitWith } from '../../../platform/git.ts';
import { type Environment, without } from '../../../platform/login-environment.ts';
import { isInside, resolvePath } from '../../../platform/paths.ts';
import { prompt } from '../../../platform/prompt-files.ts';
import { topOf } from '../../../platform/repository.ts';
import { gitFolderOf, type ProtectedPaths } from '../../held-files/protected-paths.ts';
import { readSmallFile } from '../../secrets/secret-files.ts';
import type { Places, SandboxRules } from '../sandbox-rules.ts';
import type { Scratch } from '../scratch.ts';

/** The sandbox from which git asks. `env` is the user's own, with no folder of the project on its PATH. */
export interface GitSandbox extends Places {
  rules: SandboxRules;
  guarded: ProtectedPaths;
  env: Environment;
}

export interface CleanRepository {
  folder: string;
  env: Environment;
  remotes: string[];
  /** Looks a setting up by its key, spelled as `git config --list` prints it. */
  setting(key: string): string | undefined;
  /** Links in the objects and branches of one of the project's repositories. */
  linkData(gitFolder: string): void;
}

const placeSetting = /^(include(if\..*)?\.path|core\.(worktree|hookspath|fsmonitor|bare))$/;
const placeVariable = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|EXEC_PATH)$/;

/** The common folder is derived from the path, since a command can plant a `commondir` file. */
const commonOf = (gitFolder: string) =>
  path.basename(path.dirname(gitFolder)) === 'worktrees' ? path.resolve(gitFolder, '../..') : gitFolder;

/** Git's `store` helper rewrites its file after each use, which would lift the mask, so it may only read. */
const readOnlyHelper = (helper: string) =>
  /^store( |$)/.test(helper) ? `!read_only() { [ "$1" != get ] || git credential-${helper} get; }; read_only` : helper;

function asLines([key, value]: [string, string]): string {
  const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const [, section, subsection, name] = /^([^.]*)(?:\.(.*))?\.([^.]*)$/.exec(key) ?? [];
  return `[${section}${subsection === undefined ? '' : ` ${quoted(subsection)}`}]\n${name} = ${quoted(value)}\n`;
}

async function settingsOf({ root, git, guarded }: GitSandbox, env: Environment): Promise<[string, string][]> {
  const own = gitFolderOf(path.join(topOf(root), '.git'));
  const there = { ...env, GIT_DIR: own, GIT_COMMON_DIR: commonOf(own) };
  const fields = fromNulList(
    await gitWith({ cwd: '/', env: there, seconds: 30 })(['config', '--list', '--show-origin', '-z']),
  );
  const isTrusted = (file: string) =>
    guarded.gitControl.includes(file) ||
    ![root, ...git].some((folder) => isInside(folder, file)) ||
    isInside(root, os.homedir());
  return fields.flatMap((field, at): [string, string][] => {
    const origin = fields[at - 1] ?? '';
    if (at % 2 === 0 || (origin.startsWith('file:') && !isTrusted(resolvePath('/', origin.slice(5))))) return [];
    const [, key = '', value = 'true'] = /^([^\n]*)(?:\n(.*))?$/s.exec(field) ?? [];
    return placeSetting.test(key)
      ? []
      : [[key, /^credential\.(.*\.)?helper$/.test(key) ? readOnlyHelper(value) : value]];
  });
}

export async function makeCleanRepository(sandbox: GitSandbox, scratch: Scratch): Promise<CleanRepository> {
  const users = without(sandbox.env, (name) => placeVariable.test(name));
  const settings = await settingsOf(sandbox, users);
  const folder = fs.mkdtempSync(path.join(scratch.sub('broker'), 'outpost-'));
  const inFolder = (name: string) => path.join(folder, name);
  fs.writeFileSync(inFolder('config'), settings.map(asLines).join(''));
  fs.writeFileSync(inFolder('HEAD'), 'ref: refs/heads/main\n');
  for (const name of ['objects', 'refs']) fs.mkdirSync(inFolder(name));
  const env = {
    ...without(users, (name) => /^GIT_CONFIG_/.test(name)),
    GIT_CONFIG_GLOBAL: os.devNull,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_TERMINAL_PROMPT: '0',
  };
  const listing = await gitWith({ cwd: folder, env: { ...env, GIT_DIR: folder }, seconds: 30 })(['remote', '-v']);
  return {
    folder,
    env,
    remotes: [...String(listing).matchAll(/\t(.*) \((?:fetch|push)\)/g)].map(([, url = '']) => url),
    setting: (key) => settings.findLast(([other]) => other === key)?.[1],
    linkData(given) {
      const gitFolder = resolvePath('/', given);
      if (!sandbox.git.some((ours) => isInside(ours, gitFolder))) throw new Error(prompt('git', 'not-ours'));
      const head = readSmallFile(path.join(gitFolder, 'HEAD'));
      if (/^(ref: refs\/\S+|[\da-f]{40,64})\n$/.test(head)) fs.writeFileSync(inFolder('HEAD'), head);
      for (const name of ['objects', 'refs', 'packed-refs', 'reftable', 'shallow']) {
        fs.rmSync(inFolder(name), { recursive: true, force: true });
        fs.symlinkSync(path.join(commonOf(gitFolder), name), inFolder(name));
      }
    },
  };
}
