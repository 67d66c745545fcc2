// Git as Sightline runs it outside the sandbox: it starts no program that an agent could have written.
import os from 'node:os';
import path from 'node:path';
import { fromNulList, type Git, gitWith } from '../../platform/git.ts';
import { loginEnvironment, without } from '../../platform/login-environment.ts';
import { Problem } from '../../protocol/problem.ts';

type Settings = Record<string, string>;

/** Hooks and monitors are often scripts in the working tree. */
const inert: Settings = {
  'core.hooksPath': os.devNull,
  'core.fsmonitor': 'false',
  'submodule.recurse': 'false',
  'gc.auto': '0',
  'maintenance.auto': 'false',
};

/** Without these two, large or secret files would be committed as they are. */
const installedFilter = /^"?(\/\S*\/)?git-(lfs|crypt)"? /;
const placeVariable = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|CONFIG_(PARAMETERS|COUNT))$/;

export function gitIn(cwd: string, variables: Settings = {}, settings: Settings = {}, seconds = 600): Git {
  return async (args, input) => {
    const login = without(await loginEnvironment(), (name) => placeVariable.test(name));
    const env = {
      ...login,
      PATH: login.PATH?.split(path.delimiter).filter(path.isAbsolute).join(path.delimiter),
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
      ...variables,
    };
    return gitWith({ cwd, env, settings: { ...inert, ...settings }, seconds })(args, input).catch((error: Problem) => {
      if (error.code !== 'git.missing') throw error;
      throw new Problem(error.code, 'Tasks and worktrees need git. Install it, and start Sightline again.');
    });
  };
}

/** Settings that turn off the user's filters, whose commands may name a script in the working tree. */
export async function filtersOff(git: Git): Promise<Settings> {
  const off: Settings = {};
  for (const entry of fromNulList(await git(['config', '--list', '-z']))) {
    const [, filter, command = ''] = /^(filter\..+)\.(?:clean|smudge|process)\n(.*)/.exec(entry) ?? [];
    if (!filter || installedFilter.test(command)) continue;
    for (const stage of ['clean', 'smudge', 'process']) off[`${filter}.${stage}`] = '';
    off[`${filter}.required`] = 'false';
  }
  return off;
}

export const line = async (output: Promise<Buffer>): Promise<string> => (await output).toString().replace(/\n$/, '');

/** For a question that git answers by failing. */
export const lineIfAny = (output: Promise<Buffer>): Promise<string | undefined> =>
  line(output).catch((error: Problem) => {
    if (error.code !== 'git.failed') throw error;
    return undefined;
  });
