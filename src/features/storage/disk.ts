// These block, so they are for a worker. A file that vanishes or cannot be read counts as empty.
import fs from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../platform/paths.ts';

/** Measures a file or a whole folder, without following links. */
export function sizeOf(...parts: string[]): number {
  const place = path.join(...parts);
  try {
    const stats = fs.lstatSync(place);
    return stats.isDirectory() ? sum(namesIn(place), (name) => sizeOf(place, name)) : stats.size;
  } catch {
    return 0;
  }
}

export const sum = <Item>(items: Iterable<Item>, size: (item: Item) => number): number =>
  [...items].reduce((total, item) => total + size(item), 0);

export const remove = (...parts: string[]): void => fs.rmSync(path.join(...parts), { recursive: true, force: true });
