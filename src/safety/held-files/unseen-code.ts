// Keeps what Sightline starts outside the sandbox from running a held file.
import path from 'node:path';
import { displayPath, type Folders, isInside, resolvePath } from '../../platform/paths.ts';
import { topOf } from '../../platform/repository.ts';
import { Problem } from '../../protocol/problem.ts';
import { listed } from '../../protocol/text/figures.ts';
import { Repository } from '../../workspace/worktrees/repository.ts';
import { readerOfFile } from './compare.ts';
import { howToReview } from './guard.ts';
import { holdsAround } from './hold.ts';
import { protectedPart, type Reader } from './protected-names.ts';
import { surveyOf } from './protected-paths.ts';
import { allRecords } from './record.ts';

async function heldFor(reader: Reader, folders: Folders): Promise<string[]> {
  const held = await Promise.all(holdsAround(folders).map((hold) => hold.review()));
  return held.flat().flatMap((one) => (one.reader === reader ? [one.file] : []));
}

function refuse(files: string[], folders: Folders): void {
  if (files.length === 0) return;
  const names = listed(files.map((file) => displayPath(folders.root, file)));
  const why = `Git was not run, since it could run a change that you have not seen: ${names}.`;
  throw new Problem('held.git', `${why} ${howToReview(folders)}`);
}

/** Throws if git could run a held hook or configuration. A worktree's hooks may lie in the project's own folder. */
export async function expectGitFilesSeen(folders: Folders, project: string): Promise<void> {
  for (const root of new Set([folders.root, project])) {
    refuse(await heldFor('git', { ...folders, root: topOf(root) }), { ...folders, root });
  }
}

/** Returns a repository whose git, which runs no hooks, refuses to start while an included config file is held. */
export function guardedRepository(folders: Folders): Repository {
  return new Repository(folders.root, async () => {
    const held = await heldFor('git', { ...folders, root: topOf(folders.root) });
    if (held.length === 0) return;
    const { included } = await surveyOf(folders.root);
    const real = included.map((file) => resolvePath('/', file));
    refuse(
      held.filter((file) => included.includes(file) || real.includes(file)),
      folders,
    );
  });
}

/** Whether a script in an agent's folder is held, which a project's hook or server may load without naming it. */
export function holdsScripts({ root, home }: Folders): boolean {
  const top = topOf(root);
  return allRecords(home).some((record) =>
    Object.keys(record.held).some(
      (file) =>
        isInside(top, file) &&
        readerOfFile(record, file) === 'agent' &&
        protectedPart(record.root, file) !== file &&
        !/^\.(mdc?|json|toml|ya?ml|txt)$/i.test(path.extname(file)),
    ),
  );
}
