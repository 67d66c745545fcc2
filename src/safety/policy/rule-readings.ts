// Interprets rules that would match nothing if taken literally, such as quoted paths or ones with backslashes.
import fs from 'node:fs';
import path from 'node:path';
import { displayPath } from '../../platform/paths.ts';
import { checkRule, ofKind, pathPattern, type Rules } from './rules.ts';

interface RuleOrigin {
  effect: keyof Rules;
  /** The folder to which the rule's settings file applies. */
  folder: string;
  /** The project, at which the relative paths of the result start. */
  root: string;
}

const unquoted = (pattern: string) => /^(["'`])((?:(?!\1).)+)\1$/s.exec(pattern)?.[2] ?? pattern;

export const isRelative = (pattern: string): boolean => !path.isAbsolute(pattern) && !/^~(\/|$)/.test(pattern);

/** A relative pattern as it stands in `folder`. A lone name with a wildcard, such as `*.sql`, holds at any depth. */
export function patternIn(folder: string, pattern: string): string {
  const anyDepth = /^[^/]*\/?$/.test(pattern) && /[^*/]/.test(pattern) && /(?<!\\)[*?{]/.test(pattern);
  const start = folder.replaceAll(path.sep, '/').replace(/[*?{}\\]/g, '\\$&');
  return `${start}/${anyDepth ? '**/' : ''}${pattern.replace(/^\.\//, '')}`;
}

/** The backslash in `db\*.sql` may be an escape or a separator, so deny and ask rules get both readings. */
function withSlashes(pattern: string, restricts: boolean): string[] {
  const plain = pattern.replace(/\\([\\ ()[\]])/g, (whole, sign) => (sign === '\\' ? whole : sign));
  const slashed = plain.replace(/\\+/g, '/');
  if (plain.replace(/\\[*?{}\\]/g, '').includes('\\')) return [slashed];
  return restricts ? [plain, slashed] : [plain];
}

/** `/db/**` starts at the project when the disk has no `/db`. Where both exist, deny and ask rules cover both. */
function withStarts(pattern: string, folder: string, restricts: boolean): string[] {
  const first = /^\/([^/*?{]+)(\/|$)/.exec(pattern)?.[1];
  if (!first) return [pattern];
  const inProject = `.${pattern}`;
  const here = fs.existsSync(pathPattern(inProject, folder).base);
  if (fs.existsSync(`/${first}`)) return restricts && here ? [pattern, inProject] : [pattern];
  // What is missing from the disk may be a drive that is connected later.
  return restricts ? [pattern, inProject] : [inProject];
}

function pathReadings(pattern: string, { effect, folder, root }: RuleOrigin): string[] {
  const restricts = effect !== 'allow';
  const named = unquoted(pattern)
    .replace(/^\$(HOME\b|\{HOME\})/, '~')
    .replace(/^\$(CLAUDE_PROJECT_DIR\b|\{CLAUDE_PROJECT_DIR\})/, '.');
  return withSlashes(named, restricts)
    .flatMap((one) => withStarts(one, folder, restricts))
    .map((one) => (folder !== root && isRelative(one) ? patternIn(path.relative(root, folder), one) : one));
}

/** The rules that are applied for a written one. Most stand for themselves. */
export function readingsOf(rule: string, origin: RuleOrigin): string[] {
  const [found] = ofKind([rule], 'read', 'edit', 'shell', 'unsandboxed', 'secrets');
  if (!found) return [rule];
  const { kind, pattern } = found;
  const commands = origin.effect === 'allow' ? [pattern] : [pattern, unquoted(pattern)];
  const patterns = kind === 'read' || kind === 'edit' ? pathReadings(pattern, origin) : commands;
  const readings = [...new Set(patterns)].map((one) => (one === pattern ? rule : `${kind}(${one})`));
  const valid = readings.filter((one) => !checkRule(one));
  return valid.length > 0 ? valid : [rule];
}

/** Returns the missing file or folder that a path rule names, or undefined when any of its readings exists. */
export function missingPath(readings: string[], root: string): string | undefined {
  const bases = ofKind(readings, 'read', 'edit').map(({ pattern }) => pathPattern(pattern, root).base);
  const last = bases.at(-1);
  return last && !bases.some((base) => fs.existsSync(base)) ? displayPath(root, last) : undefined;
}
