// Where each coding agent keeps a user's set-up. Everything is read in place, and none of it is ever written.

import os from 'node:os';
import path from 'node:path';
import { type Folders, resolvePath } from '../platform/paths.ts';
import { topOf } from '../platform/repository.ts';
import { SeenFiles } from '../safety/held-files/seen-files.ts';

type Category = 'instructions' | 'rules' | 'skills' | 'commands' | 'agents' | 'settings';

/** `user` is below the home folder unless `variable` moves it. Of `instructions`, the first that exists counts. */
type Layout = { owner: string; user?: string; variable?: string; project: string } & { [Name in Category]?: string[] };

const usual = { instructions: ['AGENTS.md'], skills: ['skills'], agents: ['agents'] };
const everything = { ...usual, rules: ['rules'], commands: ['commands'] };
const withOverride = ['AGENTS.override.md', 'AGENTS.md'];

/** Where two have something of the same name, the later wins. */
const layouts = [
  { owner: 'Cursor', user: '.cursor', project: '.cursor', rules: ['rules'], agents: ['agents'] },
  { owner: 'Cline', user: '.cline', project: '.cline', skills: ['skills'] },
  { owner: 'pi', user: '.pi/agent', project: '.pi', ...usual, commands: ['prompts'] },
  { owner: 'Kimi Code', user: '.kimi-code', variable: 'KIMI_CODE_HOME', project: '.kimi-code', ...usual },
  { owner: 'OpenCode', user: '.config/opencode', project: '.opencode', ...usual, commands: ['commands'] },
  {
    owner: 'Codex',
    user: '.codex',
    variable: 'CODEX_HOME',
    project: '.codex',
    ...usual,
    instructions: withOverride,
    commands: ['prompts'],
    settings: ['hooks.json'],
  },
  {
    owner: 'Claude Code',
    user: '.claude',
    variable: 'CLAUDE_CONFIG_DIR',
    project: '.claude',
    ...everything,
    instructions: ['CLAUDE.md'],
    settings: ['settings.json', 'settings.local.json'],
  },
  { owner: 'Shared', user: '.agents', project: '.agents', ...usual },
  { owner: 'Sightline', project: '.sightline', ...everything, settings: ['hooks.json'] },
] as const satisfies Layout[];

export type Owner = (typeof layouts)[number]['owner'];

/** The instruction files that any folder of a project may hold. Of each line, the first that exists counts. */
const folderInstructions: [Owner, string[]][] = [
  ['Shared', withOverride],
  ['Claude Code', ['CLAUDE.md']],
  ['Claude Code', ['.claude/CLAUDE.md']],
  ['Claude Code', ['CLAUDE.local.md']],
];

/** Read only in a folder that has none of the above, since they usually say the same. */
const otherInstructions: [Owner, string[]][] = [
  ['Cursor', ['.cursorrules']],
  ['Shared', ['GEMINI.md']],
];

export interface Place {
  path: string;
  owner: Owner;
  scope: 'user' | 'project';
  /** The folder to which it applies. */
  folder: string;
}

/** From `top` down to `folder`, which must lie inside it. */
export const foldersDown = (top: string, folder: string): string[] =>
  folder === top ? [top] : [...foldersDown(top, path.dirname(folder)), folder];

/** Lists the folders that may hold project settings, skipping a parent whose `.sightline` is the data folder. */
export const settingsFolders = ({ root, home }: Folders): string[] =>
  foldersDown(topOf(root), root).filter(
    (folder) => folder === root || resolvePath(folder, '.sightline') !== resolvePath('/', home),
  );

const existing = (seen: SeenFiles, folder: string, names: readonly string[] = []) =>
  names.map((name) => path.join(folder, name)).filter((file) => seen.exists(file));

function userFolder({ user, variable }: Layout, home: string): string {
  const moved = variable && process.env[variable];
  return moved ? resolvePath(process.cwd(), moved) : user ? path.join(os.homedir(), user) : home;
}

/** The places that exist, each once: the user's, then the project's from the top of its repository down. */
export function placesOf(category: Category, { root, home }: Folders): Place[] {
  const seen = new SeenFiles(home);
  const find = (scope: Place['scope'], folder: string) =>
    layouts.flatMap((layout: Layout & { owner: Owner }) => {
      const base = scope === 'user' ? userFolder(layout, home) : path.join(folder, layout.project);
      const found = existing(seen, base, layout[category]).slice(0, category === 'instructions' ? 1 : undefined);
      return found.map((file): Place => ({ path: file, owner: layout.owner, scope, folder }));
    });
  const folders = category === 'instructions' ? [] : foldersDown(topOf(root), root);
  return onceEach(seen, [...find('user', root), ...folders.flatMap((folder) => find('project', folder))]);
}

export function instructionsIn(folder: string, home: string): Place[] {
  const seen = new SeenFiles(home);
  const find = (lines: [Owner, string[]][]) =>
    lines.flatMap(([owner, names]) =>
      existing(seen, folder, names)
        .slice(0, 1)
        .map((file): Place => ({ path: file, owner, scope: 'project', folder })),
    );
  const found = find(folderInstructions);
  return found.length > 0 ? found : find(otherInstructions);
}

function onceEach<Found extends Place>(seen: SeenFiles, places: Found[]): Found[] {
  return [...Map.groupBy(places, (place) => seen.real(place.path)).values()].flatMap((same) => same.slice(0, 1));
}

const deepest = 4;
/** A place may be a link to any folder, however big. */
const mostEntries = 5000;
const extensions = { rules: /\.mdc?$/i, commands: /\.md$/i, agents: /\.(md|toml)$/i };

/** Lists each file once, however it is linked. `name` is its path below the place, without its extension. */
export function filesOf(category: keyof typeof extensions | 'skills', folders: Folders): (Place & { name: string })[] {
  const seen = new SeenFiles(folders.home);
  let left = 0;
  const below = (folder: string, depth: number): string[] => {
    left = depth === 0 ? mostEntries : left - 1;
    if (left < 0) return [];
    const skill = category === 'skills' ? existing(seen, folder, ['SKILL.md']) : [];
    if (skill.length > 0 || depth === deepest) return skill;
    return entriesOf(seen, folder).flatMap((file) =>
      category !== 'skills' && extensions[category].test(file) ? [file] : below(file, depth + 1),
    );
  };
  const named = (place: Place, file: string) =>
    category === 'skills'
      ? path.basename(path.dirname(file))
      : path
          .relative(place.path, file)
          .replace(/\.\w+$/, '')
          .replaceAll(path.sep, ':');
  return onceEach(
    seen,
    placesOf(category, folders).flatMap((place) =>
      below(place.path, 0).map((file) => ({ ...place, path: file, name: named(place, file) })),
    ),
  );
}

function entriesOf(seen: SeenFiles, folder: string): string[] {
  try {
    const names = seen.list(folder).filter((name) => !/^(\.|node_modules$|readme\.md$)/i.test(name));
    return names.sort().map((name) => path.join(folder, name));
  } catch {
    return [];
  }
}
