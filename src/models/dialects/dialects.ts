// A dialect is how one model family is addressed. docs/dialects.md describes its folder.

import path from 'node:path';
import { promptsFolder } from '../../platform/prompt-files.ts';
import { Problem } from '../../protocol/problem.ts';
import { patchTool } from '../../protocol/tools.ts';
import { SeenFiles } from '../../safety/held-files/seen-files.ts';
import { type DialectFolder, dialectFoldersIn, type Manifest, readDialectFolder } from './folder.ts';
import { bestMatch } from './patterns.ts';
import { renderPrompt } from './system-prompt.ts';

export interface Dialect extends Required<Omit<Manifest, 'extends'>> {
  name: string;
  /** The last folder that contributed to it. */
  folder: string;
  /** The system prompt, rendered on first use. A broken one throws a Problem. */
  system(): string;
  offers(toolName: string): boolean;
}

/** Serves the models that no pattern matches, and is what a dialect extends unless it says otherwise. */
const fallback = 'default';

const toolSets: Record<Dialect['tools'], Dialect['offers']> = {
  edit: (name) => name !== patchTool,
  patch: (name) => name !== 'edit' && name !== 'write',
  minimal: (name) => ['read', 'edit', 'write', 'shell', 'skill', 'mcp_search', 'mcp_call'].includes(name),
};

/** The folders that make up a dialect, each overriding those before it. */
function lineage(name: string, folders: DialectFolder[], heirs: string[] = []): DialectFolder[] {
  const own = folders.filter((folder) => folder.name === name);
  const extending = own.findLast(({ manifest }) => manifest.extends);
  if (name === fallback && !extending) return own;
  const parent = extending?.manifest.extends ?? fallback;
  const refuse = (cause: string) => new Problem('dialect.invalid', `${extending?.manifestFile}: "extends": ${cause}.`);
  if (!folders.some((folder) => folder.name === parent)) throw refuse(`there is no dialect "${parent}"`);
  if (name === fallback || [...heirs, name].includes(parent)) throw refuse(`"${parent}" leads back to "${name}"`);
  return [...lineage(parent, folders, [...heirs, name]), ...own];
}

function assemble(name: string, folders: DialectFolder[]): Dialect {
  const chain = lineage(name, folders);
  const own = chain.filter((folder) => folder.name === name);
  const field = <Key extends keyof Manifest>(from: DialectFolder[], key: Key) =>
    from.findLast(({ manifest }) => manifest[key] !== undefined)?.manifest[key];
  const tools = field(chain, 'tools') ?? 'edit';
  const narration = field(chain, 'narration') ?? 'text';
  let system: string | undefined;
  return {
    name,
    folder: own.at(-1)?.path ?? '',
    description: field(own, 'description') ?? '',
    models: field(own, 'models') ?? [],
    tools,
    narration,
    encoding: field(chain, 'encoding') ?? 'native',
    system() {
      system ??= renderPrompt(new Map(chain.flatMap(({ parts }) => [...parts])), tools, narration);
      return system;
    },
    offers: toolSets[tools],
  };
}

/** In the order of their last folders, so that the user's and the project's come last. */
function assembleAll(folders: DialectFolder[]): Dialect[] {
  const names = folders.map(({ name }) => name);
  return names.filter((name, index) => names.lastIndexOf(name) === index).map((name) => assemble(name, folders));
}

function orProblem<Value>(work: () => Value): Value | Problem {
  try {
    return work();
  } catch (error) {
    if (error instanceof Problem) return error;
    throw error;
  }
}

/** Leaves out each custom folder that breaks a dialect. One may extend a later one, so a refused one is tried again. */
function admit(builtIn: DialectFolder[], custom: DialectFolder[]): { dialects: Dialect[]; refusals: Problem[] } {
  let dialects = assembleAll(builtIn);
  const admitted = new Set<DialectFolder>();
  for (;;) {
    const waiting = custom.filter((folder) => !admitted.has(folder));
    const refusals: Problem[] = [];
    for (const candidate of waiting) {
      const folders = [...builtIn, ...custom.filter((folder) => folder === candidate || admitted.has(folder))];
      const result = orProblem(() => {
        const all = assembleAll(folders);
        for (const dialect of all) dialect.system();
        return all;
      });
      if (result instanceof Problem) refusals.push(result);
      else {
        dialects = result;
        admitted.add(candidate);
      }
    }
    if (refusals.length === waiting.length) return { dialects, refusals };
  }
}

/** Cached, since these never change and every turn needs them. */
let builtInFolders: DialectFolder[] | undefined;

/** The built-in dialects, then the user's, then the project's. A broken folder is skipped and reported. */
export function loadDialects({ home, root, trusted }: { home: string; root?: string; trusted: boolean }): {
  dialects: Dialect[];
  problems: string[];
} {
  const problems: string[] = [];
  const orReport = <Value>(work: () => Value[]): Value[] => {
    const result = orProblem(work);
    if (!(result instanceof Problem)) return result;
    problems.push(result.message);
    return [];
  };

  const [seen, disk] = [new SeenFiles(home), new SeenFiles()];
  const userPlace = path.resolve(home, 'dialects');
  const projectPlace = root === undefined ? userPlace : path.resolve(root, '.sightline', 'dialects');
  const paths = orReport(() => dialectFoldersIn(userPlace, seen));
  const projectPaths = projectPlace === userPlace ? [] : orReport(() => dialectFoldersIn(projectPlace, seen));
  if (trusted) paths.push(...projectPaths);
  else if (projectPaths.length > 0) {
    problems.push(`${projectPlace} is not loaded: a dialect replaces the system prompt. Trust the project to use it.`);
  }

  builtInFolders ??= dialectFoldersIn(path.join(promptsFolder, 'dialects'), disk).map((folder) =>
    readDialectFolder(folder, disk),
  );
  const custom = paths.flatMap((folder) => orReport(() => [readDialectFolder(folder, seen)]));
  const { dialects, refusals } = admit(builtInFolders, custom);
  return { dialects, problems: [...problems, ...refusals.map(({ message }) => message)] };
}

type Route = { dialect: Dialect; pattern: string };

/** Cached, since every step needs a route and there are many patterns to try. */
const knownRoutes = new WeakMap<Dialect[], Map<string, Route | undefined>>();

function routeOf(dialects: Dialect[], modelName: string): Route | undefined {
  const known = knownRoutes.get(dialects) ?? new Map<string, Route | undefined>();
  if (!known.has(modelName)) {
    const routes = dialects.flatMap((dialect) => dialect.models.map((pattern) => ({ dialect, pattern })));
    knownRoutes.set(dialects, known.set(modelName, bestMatch(routes, modelName)));
  }
  return known.get(modelName);
}

/** `modelName` is PROVIDER/ID. There is no `pattern` when the dialect was chosen by name or nothing matched. */
export function routeDialect(
  dialects: Dialect[],
  modelName: string,
  chosenName?: string,
): { dialect: Dialect; pattern?: string } {
  const route = chosenName ? undefined : routeOf(dialects, modelName);
  if (route) return route;
  const dialect = dialects.find(({ name }) => name === (chosenName || fallback).toLowerCase());
  if (dialect) return { dialect };
  const names = dialects.map(({ name }) => name).sort();
  throw new Problem('dialect.unknown', `There is no dialect "${chosenName}". Choose one of: ${names.join(', ')}.`);
}
