import fs from 'node:fs';
import { Problem } from '../protocol/problem.ts';

/** Work stops when its folder has gone. A write would otherwise make the folder again, in the way of the real one. */
export function expectFolder(root: string): void {
  if (fs.existsSync(root)) return;
  throw new Problem(
    'project.gone',
    `${root} is gone: it was moved or deleted, or its drive is not connected. Put it back, and the session can go on.`,
  );
}
