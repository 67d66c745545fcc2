import fs from 'node:fs/promises';
import path from 'node:path';
import { repositoryRoot } from '../../platform/repository.ts';

const read = (...parts: string[]) =>
  fs.readFile(path.join(...parts), 'utf8').then(
    (text) => text.trim(),
    () => undefined,
  );

/**
 * The commit that is checked out around a folder, read without starting git, since every edit asks. It is undefined
 * outside a repository, before the first commit, and where the refs are not kept in files.
 */
export async function headCommit(folder: string): Promise<string | undefined> {
  const top = repositoryRoot(folder);
  if (!top) return undefined;
  const own = path.resolve(top, (await read(top, '.git'))?.replace(/^gitdir: /, '') ?? '.git');
  let head = await read(own, 'HEAD');
  const ref = head?.match(/^ref: (refs\/.+)$/)?.[1];
  if (ref) {
    const common = path.resolve(own, (await read(own, 'commondir')) ?? '.');
    const packed = async () => (await read(common, 'packed-refs'))?.split('\n').find((row) => row.endsWith(` ${ref}`));
    head = (await read(common, ref)) ?? (await packed())?.split(' ')[0];
  }
  return head && /^[0-9a-f]{40,64}$/.test(head) ? head : undefined;
}
