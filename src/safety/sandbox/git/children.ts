// Hooks, `rebase --exec` commands and nested gits inherit the variables that the wrapper has set.
// In another repository, those variables would make git work on this repository's index or data.
import fs from 'node:fs';
import path from 'node:path';
import { shellQuoted } from '../../../platform/shell-programs.ts';
import type { Invocation, Repository } from './invocation.ts';

/** Git puts its programs' folder first on its children's PATH. This swaps in a copy that holds `replaced`. */
export function replacePrograms(git: Invocation, temp: string, replaced: Record<string, string>): void {
  const programs = git.ask(['--exec-path']);
  if (!programs) return;
  const folder = fs.mkdtempSync(path.join(temp, 'programs-'));
  const own = Object.fromEntries(fs.readdirSync(programs).map((name) => [name, path.join(programs, name)]));
  for (const [name, file] of Object.entries({ ...own, ...replaced })) fs.symlinkSync(file, path.join(folder, name));
  git.env.GIT_EXEC_PATH = folder;
}

/** Gives the children a `git` that ignores our copies of the index and configuration in any other repository. */
export function keepToRepository(git: Invocation, { gitFolder }: Repository, temp: string): void {
  const ours = ['GIT_INDEX_FILE', 'GIT_COMMON_DIR'].filter((name) => git.env[name] !== git.original[name]);
  if (ours.length === 0) return;
  const real = shellQuoted(git.plan.git);
  const script = `#!/bin/sh
git_folder() {
  state=option
  for word; do
    shift
    case $state:$word in
      option:-C | option:-c | option:--git-dir | option:--work-tree) state=value ;;
      option:clone | option:init) return ;;
      option:-* | value:*) state=option ;;
      *) state=done; continue ;;
    esac
    set -- "$@" "$word"
  done
  ${real} "$@" rev-parse --absolute-git-dir 2>/dev/null
}
if [ "$(git_folder "$@")" != ${shellQuoted(gitFolder)} ]; then
${ours.map((name) => `  case $${name} in ${shellQuoted(git.env[name] ?? '')}*) unset ${name} ;; esac`).join('\n')}
fi
exec ${real} "$@"
`;
  const file = path.join(temp, 'git');
  fs.writeFileSync(file, script, { mode: 0o755 });
  replacePrograms(git, temp, { git: file });
}

/** Runs hooks with the command's original environment, since their tests may push to servers of their own. */
export function restoreHookEnvironment(git: Invocation, { hooks }: Repository, temp: string): void {
  const found = fs.statSync(hooks, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(hooks) : [];
  const changed = ['GIT_CONFIG_COUNT', 'GIT_COMMON_DIR', 'GIT_EXEC_PATH', 'GIT_SSH_COMMAND', 'GIT_SSH_VARIANT'];
  // With a copy of the index in use, the hook needs the `git` that keeps it to this repository.
  if (git.env.GIT_INDEX_FILE === git.original.GIT_INDEX_FILE) changed.push('PATH');
  const restoring = changed.map((name) => {
    const value = git.original[name];
    return value === undefined ? `unset ${name}` : `export ${name}=${shellQuoted(value)}`;
  });
  const folder = path.join(temp, 'hooks');
  fs.mkdirSync(folder);
  for (const name of found.filter((one) => !one.includes('.'))) {
    const hook = shellQuoted(path.join(hooks, name));
    const script = ['#!/bin/sh', `[ -x ${hook} ] || exit 0`, ...restoring, `exec ${hook} "$@"\n`];
    fs.writeFileSync(path.join(folder, name), script.join('\n'), { mode: 0o755 });
  }
  git.set('core.hooksPath', folder);
}
