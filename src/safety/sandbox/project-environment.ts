// What the user's terminal would add in a project: direnv, mise and a Python environment. Each can run or name code
// that the agent has written, so they are loaded by the command's own shell, inside its sandbox.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../platform/login-environment.ts';
import { isInside } from '../../platform/paths.ts';
import { prompt } from '../../platform/prompt-files.ts';
import { findProgram, shellQuoted } from '../../platform/shell-programs.ts';
import { withParents } from './layout.ts';

const miseFiles = ['mise.toml', '.mise.toml', 'mise.local.toml', '.mise.local.toml', '.tool-versions'].concat(
  ['mise', '.mise', '.config/mise'].map((folder) => `${folder}/config.toml`),
  '.config/mise.toml',
);

interface ProjectEnvironment {
  direnv?: string;
  mise?: string;
  virtualEnvironment?: string;
}

const firstIn = (folders: string[], names: string[]) =>
  folders.flatMap((folder) => names.map((name) => path.join(folder, name))).find((file) => fs.existsSync(file));

/** What there is to load for a command that starts in `directory`. `top` is the top of the project's repository. */
export function findProjectEnvironment(directory: string, top: string, searchPath: string): ProjectEnvironment {
  const above = withParents(directory);
  const inProject = above.filter((folder) => isInside(top, folder));
  const marker = firstIn(inProject, ['.venv/pyvenv.cfg', 'venv/pyvenv.cfg', 'env/pyvenv.cfg', '.env/pyvenv.cfg']);
  return {
    direnv: firstIn(above, ['.envrc']) && findProgram('direnv', searchPath),
    mise: firstIn(above, miseFiles) && findProgram('mise', searchPath),
    virtualEnvironment: marker && path.dirname(marker),
  };
}

function loading(name: string, command: string): string {
  const complaint = shellQuoted(prompt('tools/shell', 'environment.not-loaded', { name }));
  return `if sightline_exports=$(${command} 2>/dev/null </dev/null); then eval "$sightline_exports"; else echo ${complaint} >&2; fi`;
}

/** Returns the variables that make Bash load `found`. `first` leads PATH, and the script is kept in `folder`. */
export function loadProjectEnvironment(found: ProjectEnvironment, env: Environment, first: string[], folder: string) {
  const { direnv, mise, virtualEnvironment: venv } = found;
  const PATH = [...first, ...(venv ? [path.join(venv, 'bin')] : []), env.PATH].join(path.delimiter);
  const variables: Environment = { PATH, ...(venv && { VIRTUAL_ENV: venv }) };
  if (!direnv && !mise) return variables;
  const inFront = (folders: string[]) => folders.map((one) => `PATH=${shellQuoted(one)}:$PATH`);
  const script = [
    env.BASH_ENV ? `BASH_ENV=${shellQuoted(env.BASH_ENV)}; . "$BASH_ENV"` : 'unset BASH_ENV',
    ...(mise ? [loading('mise', `${shellQuoted(mise)} env -s bash`)] : []),
    // The Python that mise has chosen must not hide the environment that was made with it.
    ...(mise && venv ? inFront([path.join(venv, 'bin')]) : []),
    ...(direnv ? [loading('direnv', `${shellQuoted(direnv)} export bash`)] : []),
    ...inFront(first),
    'unset sightline_exports\n',
  ].join('\n');
  const file = path.join(folder, `environment-${hash('sha256', script).slice(0, 12)}.sh`);
  if (!fs.existsSync(file)) fs.writeFileSync(file, script);
  return { ...variables, BASH_ENV: file };
}
