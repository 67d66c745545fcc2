// What read, grep and glob share in choosing and bounding what they show.
import path from 'node:path';
import picomatch from 'picomatch';
import { displayPath } from '../../workspace/paths.ts';

/** The most text that one result lists: about 10,000 tokens. */
export const mostCharacters = 40_000;

/** Counting stops here, so that a search of a whole disk ends. */
export const mostCounted = 10_000;

/** The first rows that fit in one result. */
export function firstRows(rows: string[], most: number): string[] {
  let room = mostCharacters;
  return rows.slice(0, most).filter((row) => {
    room -= row.length + 1;
    return room >= 0;
  });
}

/**
 * Tests files against a glob, taken from any of the `folders`. As in .gitignore, one with no slash matches a name at any
 * depth. ripgrep is not given it, because there a glob overrides .gitignore.
 */
export function globFilter(glob: string, folders: string[]): (file: string) => boolean {
  const excluding = /^!(?!\()/.test(glob);
  const pattern = glob.slice(excluding ? 1 : 0).replace(/\/$/, '/**') || '**';
  const matches = picomatch(pattern, { dot: true });
  const names = (file: string) =>
    pattern.includes('/') ? [file, ...folders.map((folder) => displayPath(folder, file))] : [path.basename(file)];
  return (file) => names(file).some((name) => matches(name)) !== excluding;
}
