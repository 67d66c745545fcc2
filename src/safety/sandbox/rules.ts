// What each level of rights means in terms of files and network.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { isInside } from '../../workspace/paths.ts';
import type { Rights } from '../actions.ts';
import type { ProtectedPaths } from '../protected-paths.ts';

export interface Rules {
  /** Writes and network are open, and only `readOnly`, `masked` and Sightline's folder are held back. */
  open: boolean;
  writable: string[];
  readOnly: string[];
  masked: string[];
}

export interface Places {
  root: string;
  home: string;
  temp: string;
}

export function rulesFor(level: Rights['level'], root: string, guarded: ProtectedPaths, masked: string[]): Rules {
  switch (level) {
    case 'read-only':
      return { open: false, writable: [], readOnly: [], masked };
    case 'project':
      return { open: false, writable: [root], readOnly: [...guarded.settings, ...guarded.git], masked };
    case 'git': {
      // Git data inside the project is writable with it, and needs no rule of its own.
      const outside = guarded.git.filter((folder) => !isInside(root, folder));
      return {
        open: false,
        writable: [root, ...outside],
        readOnly: [...guarded.settings, ...guarded.gitControl],
        masked,
      };
    }
    case 'open':
      return { open: true, writable: [], readOnly: [], masked };
  }
}

/** A rule holds on to a file, not its name, and lapses when an editor replaces the file. This then changes too. */
export function fingerprint(rules: Rules): string {
  const identities = [...rules.writable, ...rules.readOnly, ...rules.masked].map((file) => {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    return [stats?.ino, stats?.birthtimeMs];
  });
  return JSON.stringify([rules, identities]);
}

/** Marked as literal, since a name such as `[id]` would be read as a pattern. A missing path would get a placeholder. */
const existing = (files: string[]) =>
  files.filter((file) => fs.existsSync(file)).map((file) => ({ path: file, literal: true as const }));

/** The library leaves these writable for another program. */
const foreignFolders = () => ['/tmp/claude', path.join(os.homedir(), '.claude/debug')];

export type LaunchConfig = Omit<SandboxRuntimeConfig, 'network'> & {
  network: Partial<SandboxRuntimeConfig['network']>;
};

/** What lies around a project that is a sub-folder of a worktree. A rule for the whole would make the project read-only. */
function restOfWorktree(home: string, folder: string): string[] {
  const parent = path.dirname(folder);
  if (!isInside(path.join(home, 'worktrees'), path.dirname(parent))) return [];
  const entries = fs.readdirSync(parent, { withFileTypes: true }).filter((entry) => !entry.isSymbolicLink());
  const beside = entries.map(({ name }) => path.join(parent, name)).filter((file) => file !== folder);
  return [...beside, ...restOfWorktree(home, parent)];
}

export function libraryConfig(rules: Rules, { root, home, temp }: Places, caches: string[]): LaunchConfig {
  const ownProject = isInside(home, root) ? [root] : [];
  const reading = {
    denyRead: existing([home, ...rules.masked]),
    allowRead: existing([path.join(home, 'outputs'), ...restOfWorktree(home, root), ...ownProject]),
  };
  if (rules.open) {
    return {
      filesystem: {
        ...reading,
        allowWrite: existing(['/', ...ownProject]),
        denyWrite: existing(rules.readOnly),
        allowGitConfig: true,
      },
      // With no list of hosts, the library leaves the network alone.
      network: { allowAllUnixSockets: true },
      allowPty: true,
    };
  }
  return {
    filesystem: {
      ...reading,
      allowWrite: existing([temp, ...rules.writable, ...caches]),
      denyWrite: existing([...rules.readOnly, ...foreignFolders()]),
    },
    network: { allowedDomains: [], deniedDomains: [], allowLocalBinding: true },
    allowPty: true,
  };
}
