// Where the indexes lie. Each holds nothing that the code lacks, so whatever is wrong with one is mended by deleting it.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { namesIn, statsOf } from '../platform/paths.ts';
import { workingTreesAround } from '../platform/repository.ts';

/** An index, or a worktree's part of one, is deleted when it has not been opened for this long. */
export const unusedMs = 60 * 24 * 3_600_000;

export const indexFolder = (home: string): string => path.join(home, 'code-index');

/**
 * A folder shares its file with the same folder in the repository's other checkouts. A subfolder or a submodule has its
 * own, since its paths and its guards differ, and a guard that is new to a file erases the other checkouts in it.
 */
export function indexFileOf(home: string, project: string): string {
  const trees = workingTreesAround(project);
  const [top = project] = trees;
  const main = trees.find((tree) => statsOf(path.join(tree, '.git'))?.isDirectory());
  const folder =
    main && workingTreesAround(main).includes(top) ? path.join(main, path.relative(top, project)) : project;
  return path.join(indexFolder(home), `${hash('sha256', folder).slice(0, 24)}.db`);
}

export function deleteIndexFile(file: string): void {
  for (const suffix of ['-wal', '-shm', '']) fs.rmSync(file + suffix, { force: true });
}

/** Deletes the indexes that were last written before `time`. */
export function deleteIndexFiles(home: string, time = Number.POSITIVE_INFINITY): void {
  for (const name of namesIn(indexFolder(home)).filter((one) => one.endsWith('.db'))) {
    const file = path.join(indexFolder(home), name);
    if ((statsOf(file)?.mtimeMs ?? time) < time) deleteIndexFile(file);
  }
}
