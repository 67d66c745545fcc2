// Native packages that are too large to ship. Each is fetched from npm's registry when a user first wants it.
import fs from 'node:fs';
import path from 'node:path';
import { Problem } from '../../protocol/problem.ts';

export interface Runtime {
  /** It names the folder, so it changes with the packages' versions. */
  id: string;
  label: string;
  /** By `PLATFORM-ARCH`, the size of what is kept. Other systems have no build. */
  systems: Record<string, number>;
  /** `integrity` is written as in package-lock.json, and `bytes` is the size of the archive. */
  packages: { name: string; version: string; integrity: string; bytes: number }[];
  /** Whether a file of a package, by its path there, is needed on this system. */
  keeps(file: string): boolean;
}

export const thisSystem = `${process.platform}-${process.arch}`;

/** The packages are in its node_modules. A home that two computers share has a folder for each. */
export const runtimeFolder = (home: string, { id }: Runtime): string =>
  path.join(home, 'runtimes', `${id}-${thisSystem}`);

/** The folder gets its name only when it is whole. */
export const hasRuntime = (home: string, runtime: Runtime): boolean => fs.existsSync(runtimeFolder(home, runtime));

/** The size of what is kept on this system. If there is no build, the Problem ends with `wayOut`. */
export function expectBuild({ label, systems }: Runtime, wayOut: string): number {
  const bytes = systems[thisSystem];
  if (bytes !== undefined) return bytes;
  const known = Object.keys(systems).join(', ');
  throw new Problem('runtime.no-build', `${label} has no build for ${thisSystem}, only for ${known}. ${wayOut}`);
}
