// What each level of rights means in terms of files and network.

import fs from 'node:fs';
import { type Folders, isInside } from '../../platform/paths.ts';
import type { ProtectedPaths } from '../held-files/protected-paths.ts';
import type { Rights } from '../policy/actions.ts';

export interface SandboxRules {
  /** Writes and network are open, and only `readOnly`, `masked` and Sightline's folder are held back. */
  open: boolean;
  writable: string[];
  readOnly: string[];
  masked: string[];
}

export interface Places extends Folders {
  /** The repository's data, which may lie outside the project. */
  git: string[];
  caches: string[];
}

export function rulesFor(rights: Rights, root: string, guarded: ProtectedPaths, secrets: string[]): SandboxRules {
  const { write = [], read = [] } = rights.denied ?? {};
  const rules = (writable: string[], readOnly: string[]): SandboxRules => ({
    open: rights.level === 'open',
    writable,
    readOnly: [...readOnly, ...write],
    masked: [...secrets, ...read],
  });
  switch (rights.level) {
    case 'project':
      return rules([root], [...guarded.settings, ...guarded.git]);
    case 'git': {
      // Git data inside the project is writable with it, and needs no rule of its own.
      const outside = guarded.git.filter((folder) => !isInside(root, folder));
      return rules(
        [root, ...outside],
        [...(rights.checkout ? guarded.runByGit : guarded.settings), ...guarded.gitControl],
      );
    }
    default:
      return rules([], []);
  }
}

/** A mount or rule lapses when an editor replaces its file. This stamp then changes too. */
export function identities(files: string[]): string {
  const identity = (file: string) => {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    return [file, stats?.ino, stats?.birthtimeMs];
  };
  return JSON.stringify(files.map(identity));
}
