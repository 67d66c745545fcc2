// The files that a phrase names, such as "anything in migrations/" or "the existing tests".
import path from 'node:path';
import picomatch from 'picomatch';
import { isTestFile } from '../test-changes/test-files.ts';
import { after, codeSpace, type Read, startingWith } from './sentences.ts';

export type Place =
  /** A file, a folder or a pattern, as it was written. */
  | { kind: 'named'; name: string }
  /** `related` are those of the files named before them, as in "a.ts and its test". */
  | { kind: 'tests'; within?: Place[]; related?: boolean }
  /** `code` is all but tests and documents. */
  | { kind: 'anything' | 'code' | 'documents' };

const extensions = `[cm]?[jt]sx?|json[c5l]?|ya?ml|toml|ini|cfg|conf|lock|mdx?|rst|txt|pyi?|ipynb|go|mod|sum|rs|rb|java|kts?|swift|[ch](?:pp)?|cc|cs|php|sh|sql|html?|s?css|less|vue|svelte|xml|gradle|proto|tf|csv|snap|env|exs?|lua|dart|scala|prisma|graphql|svg|png`;
const fileName = new RegExp(
  `^(?:.*\\.(?:${extensions})|\\.[a-z][\\w.-]+|(?:Make|Docker|Gem|Rake|Proc|Jenkins)file)$`,
  'i',
);
const usualFolders = /^(?:migrations|vendor|node_modules|dist|src|lib|fixtures|third_party|testdata)$/;
const documents = /\.(?:mdx?|rst|adoc)$|(?:^|\/)docs?\/|(?:^|\/)(?:README|CHANGELOG)[^/]*$/;

const named = (...names: string[]): Place[] => names.map((name) => ({ kind: 'named', name }));

const determiner = startingWith(
  '(?:any|all|either)(?: one)?(?: of)?|the|my|our|your|an?|existing|current|original|whole|entire',
);
const container = startingWith(
  '(?:anything|everything|(?:\\w+ )?files?|code|stuff|things|fixtures|what is)(?: that is| that are)? (?:in|inside|under|within|below|beneath)(?: of)?',
  'contents? of|inside|under|within|in',
);
const tests = '(?:(?:failing|unit) )*(?:tests?|specs?)(?: files?| suite| cases?| code)?(?! folder| dir)';
const kinds: [RegExp, Place[]][] = [
  [startingWith(`(?:its|their|corresponding|related|matching) (?:own )?${tests}`), [{ kind: 'tests', related: true }]],
  [startingWith(tests), [{ kind: 'tests' }]],
  [startingWith('(?:docs|documentation)(?! folder| dir)(?: files?)?'), [{ kind: 'documents' }]],
  [startingWith('markdown files?'), named('*.md')],
  [startingWith('python files?'), named('*.py')],
  [startingWith('css files?'), named('*.css')],
  [startingWith('sql files?'), named('*.sql')],
  [startingWith('readme(?: files?)?'), named('README*')],
  [startingWith('change ?log'), named('CHANGELOG*')],
  [startingWith('lock ?files?'), named('*.lock', '*-lock.json', '*-lock.yaml', 'go.sum')],
  [startingWith('migration files'), named('migrations/')],
  [startingWith('(?:(?:source|production|application) )?code|source files'), [{ kind: 'code' }]],
  [startingWith('anything|everything|files?'), [{ kind: 'anything' }]],
];

