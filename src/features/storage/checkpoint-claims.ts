// The checkpoint stores as they lie on disk, for projects that are not open or no longer exist.
import fs from 'node:fs';
import path from 'node:path';
import { gitWith } from '../../platform/git.ts';
import { namesIn } from '../../platform/paths.ts';
import { ShadowGit } from '../../workspace/checkpoints/shadow-git.ts';

export const claimFile = (store: string, sessionId: string): string => path.join(store, 'sessions', sessionId);

/** The objects that each session keeps. */
function claimsIn(store: string): [string, string[]][] {
  return namesIn(path.join(store, 'sessions')).map((id) => [
    id,
    [...new Set(fs.readFileSync(claimFile(store, id), 'utf8').match(/^[0-9a-f]{40}$/gm))],
  ]);
}

/** Measures each session's checkpoints. A store that git cannot read is not counted. */
export async function checkpointBytes(home: string): Promise<Map<string, number>> {
  const bytes = new Map<string, number>();
  for (const name of namesIn(path.join(home, 'checkpoints'))) {
    const store = path.join(home, 'checkpoints', name);
    const claims = claimsIn(store);
    if (claims.length === 0) continue;
    const git = gitWith({ cwd: store, env: { PATH: process.env.PATH, GIT_DIR: store }, seconds: 30 });
    const wanted = [...new Set(claims.flatMap(([, objects]) => objects))];
    const answer = await git(['cat-file', '--batch-check=%(objectsize:disk)'], `${wanted.join('\n')}\n`).catch(
      () => '',
    );
    const sizes = new Map(
      `${answer}`.split('\n').map((size, index) => [wanted[index], /^\d+$/.test(size) ? Number(size) : 0]),
    );
    for (const [id, objects] of claims) {
      bytes.set(
        id,
        objects.reduce((sum, object) => sum + (sizes.get(object) ?? 0), bytes.get(id) ?? 0),
      );
    }
  }
  return bytes;
}

/** Deletes what no session claims from the store of a folder that is gone, where no snapshot can be under way. */
export async function collectAbandoned(store: string): Promise<void> {
  if (!fs.existsSync(store)) return;
  const shadow = new ShadowGit(store, store, 0, new AbortController().signal);
  await shadow.keepOnly([...new Set(claimsIn(store).flatMap(([, objects]) => objects))]);
}
