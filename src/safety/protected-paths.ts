// Files through which an agent could widen its own rights, or get code run outside the sandbox.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isInside, resolvePath } from '../workspace/paths.ts';
import { FileFinder } from './file-finder.ts';
import { readSmallFile } from './secret-files.ts';

/** Instruction files and agent settings, protected at any depth of the project. */
export const protectedNames = [
  'AGENTS.md',
  'AGENTS.override.md',
  'CLAUDE.md',
  'CLAUDE.local.md',
  'GEMINI.md',
  '.sightline',
  '.claude',
  '.agents',
  '.codex',
  '.cursor',
  '.cursorrules',
  '.gemini',
  '.opencode',
  '.kimi-code',
  '.cline',
  '.pi',
  '.mcp.json',
];

export interface ProtectedPaths {
  settings: string[];
  /** The repository's data, and the `.git` file that points to it, if there is one. */
  git: string[];
  /** Hooks, configuration and pointers, which decide what git runs. They stay read-only even for a commit. */
  gitControl: string[];
}

// Compared without case, as macOS and Windows do.
const settingNames = new Set(protectedNames.map((name) => name.toLowerCase()));
const isSettingName = (name: string) => settingNames.has(name.toLowerCase());
const isGitName = (name: string) => name.toLowerCase() === '.git';

const finders = new Map<string, FileFinder>();

function findProtected(root: string): Promise<string[]> {
  const wanted = (file: string) => isSettingName(path.basename(file)) || isGitName(path.basename(file));
  const finder = finders.get(root) ?? new FileFinder(root, wanted);
  finders.set(root, finder);
  return finder.find();
}

function nearestGit(folder: string): string[] {
  const entry = path.join(folder, '.git');
  if (fs.existsSync(entry)) return [entry];
  return path.dirname(folder) === folder ? [] : nearestGit(path.dirname(folder));
}

function children(folder: string): string[] {
  try {
    const entries = fs.readdirSync(folder, { withFileTypes: true });
    return entries.filter((entry) => entry.isDirectory()).map((entry) => path.join(folder, entry.name));
  } catch {
    return [];
  }
}

const isGitFolder = (folder: string) => fs.existsSync(path.join(folder, 'HEAD'));

/** A submodule's name may hold slashes, so its data may lie several folders down. */
const submodules = (folder: string): string[] =>
  children(folder).flatMap((inner) => (isGitFolder(inner) ? [inner] : submodules(inner)));

function controlFiles(gitFolder: string): string[] {
  const own = ['hooks', 'config', 'config.worktree', 'commondir', 'gitdir'].map((name) => path.join(gitFolder, name));
  const inner = [...children(path.join(gitFolder, 'worktrees')), ...submodules(path.join(gitFolder, 'modules'))];
  return [...own, ...inner.flatMap(controlFiles)];
}

/** The data behind one `.git`, which is a folder, or a file that names one. */
function repository(entry: string): Pick<ProtectedPaths, 'git' | 'gitControl'> {
  const pointer = /^gitdir: *(.+?)\s*$/m.exec(readSmallFile(entry))?.[1];
  const own = resolvePath(path.dirname(entry), pointer ?? entry);
  // A pointer to anything else must not make that place writable for commits.
  if (!isGitFolder(own)) return { git: pointer ? [entry] : [own], gitControl: pointer ? [entry] : [own] };
  const shared = resolvePath(own, readSmallFile(path.join(own, 'commondir')).trim() || '.');
  const common = isGitFolder(shared) ? shared : own;
  const pointers = pointer ? [entry] : [];
  return { git: [...pointers, own, common], gitControl: [...pointers, ...controlFiles(own), ...controlFiles(common)] };
}

/** Real, sorted, and without those that lie inside another. */
function outermost(paths: string[]): string[] {
  const real = [...new Set(paths.filter((file) => fs.existsSync(file)).map((file) => resolvePath('/', file)))].sort();
  return real.filter((file) => !real.some((other) => other !== file && isInside(other, file)));
}

/** The protected paths that exist now, for the sandbox to make read-only. */
export async function protectedPaths(root: string): Promise<ProtectedPaths> {
  const found = await findProtected(root);
  const isGit = (file: string) => isGitName(path.basename(file));
  // A nested pointer is a file that a command could have made, so it counts only for data of the project's own.
  const [main] = nearestGit(root).map(repository);
  const ours = (file: string) => [root, ...(main?.git ?? [])].some((folder) => isInside(folder, file));
  const nested = found.filter(isGit).map(repository);
  const all = (kind: 'git' | 'gitControl') => [
    ...(main?.[kind] ?? []),
    ...nested.flatMap((one) => one[kind]).filter(ours),
  ];
  return {
    settings: outermost(found.filter((file) => !isGit(file))),
    git: outermost(all('git')),
    gitControl: outermost(all('gitControl')),
  };
}

/** Says why a real path is protected, if it is. It also knows paths that do not exist yet. */
export async function protection(root: string): Promise<(file: string) => 'settings' | 'git' | undefined> {
  const existing = await protectedPaths(root);
  return (file) => {
    // The project may itself lie in a folder of such a name, as Sightline's own worktrees do.
    const names = path.relative(isInside(root, file) ? root : os.homedir(), file).split(path.sep);
    const within = (paths: string[]) => paths.some((folder) => isInside(folder, file) && !isInside(folder, root));
    if (names.some(isGitName) || within(existing.git)) return 'git';
    return names.some(isSettingName) || within(existing.settings) ? 'settings' : undefined;
  };
}
