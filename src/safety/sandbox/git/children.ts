// What git starts inherits the variables that the wrapper has set: a hook, a command under `rebase --exec`, another git.
// In another repository they would have git work on this one's index or data.
import fs from 'node:fs';
import path from 'node:path';
import { shellQuoted } from '../../../platform/shell-programs.ts';
import type { Invocation, Repository } from './invocation.ts';

/** Git puts the folder of its programs first on its children's PATH. This gives it one with `replaced` in it. */
export function replacePrograms(git: Invocation, temp: string, replaced: Record<string, string>): void {
  const programs = git.ask(['--exec-path']);
  if (!programs) return;
  const folder = fs.mkdtempSync(path.join(temp, 'programs-'));
  const own = Object.fromEntries(fs.readdirSync(programs).map((name) => [name, path.join(programs, name)]));
  for (const [name, file] of Object.entries({ ...own, ...replaced })) fs.symlinkSync(file, path.join(folder, name));
  git.env.GIT_EXEC_PATH = folder;
}

/** Gives the children a `git` that drops the copy of the index and the twin, unless it is run in the same repository. */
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

/** A hook may run tests that push to servers of their own, so it gets the command's settings back. */
export function shieldHooks(git: Invocation, { hooks }: Repository, temp: string): void {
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
