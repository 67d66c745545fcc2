import os from 'node:os';
import path from 'node:path';
import { statsOf } from '../../platform/paths.ts';

const agentFiles = ['AGENTS.md', 'AGENTS.override.md', 'CLAUDE.md', 'CLAUDE.local.md', 'GEMINI.md', '.cursorrules'];
const agentFolders = '.sightline .claude .agents .codex .cursor .gemini .opencode .kimi-code .cline .pi'.split(' ');
const fixedNames = [...agentFiles, ...agentFolders, '.mcp.json', '.envrc', '.envrc.local', '.mise', '.husky'];
const spellings = new Map(fixedNames.map((name) => [name.toLowerCase(), name]));

/** Who opens a file: an agent, the user's terminal (direnv and mise), or git. */
export type Reader = 'agent' | 'terminal' | 'git';

/** How the program that opens a file of this name spells it. */
function spellingOf(file: string): string | undefined {
  const name = path.basename(file).toLowerCase();
  const fixed = spellings.get(name);
  if (fixed || /^(\.?mise(\..+)?|\.miserc)\.toml$/.test(name)) return fixed ?? name;
  if (!/^(mise|config\.|conf\.d$)/.test(name)) return undefined;
  const parent = path.basename(path.dirname(file)).toLowerCase();
  if (parent === '.config' && name.startsWith('mise')) return name;
  return parent === 'mise' && /^(config(\..+)?\.toml|conf\.d)$/.test(name) ? name : undefined;
}

/** Whether the disk takes `a` and `A` for one name there, as macOS and Windows usually do. */
export function foldsCase(place: string): boolean {
  const [folder, name] = [path.dirname(place), path.basename(place)];
  if (folder === place) return process.platform !== 'linux';
  const other = name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase();
  const own = other === name ? undefined : statsOf(place);
  return own ? statsOf(path.join(folder, other))?.ino === own.ino : foldsCase(folder);
}

/** Judges only the last name of the path, which need not exist. */
export function hasProtectedName(file: string): boolean {
  const spelling = spellingOf(file);
  if (!spelling) return false;
  const name = path.basename(file);
  // A mise file may carry an environment's name in any letter case.
  return name === spelling || /^(\.?mise|config)\..+\.toml$/.test(name) || foldsCase(file);
}

/** The outermost path with a protected name on the way from `base` to `file`. */
export function protectedPart(base: string, file: string): string | undefined {
  let place = base;
  for (const name of path.relative(base, file).split(path.sep)) {
    place = path.join(place, name);
    if (hasProtectedName(place)) return place;
  }
  return undefined;
}

export function readerOf(named: string): Reader {
  const name = path.basename(named).toLowerCase();
  if (name === '.husky') return 'git';
  return spellings.has(name) && !/^\.(envrc|mise)/.test(name) ? 'agent' : 'terminal';
}

/** Other people's code and build output: big, and not where a project keeps its own settings. */
export const unsearched = new Set(
  `.git .hg .svn node_modules bower_components .pnpm-store .venv venv site-packages __pycache__ .tox .mypy_cache
   .pytest_cache .ruff_cache vendor target .next .nuxt .turbo .cache .terraform Pods`.split(/\s+/),
);

const userSetup = /^(rules|skills|commands|agents|prompts|hooks|(settings.*|hooks|mcp)\.json|config\.toml|.*\.md)$/;

/** What lies in a protected folder but is no part of a set-up: packages, whole checkouts, and other agents' logs. */
export function isClutter(file: string): boolean {
  const [folder, name] = [path.dirname(file), path.basename(file)];
  if (/^(node_modules|\.git|\.venv|\.DS_Store)$|\.pyc$/.test(name)) return true;
  if (!agentFolders.includes(path.basename(folder))) return false;
  return name === 'worktrees' || (path.dirname(folder) === os.homedir() && name !== 'agent' && !userSetup.test(name));
}

/** A folder of such a name would hide or break the file that a loader looks for, so it counts as a version of it. */
export const isFileName = (file: string): boolean =>
  agentFiles.includes(path.basename(file)) || /\.(md|json|toml)$/i.test(file);
