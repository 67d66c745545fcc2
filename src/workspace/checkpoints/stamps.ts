// Tells from one `lstat` whether a file or folder can have changed.
import type { Stats } from 'node:fs';

export const sameStamp = (a?: Stats, b?: Stats): boolean =>
  a && b ? a.ctimeMs === b.ctimeMs && a.mtimeMs === b.mtimeMs && a.size === b.size && a.ino === b.ino : a === b;

/** A second change within one tick of the file system's clock would leave the stamp as it is. Some tick in seconds. */
export const isSettled = ({ ctimeMs }: Stats, takenAt: number): boolean =>
  takenAt - ctimeMs > (ctimeMs % 10 === 0 ? 2000 : 20);