function readName(text: string): Read<Place[]> | undefined {
  const found =
    /^(?:(file|folder|directory|dir) )?(?:`@?([^`]+)`|@?((?:[\w.*~/@+-]|[[(][\w.-]+[\])](?=[/.]))*[\w*/]))(?![\w'’])(?: (files?|folders?|director(?:y|ies)|dirs?|module|script)\b)?/i.exec(
      text,
    );
  if (!found) return undefined;
  const [all, before, quoted, bare = '', behind] = found;
  const name = quoted?.replaceAll(codeSpace, ' ') ?? bare;
  const rest = text.slice(all.length).trimStart();
  const noun = before ?? behind ?? '';
  if (/^(?:this|that|these|those|other|same|new|one|each|every|current|working|home|root|project|parent)$/i.test(name))
    return undefined;
  if (/^(?:\.\.\/|\w+:\/\/)|[;|=<>]|\(\)/.test(name) || / (?:-|\S*\/)/.test(name)) return undefined;
  if (/^(?:folder|dir)/i.test(noun) || usualFolders.test(name))
    return { value: named(name.replace(/\/?$/, '/')), rest };
  if (/^\.\w+$/.test(name) && behind === 'files') return { value: named(`*${name}`), rest };
  return /[/*]/.test(name) || fileName.test(name) ? { value: named(name), rest } : undefined;
}

function readPlace(text: string): Read<Place[]> | undefined {
  const inner = after(container, text) ?? after(determiner, text);
  const within = inner === undefined ? undefined : readPlace(inner);
  // "The file" is one that only the conversation knows.
  if (within?.value[0]?.kind === 'anything' && /^(?:the|my|our|your) (?!existing)/i.test(text)) return undefined;
  if (inner !== undefined) return within;
  const name = readName(text);
  if (name) return name;
  for (const [phrase, value] of kinds) {
    const rest = after(phrase, text);
    if (rest === undefined) continue;
    const folder = value[0]?.kind === 'tests' && container.test(rest) ? readPlace(rest) : undefined;
    return folder ? { value: [{ kind: 'tests', within: folder.value }], rest: folder.rest } : { value, rest };
  }
  return undefined;
}

const separator = /^(?:,? ?(?:and|or|nor|plus)\b|,)/i;
/** With a preposition, as in "the API of a.ts or b.ts", the names that follow would belong to this item. */
const otherThing =
  /^(?:the|any|our|my) (?:(?!(?:of|in|for|from|to|on|that|with|or|and)\b)[\w-]+ ?){1,3}(?=,|\bor\b|\band\b)/i;

/** Reads a list of places. With `some`, things in it that are not files, such as "the schema", are passed over. */
export function readPlaces(text: string, some = false): Read<Place[]> | undefined {
  const first = readPlace(text);
  const rest = first?.rest ?? (some ? after(otherThing, text) : undefined);
  if (rest === undefined) return undefined;
  const next = after(separator, rest);
  const more = next === undefined ? undefined : readPlaces(next, some);
  // In "leave a.ts, b.ts has the bug", the second name begins a clause of its own.
  const beginsClause = /^(?:is|are|has|have|should|must|can|will|needs?|instead|only)\b/i.test(more?.rest ?? '');
  if (!more || (first && beginsClause && !/^,? ?(?:and|or)\b/i.test(rest))) return first;
  return { value: [...(first?.value ?? []), ...more.value], rest: more.rest };
}

/** What running a project's tools leaves behind. */
export const isLeftover = (file: string): boolean =>
  /(?:^|\/)(?:node_modules|__pycache__|\.\w+_cache|\.cache|\.venv|venv|\.tox|\.gradle|\.next|\.nyc_output|\.hypothesis|coverage|htmlcov|test-results|[^/]+\.egg-info)\/|^(?:target|dist|build|out|tmp|\.git)\/|\.(?:pyc|log|tsbuildinfo|class|o)$|(?:^|\/)\.(?:coverage|eslintcache|DS_Store)$/.test(
    file,
  );

const isAbsolute = (file: string) => /^(?:[/~]|[a-z]:[\\/])/i.test(file);

export interface FileFacts {
  path: string;
  isNew?: boolean;
  /** The project's folder, against which an absolute name is read. */
  root?: string;
}

const matchers = new Map<string, (file: string) => boolean>();

function matchesPattern(pattern: string, file: string): boolean {
  const glob = pattern.replace(/[()[\]]/g, '\\$&');
  const matcher = matchers.get(glob) ?? picomatch([glob, `${glob}/**`], { dot: true });
  matchers.set(glob, matcher);
  return matcher(file);
}

function hasName(written: string, { path: file, isNew, root }: FileFacts): boolean {
  const inProject = root && written.startsWith(`${root}/`) ? `.${written.slice(root.length)}` : written;
  const name = inProject.replace(/^\.\/|\/$/g, '');
  if (isAbsolute(file)) return name.startsWith('~/') ? file.endsWith(name.slice(1)) : `${file}/`.startsWith(`${name}/`);
  // People write /docs for the project's own docs/.
  const fromRoot = name.replace(/^\//, '');
  // A new file that only shares its name with the one that was meant is another file.
  const anchored = /^\.?\//.test(inProject) || (isNew && fileName.test(name) && !name.includes('*'));
  if (name.includes('*')) return matchesPattern(anchored || isLeftover(file) ? fromRoot : `**/${name}`, file);
  if (`${file}/`.startsWith(`${fromRoot}/`)) return true;
  return !anchored && !isLeftover(file) && `/${file}/`.includes(`/${name}/`);
}

export function isAt(place: Place, facts: FileFacts): boolean {
  const file = facts.path;
  if (place.kind === 'named') return hasName(place.name, facts);
  if (isAbsolute(file) || isLeftover(file)) return false;
  switch (place.kind) {
    case 'tests':
      return isTestFile(file) && (place.within?.some((folder) => isAt(folder, facts)) ?? true);
    case 'documents':
      return documents.test(file);
    case 'code':
      return !isTestFile(file) && !documents.test(file);
    case 'anything':
      return true;
  }
}

/** Like `isAt`, for what the user allows. A doubt then counts in the file's favour. */
export function mayBeAt(place: Place, facts: FileFacts): boolean {
  if (isAt(place, { ...facts, isNew: false })) return true;
  if (place.kind !== 'named') return false;
  const name = place.name.replace(/\/$/, '');
  // A module may be named without its extension, and the project's folder may not be known.
  const { dir, name: stem } = path.posix.parse(facts.path);
  if (`/${dir}/${stem}`.endsWith(`/${name}`)) return true;
  const parts = facts.path.split('/');
  return isAbsolute(name) && parts.some((_, at) => name.endsWith(`/${parts.slice(0, at + 1).join('/')}`));
}
