// Globs as models write them, in which brackets and parentheses may be syntax or part of a name: app/(shop)/[id]/*.tsx.
import path from 'node:path';
import picomatch from 'picomatch';
import { displayPath, resolvePath, statsOf } from '../../platform/paths.ts';
import { likeness, respell } from './look-alikes.ts';

/** An escape, a pair of brackets with any inner pair, or parentheses that hold no choice, with the sign before them. */
const group = /(\\.|\[\[[^[\]/]*\]\]|\[(?:\[:\w+:\]|[^\]/])+\]|[?*+@!]?\([^()|/]*\))/;
/** Each group with two readings doubles the patterns to try. Any further ones are syntax. */
const mostReadings = 64;

/** picomatch would drop a bare quotation mark. */
const quote = '\\"';

const escaped = (text: string) => text.replace(/[[\]()+@!]/g, '\\$&');

/** Splits off the folders that a pattern starts with: those with no syntax in their names, and those that exist as written. */
export function splitGlob(pattern: string, base: string): { folders: string; rest: string } {
  let folders = '';
  for (const [name] of pattern.matchAll(/[^/]*\//gy)) {
    const literal = () => !/[*?]/.test(name) && statsOf(resolvePath(base, respell(base, folders + name)));
    if (/[*?[\]{}()!\\]/.test(name) && !literal()) break;
    folders += name;
  }
  return { folders, rest: pattern.slice(folders.length) };
}

function readings(pattern: string): string[] {
  return pattern.split(group).reduce(
    (starts, part, i) => {
      const ways = i % 2 === 0 || part.startsWith('\\') ? [part] : readingsOfGroup(part);
      const taken = starts.length < mostReadings ? ways : ways.slice(0, 1);
      return starts.flatMap((start) => taken.map((way) => start + way));
    },
    [''],
  );
}

function readingsOfGroup(text: string): string[] {
  if (text.startsWith('(')) return [escaped(text)];
  // picomatch knows only the ^ form of a negated class.
  return isSyntax(text) ? [text.replace(/^\[!/, '[^'), escaped(text)] : [escaped(text)];
}

/** [...slug] is no class, and neither is [post-id], whose range runs backwards. */
const isSyntax = (text: string) =>
  !text.startsWith('[') ||
  (!text.includes('...') && [...text.matchAll(/([^[])-([^\]])/g)].every(([, from = '', to = '']) => from <= to));

/**
 * Tests files against a glob, taken from any of the `folders`. As in .gitignore, one with no slash matches a name at any
 * depth. ripgrep is not given it, because there a glob overrides .gitignore.
 */
export function globFilter(glob: string, folders: string[]): (file: string) => boolean {
  const excluding = /^!(?!\()/.test(glob);
  const pattern = glob.slice(excluding ? 1 : 0).replace(/\/$/, '/**') || '**';
  const tests = folders.map((folder) => {
    const split = splitGlob(pattern, folder);
    const start = split.folders.replace(/[[\]{}()+@!]/g, '\\$&');
    const patterns = readings(split.rest).map((rest) => likeness(start + rest).replace(/\\?"/g, quote));
    const matches = picomatch(patterns, { dot: true });
    const names = (file: string) => (pattern.includes('/') ? [file, displayPath(folder, file)] : [path.basename(file)]);
    return {
      literal: split.folders.length,
      test: (file: string) => names(file).some((name) => matches(likeness(name))),
    };
  });
  // Where a folder of that very name exists, the pattern means it.
  const surest = tests.filter(({ literal }) => tests.every((other) => literal >= other.literal));
  return (file) => surest.some(({ test }) => test(file)) !== excluding;
}
