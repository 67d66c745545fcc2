// Suggests deny rules that would enforce a pinned prohibition. The user can edit them before they apply.
import fs from 'node:fs';
import path from 'node:path';
import { displayPath, isInside, targetStatsOf } from '../../platform/paths.ts';
import { checkRule, ruleForCommand } from '../../safety/policy/rules.ts';
import { projectFiles } from '../../workspace/files/file-search.ts';
import type { FileAct } from './acts.ts';
import type { Command } from './commands.ts';
import { addingCommands } from './dependencies.ts';
import { forbiddenBy } from './meaning.ts';
import { isAt, isLeftover, mayBeAt, type Place } from './places.ts';

/** More places than this are covered by a rule with a wildcard. */
const mostPlaces = 6;
/** Beyond this many, rules could not be read or checked by the user. */
const mostRules = 60;

const literal = (file: string) => file.replace(/[*?{}\\]/g, '\\$&');

/** A name that the root does not have is looked for among `files`, deeper in the project. */
function patternsFor(name: string, root: string, files: string[]): string[] {
  if (/^[/~]/.test(name) && !isInside(root, name) && !fs.existsSync(path.join(root, name))) return [name];
  const file = isInside(root, name) && path.isAbsolute(name) ? name : path.join(root, name);
  if (name.includes('*')) return [displayPath(root, file)];
  const stats = targetStatsOf(file);
  const bare = name.replace(/\/$/, '');
  const found = new Set<string>();
  for (const other of stats ? [] : files) {
    const at = other.indexOf(`/${bare}/`);
    if (at >= 0) found.add(`${literal(other.slice(0, at))}/${bare}/**`);
    else if (other.endsWith(`/${name}`)) found.add(literal(other));
  }
  if (found.size > 0) return found.size > mostPlaces ? [`**/${bare}`] : [...found].sort();
  return [displayPath(root, file) + (name.endsWith('/') || stats?.isDirectory() ? '/**' : '')];
}

/** A rule cannot say "all but", so this names each largest folder or file that holds nothing else. */
function covering(banned: string[], free: string[]): string[] {
  const foldersOf = (file: string) => [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index));
  const mixed = new Set(free.flatMap(foldersOf));
  const wholes = banned.map((file) => {
    const folder = foldersOf(file).find((one) => !mixed.has(one));
    return folder === undefined ? literal(file) : `${literal(folder)}/**`;
  });
  return [...new Set(wholes)].sort();
}

/** Many neighbours share one rule, as in `src/{a.ts,b.ts}`. */
function joined(patterns: string[]): string[] {
  if (patterns.length <= mostPlaces) return patterns;
  const entries = patterns.map((pattern) => pattern.replace(/\/\*\*$/, ''));
  const groups = Map.groupBy(entries, (entry) => (entry.includes(',') ? entry : path.posix.dirname(entry)));
  return [...groups].map(([folder, [first = '', ...more]]) =>
    more.length === 0 ? first : `${folder}/{${[first, ...more].map((entry) => path.posix.basename(entry)).join(',')}}`,
  );
}

/** Tests that lie beside the code are covered by the way in which they are named, such as `*.test.ts`. */
function byNaming(pattern: string): string {
  const name = path.posix.basename(pattern);
  const [ending] = /[._-](?:test|spec)s?\.\w+$/.exec(name) ?? [];
  return ending ? `*${ending}` : name.startsWith('test_') ? `test_*${path.posix.extname(name)}` : pattern;
}

function editPatterns({ places, except, changes }: FileAct, root: string, files: string[]): string[] {
  // A rule on edits would stop far more than new files, or than deleting one.
  if (!changes.includes('modified')) return [];
  const names = (among: Place[]) => among.flatMap((place) => (place.kind === 'named' ? [place.name] : []));
  if (except.length === 0 && changes.includes('added')) {
    if (places.some(({ kind }) => kind === 'anything')) return ['*'];
    if (names(places).length === places.length) return names(places).flatMap((name) => patternsFor(name, root, files));
  }
  const isBanned = (file: string) =>
    places.some((place) => isAt(place, { path: file, root })) &&
    !except.some((place) => mayBeAt(place, { path: file }));
  const kept = files.filter((file) => !isLeftover(file));
  const [banned, free] = [kept.filter(isBanned), kept.filter((file) => !isBanned(file))];
  // While they are few, the files are named one by one, which leaves room for new ones beside them.
  if (!changes.includes('added') && banned.length <= mostPlaces) return banned.map(literal).sort();
  const patterns = covering(banned, [...free, ...names(except).map((name) => name.replace(/^\.\//, ''))]);
  const areTests = except.length === 0 && places.every((place) => place.kind === 'tests' && !place.within);
  return joined(areTests ? [...new Set(patterns.map(byNaming))] : patterns);
}

function commandRules(command: Command, files: string[]): string[] {
  const shell = (...patterns: string[]) => patterns.map((pattern) => `shell(${pattern} *)`);
  switch (command.kind) {
    case 'words': {
      const [last = '', ...before] = command.words.toReversed();
      const optionAnywhere = last.startsWith('--') && before.length > 0;
      return optionAnywhere
        ? [`shell(${before.reverse().join(' ')} *${last}*)`]
        : [ruleForCommand('shell', command.words, true)];
    }
    case 'push':
      if (command.forced) return ['shell(git push *--force*)', ...shell('git push -f', 'git push * -f')];
      return shell(
        ...(command.branches?.flatMap((name) => [`git push * ${name}`, `git push *:${name}`]) ?? ['git push']),
      );
    case 'stage':
      return command.places.flatMap((place) =>
        place.kind === 'named' ? shell(`git add *${place.name.replace(/\/$/, '/*')}`) : [],
      );
    case 'dependency':
      return shell(...addingCommands(files).map((words) => `${words} *`));
    case 'check':
      return [];
  }
}

/** `files` is the project's listing. */
export function suggestRules(pinned: string, root: string, files: string[] = []): string[] {
  const rules = forbiddenBy(pinned).flatMap((act) => {
    if (act.kind === 'run') return commandRules(act.command, files);
    if (act.kind === 'files') return editPatterns(act, root, files).map((pattern) => `edit(${pattern})`);
    const unread = act.kind === 'read' ? act.places : [];
    return unread
      .flatMap((place) => (place.kind === 'named' ? patternsFor(place.name, root, files) : []))
      .map((pattern) => `read(${pattern})`);
  });
  return rules.length > mostRules ? [] : [...new Set(rules)].filter((rule) => !checkRule(rule));
}

/** Lists the project only for a pin that forbids something. Without the listing, only paths from the root are found. */
export async function rulesToEnforce(pinned: string, root: string): Promise<string[]> {
  if (forbiddenBy(pinned).length === 0) return [];
  return suggestRules(pinned, root, await projectFiles(root).catch(() => []));
}
