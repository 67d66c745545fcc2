import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

/** The top of the git working tree that holds a folder. It starts no process. */
export function repositoryRoot(folder: string): string | undefined {
  if (fs.existsSync(path.join(folder, '.git'))) return folder;
  const parent = path.dirname(folder);
  return parent === folder ? undefined : repositoryRoot(parent);
}

/** Undefined outside a repository, on a detached head, or with no git installed. */
export function currentBranch(folder: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    execFile('git', ['symbolic-ref', '--short', '-q', 'HEAD'], { cwd: folder }, (error, stdout) =>
      resolve(error ? undefined : stdout.trim()),
    );
  });
}
