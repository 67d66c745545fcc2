// Files through which an agent could widen its own rights, or get code run outside the sandbox.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fromNulList, gitIn } from '../../platform/git.ts';
import { isInside, resolvePath, statsOf } from '../../platform/paths.ts';
import { repositoryRoot } from '../../platform/repository.ts';
import { FileFinder } from '../secrets/file-finder.ts';
import { readSmallFile } from '../secrets/secret-files.ts';
import { hasProtectedName, protectedPart, readerOf } from './protected-names.ts';

export interface ProtectedPaths {
  /** Instructions, agent settings, and what the user's terminal or git would run from the working tree. */
  settings: string[];
  /** Those of them that the user's git would run unasked, which not even a checkout may rewrite. */
  runByGit: string[];
  /** The repository's data, and the `.git` file that points to it, if there is one. */
  git: string[];
  /** Hooks, configuration and pointers, which decide what git runs. They stay read-only even for a commit. */
  gitControl: string[];
}

/** One search of a project. Unlike `paths`, the other lists leave a link as it is. */
export interface Survey {
  paths: ProtectedPaths;
  named: string[];
  /** The hooks folders and included files in the working tree that git's configuration names. They need not exist. */
  namedByGit: string[];
  /** Every file that git's configuration includes. */
  included: string[];
  /** Where git's control files are or would be. */
  control: string[];
  tops: string[];
}

/** Git is run once for each repository, so only this many of the nearest are examined. */
const mostRepositories = 20;
const recentMs = 1000;

const isGitName = (name: string) => name.toLowerCase() === '.git';

const finders = new Map<string, FileFinder>();

function findProtected(root: string): Promise<string[]> {
  const wanted = (file: string) => hasProtectedName(file) || isGitName(path.basename(file));
  const finder = finders.get(root) ?? new FileFinder(root, wanted);
  finders.set(root, finder);
  return finder.find();
}

function direntsIn(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

const children = (folder: string) =>
  direntsIn(folder).flatMap((entry) => (entry.isDirectory() ? path.join(folder, entry.name) : []));

const isGitFolder = (folder: string) => fs.existsSync(path.join(folder, 'HEAD'));

/** A submodule's name may hold slashes, so its data may lie several folders down. */
const submodules = (folder: string): string[] =>
  children(folder).flatMap((inner) => (isGitFolder(inner) ? [inner] : submodules(inner)));

function controlFiles(gitFolder: string): string[] {
  const own = ['hooks', 'config', 'config.worktree', 'commondir', 'gitdir'].map((name) => path.join(gitFolder, name));
  const inner = [...children(path.join(gitFolder, 'worktrees')), ...submodules(path.join(gitFolder, 'modules'))];
  return [...own, ...inner.flatMap(controlFiles)];
}

/** Where the links in a hooks folder lead. A project often keeps the scripts themselves in its working tree. */
const linkedHooks = (folder: string) =>
  direntsIn(folder).flatMap((entry) => (entry.isSymbolicLink() ? resolvePath(folder, entry.name) : []));

const pointerIn = (entry: string) => /^gitdir: *(.+?)\s*$/m.exec(readSmallFile(entry))?.[1];

export const gitFolderOf = (entry: string): string => resolvePath(path.dirname(entry), pointerIn(entry) ?? entry);

/** The data behind one `.git`, which is a folder, or a file that names one. */
function repository(entry: string): Pick<ProtectedPaths, 'git' | 'gitControl'> {
  const pointer = pointerIn(entry);
  const own = gitFolderOf(entry);
  // A pointer to anything else must not make that place writable for commits.
  if (!isGitFolder(own)) return { git: pointer ? [entry] : [own], gitControl: pointer ? [entry] : [own] };
  const shared = resolvePath(own, readSmallFile(path.join(own, 'commondir')).trim() || '.');
  const common = isGitFolder(shared) ? shared : own;
  const pointers = pointer ? [entry] : [];
  return { git: [...pointers, own, common], gitControl: [...pointers, ...controlFiles(own), ...controlFiles(common)] };
}

/** Returns the real paths that exist, sorted, without those that lie inside another. */
function outermost(paths: string[]): string[] {
  const real = [...new Set(paths.filter((file) => fs.existsSync(file)).map((file) => resolvePath('/', file)))].sort();
  return real.filter((file) => !real.some((other) => other !== file && isInside(other, file)));
}

const surveys = new WeakMap<ProtectedPaths, { survey: Survey; at: number }>();

export async function surveyOf(root: string): Promise<Survey> {
  const found = await findProtected(root);
  const isGit = (file: string) => isGitName(path.basename(file));
  const mainTop = repositoryRoot(root);
  const nearest = mainTop ? [path.join(mainTop, '.git')] : [];
  const entries = [...new Set([...nearest, ...found.filter(isGit)])];
  const repositories = entries.map((entry) => ({ top: path.dirname(entry), ...repository(entry) }));
  // A nested pointer is a file that a command could have made, so it counts only for data of the project's own.
  const [main] = repositories.slice(0, nearest.length);
  const ours = (file: string) => [root, ...(main?.git ?? [])].some((folder) => isInside(folder, file));
  const all = (kind: 'git' | 'gitControl') =>
    repositories.flatMap((one) => (one === main ? one[kind] : one[kind].filter(ours)));
  const data = all('git');
  const git = outermost(data);

  const asked = repositories.slice(0, mostRepositories);
  const isConfig = (file: string) => /^config(\.worktree)?$/.test(path.basename(file));
  const places = await Promise.all(
    asked.map(({ top, gitControl }) => placesNamedByGit(top, gitControl.filter(isConfig))),
  );
  const included = places.flatMap((one) => one.included);
  const linked = all('gitControl')
    .filter((file) => path.basename(file) === 'hooks')
    .flatMap(linkedHooks);
  const byGit = [...places.flatMap((one) => one.hooks), ...linked, ...included].filter((file) => {
    const real = resolvePath('/', file);
    return (ours(file) || ours(real)) && !isInside(real, root);
  });
  const inGitData = (file: string) => git.some((folder) => isInside(folder, file));
  const namedByGit = byGit.filter((file) => !inGitData(file));
  const named = found.filter((file) => !isGit(file));
  const gitControl = [...all('gitControl'), ...byGit.filter(inGitData)];
  const pointers = entries.filter((entry) => statsOf(entry)?.isDirectory() === false);
  const survey = {
    paths: {
      settings: outermost([...named, ...namedByGit]),
      runByGit: outermost([...named.filter((file) => readerOf(file) === 'git'), ...namedByGit]),
      git,
      gitControl: outermost(gitControl),
    },
    named,
    namedByGit,
    included,
    // Data that is not yet a repository controls nothing, and is looked at once it is one.
    control: [...new Set([...pointers, ...gitControl.filter((file) => !data.includes(file))])],
    tops: asked.map(({ top }) => top),
  };
  surveys.set(survey.paths, { survey, at: Date.now() });
  return survey;
}

export const protectedPaths = async (root: string): Promise<ProtectedPaths> => (await surveyOf(root)).paths;

/** The search that gave these paths, if it was a moment ago. */
export function recentSurvey(paths: ProtectedPaths): Survey | undefined {
  const made = surveys.get(paths);
  return made && Date.now() - made.at < recentMs ? made.survey : undefined;
}

/** Says why a real path is protected, if it is. It also knows paths that do not exist yet. */
export async function protection(root: string): Promise<(file: string) => 'settings' | 'git' | undefined> {
  const { paths: existing, namedByGit } = await surveyOf(root);
  const settings = [...existing.settings, ...namedByGit.map((file) => resolvePath('/', file))];
  return (file) => {
    // The project may itself lie in a folder of such a name, as Sightline's own worktrees do.
    const base = isInside(root, file) ? root : os.homedir();
    const names = path.relative(base, file).split(path.sep);
    const within = (paths: string[]) => paths.some((folder) => isInside(folder, file) && !isInside(folder, root));
    if (names.some(isGitName) || within(existing.git)) return 'git';
    return protectedPart(base, file) || within(settings) ? 'settings' : undefined;
  };
}

const seconds = 5;

const hookNames = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg
  commit-msg post-commit pre-rebase post-checkout post-merge pre-push reference-transaction pre-auto-gc post-rewrite
  sendemail-validate post-index-change`.split(/\s+/);

/** The paths are absolute, with their links unresolved. They need not exist. */
interface GitPlaces {
  hooks: string[];
  included: string[];
}

interface Named {
  places: GitPlaces;
  /** Git is asked again when one of these changes. */
  sources: string[];
  stamp: string;
}

const known = new Map<string, Named>();

function stampOf(files: string[]): string {
  const stamp = (file: string) => {
    const stats = fs.existsSync(file) ? fs.statSync(file, { throwIfNoEntry: false }) : undefined;
    return `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
  };
  return files.map(stamp).join();
}

