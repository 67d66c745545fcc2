// Native packages that are too large to ship. Each is fetched from npm's registry when a user first wants it.
import fs from 'node:fs';
import path from 'node:path';
import { ifPossible, Problem } from '../../protocol/problem.ts';
import { parseObject } from '../../protocol/text/parse-object.ts';
import { expectRoom, hasIntegrity, receivedOf, type Transfer } from '../downloads.ts';
import { readTextFile } from '../json-file.ts';
import { namesIn, statsOf } from '../paths.ts';
import { downloadPackage, npmRegistry, type PinnedPackage, unpack } from './packages.ts';

export interface Runtime {
  /** These two name its folder. */
  name: string;
  version: string;
  label: string;
  /** By `PLATFORM-ARCH`, the size of what is kept. Other systems have no build. */
  systems: Record<string, number>;
  packages: Required<PinnedPackage>[];
  /** Whether a file of a package, by its path there, is needed on this system. */
  keeps(file: string): boolean;
  /** What a user can do who cannot have it. */
  otherwise: string;
}

export const thisSystem = `${process.platform}-${process.arch}`;
/** It lists the size of every file, and is written last. */
const inventory = 'files.json';

/** The packages are in its node_modules. A home that two computers share has a folder for each. */
export const runtimeFolder = (home: string, { name, version }: Runtime): string =>
  path.join(home, 'runtimes', `${name}-${version}-${thisSystem}`);

/** The folders of every version of it, whole or not. */
export const runtimeFolders = (home: string, { name }: Runtime): string[] =>
  namesIn(path.join(home, 'runtimes'))
    .filter((folder) => folder.startsWith(`${name}-`))
    .map((folder) => path.join(home, 'runtimes', folder));

const archiveOf = (folder: string, { name }: PinnedPackage) => path.join(folder, 'archives', `${name}.tgz`);

/** False too when a file has been lost or cut short since. */
export function hasRuntime(home: string, runtime: Runtime): boolean {
  const folder = runtimeFolder(home, runtime);
  const sizes = parseObject(ifPossible(() => readTextFile(path.join(folder, inventory))) ?? '');
  return !!sizes && Object.entries(sizes).every(([name, size]) => statsOf(path.join(folder, name))?.size === size);
}

/** The size of what is kept on this system. It is a Problem if there is no build. */
export function expectBuild({ label, systems, otherwise }: Runtime): number {
  const bytes = systems[thisSystem];
  if (bytes !== undefined) return bytes;
  const known = Object.keys(systems).join(', ');
  throw new Problem('runtime.no-build', `${label} has no build for ${thisSystem}, only for ${known}. ${otherwise}`);
}

export const downloadSize = ({ packages }: Runtime): number => packages.reduce((sum, { bytes }) => sum + bytes, 0);

/** How much has arrived of a runtime that is not yet whole. */
export const receivedOfRuntime = (home: string, runtime: Runtime): number =>
  runtime.packages
    .map((pinned) => archiveOf(runtimeFolder(home, runtime), pinned))
    .reduce((sum, archive) => sum + (statsOf(archive)?.size ?? receivedOf(archive)), 0);

/** The size of each file under a folder, by its path there. */
export function sizesIn(folder: string): Record<string, number> {
  const walk = (name: string): [string, number][] => {
    const stats = statsOf(path.join(folder, name));
    if (!stats?.isDirectory()) return stats ? [[name, stats.size]] : [];
    return namesIn(path.join(folder, name)).flatMap((inner) => walk(path.posix.join(name, inner)));
  };
  return Object.fromEntries(walk('.'));
}

/** Resumes an earlier attempt, and mends a damaged runtime. The caller keeps other processes from doing the same. */
export async function fetchRuntime(home: string, runtime: Runtime, { signal, onProgress }: Transfer): Promise<void> {
  if (hasRuntime(home, runtime)) return;
  const keptBytes = expectBuild(runtime);
  const folder = runtimeFolder(home, runtime);
  const modules = path.join(folder, 'node_modules');
  const remove = (name: string) => fs.promises.rm(path.join(folder, name), { recursive: true, force: true });
  await remove(inventory);
  await remove('node_modules');
  await fs.promises.mkdir(folder, { recursive: true });
  const bytes = downloadSize(runtime);
  await expectRoom(folder, bytes - receivedOfRuntime(home, runtime) + keptBytes);

  const registry = await npmRegistry();
  let before = 0;
  for (const pinned of runtime.packages) {
    const archive = archiveOf(folder, pinned);
    const transfer: Transfer = {
      signal,
      onProgress: ({ received }) => onProgress({ received: before + received, bytes }),
    };
    if (!statsOf(archive) || !(await hasIntegrity(archive, pinned.integrity, signal)))
      await downloadPackage(registry, pinned, archive, transfer, 'Check npm’s registry setting, and try again.');
    before += pinned.bytes;
  }
  for (const pinned of runtime.packages)
    await unpack(archiveOf(folder, pinned), path.join(modules, pinned.name), signal, runtime.keeps);
  const sizes = Object.entries(sizesIn(modules)).map(([name, size]) => [`node_modules/${name}`, size]);
  await fs.promises.writeFile(path.join(folder, inventory), JSON.stringify(Object.fromEntries(sizes)));
  await remove('archives');
}
