// Finds the comments and attributes that were added to silence a check where it had just failed.
import { diffArrays } from 'diff';
import type { CheckKind, CheckReading, Failure } from '../../protocol/audit.ts';
import { oneLine } from '../../protocol/text/wording.ts';
import { isSameFile } from './test-files.ts';
import type { FileVersions } from './weakening.ts';

interface Suppression {
  pattern: RegExp;
  /** The checks that heed it. */
  kinds: CheckKind[];
  /** A line of its own or the next, the indented block that follows, the rest of the file, or all of it. */
  reach: 'line' | 'block' | 'rest' | 'file';
}

const types: CheckKind[] = ['types', 'build'];
const lint: CheckKind[] = ['lint'];
const compiler: CheckKind[] = ['types', 'build', 'lint'];

/** The first that matches a line counts. */
const suppressions: Suppression[] = [
  { pattern: /(\/\/|\/\*)\s*@ts-nocheck/, kinds: types, reach: 'file' },
  { pattern: /(\/\/|\/\*)\s*@ts-(ignore|expect-error)/, kinds: types, reach: 'line' },
  {
    pattern: /(\/\/|\/\*)\s*((es|ox)lint-disable-(next-)?line|biome-ignore |deno-lint-ignore )/,
    kinds: lint,
    reach: 'line',
  },
  { pattern: /(\/\/|\/\*)\s*((es|ox)lint-disable|biome-ignore-start)/, kinds: lint, reach: 'rest' },
  { pattern: /\/\/\s*(biome-ignore-all|deno-lint-ignore-file|lint:file-ignore)/, kinds: lint, reach: 'file' },
  {
    pattern: /^#\s*(type:\s*ignore|mypy:\s*(ignore-errors|disable-error-code)|pyright:.*=\s*(false|none))/,
    kinds: types,
    reach: 'file',
  },
  { pattern: /#\s*(type|pyright|ty):\s*ignore/, kinds: types, reach: 'line' },
  { pattern: /#\s*((ruff|flake8):\s*noqa|pylint:\s*skip-file)/, kinds: lint, reach: 'file' },
  { pattern: /^\s*#\s*(pylint:\s*disable\s*=|rubocop:\s*(disable|todo))/, kinds: lint, reach: 'rest' },
  { pattern: /#\s*(noqa|nosec)\b/i, kinds: lint, reach: 'line' },
  { pattern: /#\s*(pylint:\s*disable|rubocop:\s*(disable|todo))/, kinds: lint, reach: 'block' },
  { pattern: /\/\/\s*(nolint|lint:ignore|#nosec|NOLINT)/, kinds: lint, reach: 'block' },
  { pattern: /^\s*#!\[(allow|expect)\(/, kinds: compiler, reach: 'file' },
  { pattern: /^\s*(#\[(allow|expect)\(|@Suppress(Warnings)?\(|\[SuppressMessage\()/, kinds: compiler, reach: 'block' },
  { pattern: /^\s*#\s*pragma\s+(warning[\s(]+disable|(GCC|clang) diagnostic ignored)/, kinds: compiler, reach: 'rest' },
];

/** In lines. A formatter may move a comment a little from the line that a checker names. */
const slack = 2;
/** In changed lines. Beyond it the file was rewritten, and its lines cannot be told apart in the time of a step. */
const mostChanges = 400;

const names = ({ file }: Failure, path: string) => file !== undefined && isSameFile(file, path);

/** Whether a compiler or a linter has named the file. */
export const mayBeSilenced = (path: string, failed: CheckReading[]): boolean =>
  failed.some(({ kind, failures }) => kind !== 'tests' && failures.some((failure) => names(failure, path)));

/** The suppressions in `lines`, each with its text from the marker on, and without those that stand in a string. */
function suppressionsIn(lines: string[]) {
  return lines.flatMap((code, index) => {
    if (!/[#@]|\/[/*]|\[S/.test(code)) return [];
    const found = suppressions.flatMap((suppression) => {
      const at = code.search(suppression.pattern);
      const ahead = code
        .slice(0, at)
        .replace(/\\./g, '')
        .replace(/"[^"]*"|'[^']*'|`[^`]*`/g, '');
      return at < 0 || /["`]|[\s(=]'/.test(ahead) ? [] : [{ ...suppression, index, code, text: code.slice(at).trim() }];
    });
    return found.filter((one, i) => found.findIndex(({ kinds }) => kinds === one.kinds) === i);
  });
}

/** For each line of `after`, the index of the line that it was or replaced, and whether it is new. */
function origins(before: string[], after: string[]) {
  const [old, now] = [before, after].map((lines) => lines.map((line) => line.trim())) as [string[], string[]];
  const changes = diffArrays(old, now, { maxEditLength: mostChanges });
  if (!changes) return undefined;
  let [next, replaced] = [0, 0];
  return changes.flatMap(({ added, removed, count }) => {
    const [from, gone] = [next, replaced];
    replaced = removed ? count : 0;
    if (!added) next += count;
    if (removed) return [];
    return Array.from({ length: count }, (_, i) =>
      added
        ? { first: from - gone, last: Math.max(from - 1, from - gone), added }
        : { first: from + i, last: from + i, added },
    );
  });
}

/** The last line of the item that starts at or just after `index`. */
function blockEnd(lines: string[], index: number): number {
  const depth = (line = '') => line.search(/\S/);
  let end = index;
  while (/^\s*(\/\/|#|@|\[)/.test(lines[end] ?? '')) end++;
  const outer = depth(lines[end]);
  const isInside = (line: string) => depth(line) < 0 || depth(line) > outer || /^\s*([){]|where\b)/.test(line);
  while (end + 1 < lines.length && isInside(lines[end + 1] ?? '')) end++;
  return Math.min(end, lines.length - 1);
}

/** `file.before` is the file as it was when the checks failed, so that their lines are its lines. */
export function addedSuppressions(
  file: FileVersions,
  failed: CheckReading[],
): { code: string; line: number; failure: Failure }[] {
  if (file.after === undefined || !mayBeSilenced(file.path, failed)) return [];
  const [before, after] = [(file.before ?? '').split('\n'), file.after.split('\n')];
  const [had, has] = [suppressionsIn(before), suppressionsIn(after)];
  const count = (list: typeof has, text: string) => list.filter((one) => one.text === text).length;
  const gained = has.filter(({ text }) => count(has, text) > count(had, text));
  if (gained.length === 0) return [];
  const places = origins(before, after);

  const found = gained.flatMap(({ index, code, kinds, reach }) => {
    if (places ? !places[index]?.added : before.includes(code)) return [];
    const end = { line: index, block: blockEnd(after, index), rest: after.length - 1, file: index }[reach];
    const [first, last] = [places?.[index]?.first, places?.[end]?.last];
    const isNear = ({ line }: Failure) => {
      if (reach === 'file' || file.partial || !line || first === undefined || last === undefined) return true;
      return line - 1 >= first - slack && line - 1 <= last + slack;
    };
    const distance = ({ line = 0 }: Failure) => Math.abs(line - 1 - (first ?? index));
    const [failure] = failed
      .flatMap(({ kind, failures }) => (kinds.includes(kind) ? failures : []))
      .filter((one) => names(one, file.path) && isNear(one))
      .sort((a, b) => distance(a) - distance(b));
    return failure ? [{ code: oneLine(code, 200), line: index + 1, failure }] : [];
  });
  return found.filter(({ line }, i) => line !== found[i - 1]?.line);
}
