// Installs the `git` wrapper that sandboxed commands find first on PATH. It is a convenience, not a protection: a
// command that bypasses it meets the same masks and mounts, only with worse errors.
import fs from 'node:fs';
import path from 'node:path';
import { entryPath } from '../../../platform/app-paths.ts';
import { topOf } from '../../../platform/repository.ts';
import { findProgram, shellQuoted } from '../../../platform/shell-programs.ts';
import type { Places, SandboxRules } from '../sandbox-rules.ts';
import type { Scratch } from '../scratch.ts';
import { type Plan, signers, transports } from './contract.ts';

/** These subcommands touch no working file and print no diff. Scripts call them often, so they skip the wrapper. */
const plain =
  `rev-parse rev-list cat-file ls-tree show-ref for-each-ref symbolic-ref merge-base name-rev check-ref-format
  config var init clone version --version --exec-path`.split(/\s+/);

export const brokerSocket = (scratch: Scratch): string => path.join(scratch.control, 'git.sock');

/** Returns the folder for the front of PATH, or undefined when there is no git. */
export function installGitWrapper(rules: SandboxRules, places: Places, scratch: Scratch, searchPath: string) {
  const git = findProgram('git', searchPath);
  if (!git) return undefined;
  const folder = fs.mkdtempSync(path.join(scratch.control, 'git-'));
  const [bin, bridges, planFile] = [
    path.join(folder, 'bin'),
    path.join(folder, 'bridges'),
    path.join(folder, 'plan.json'),
  ];
  // The command may be about to make the project's first repository.
  const repositories = [...places.git, path.join(places.root, '.git')];
  const plan: Plan = { ...rules, git, repositories, socket: brokerSocket(scratch), bridges };
  fs.writeFileSync(planFile, JSON.stringify(plan));

  const script = (file: string, ...lines: string[]) => {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, ['#!/bin/sh', ...lines, ''].join('\n'), { mode: 0o755 });
  };
  // The command's NODE_OPTIONS are for its own programs, and are handed back to git's hooks.
  const starting = (entry: string) =>
    `ELECTRON_RUN_AS_NODE=1 NODE_OPTIONS= exec ${[process.execPath, entryPath(entry), planFile].map(shellQuoted).join(' ')}`;
  const top = topOf(places.root);
  script(
    path.join(bin, 'git'),
    `case $1 in ${plain.join('|')}) exec ${shellQuoted(git)} "$@" ;; esac`,
    `case $(pwd -P)/$1 in ${shellQuoted(path.join(top, '/'))}* | */-*) ;; *) exec ${shellQuoted(git)} "$@" ;; esac`,
    'node_options=$NODE_OPTIONS',
    `${starting('git-wrapper')} "$node_options" "$@"`,
  );
  for (const name of ['ssh', ...transports, ...Object.values(signers)]) {
    script(path.join(bridges, name), `${starting('git-bridge')} ${name} "$@"`);
  }
  return bin;
}