const placed = (base: string, value: string) => path.resolve(base, value.replace(/^~(?=\/)/, os.homedir()));

/** Finds the hooks folder and included files that git's configuration names. `own` are the repository's files. */
async function placesNamedByGit(top: string, own: string[]): Promise<GitPlaces> {
  const last = known.get(top);
  if (last && own.every((file) => last.sources.includes(file)) && last.stamp === stampOf(last.sources)) {
    return last.places;
  }
  const usual = [...own, path.join(os.homedir(), '.gitconfig'), path.join(os.homedir(), '.config/git/config')];
  const before = stampOf(usual);
  const git = gitIn(top, {}, {}, seconds);
  const fields = await git(['config', '--list', '--show-origin', '-z']).then(fromNulList, () => {});
  // Breaking the configuration must not lift the protection of what it named.
  const places: GitPlaces = (!fields && last?.places) || { hooks: [], included: [] };
  const others = fields ? [] : (last?.sources ?? []);
  for (let at = 0; fields && at < fields.length; at += 2) {
    const origin = /^file:(.*)/s.exec(fields[at] ?? '')?.[1];
    const [, key = '', value] = /^([^\n]*)\n(.+)/s.exec(fields[at + 1] ?? '') ?? [];
    if (origin === undefined || value === undefined) continue;
    const file = path.resolve(top, origin);
    others.push(file);
    if (key === 'core.hookspath') {
      const folder = placed(top, value);
      places.hooks.push(...(folder === top ? hookNames.map((name) => path.join(top, name)) : [folder]));
    } else if (/^include(if\..*)?\.path$/s.test(key)) {
      const included = placed(path.dirname(file), value);
      places.included.push(included);
      others.push(included);
    }
  }
  const sources = [...new Set([...usual, ...others])];
  known.set(top, { places, sources, stamp: before === stampOf(usual) ? stampOf(sources) : '' });
  return places;
}
