// This build of the engine, with the packages that it needs on the far side's system.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { appRoot } from '../platform/app-paths.ts';
import { inUseFile, type ShippedPackage, thisBuild } from '../platform/build.ts';
import { downloadPackage, npmRegistry, unpack } from '../platform/runtimes/packages.ts';
import { withFolder } from '../platform/temporary-folder.ts';
import { describeProblem, Problem } from '../protocol/problem.ts';
import { type Archive, pack } from './archive.ts';
import { type Errand, transferOf } from './downloads.ts';
import { type FarSystem, isLikeThisComputer } from './far-system.ts';

const ownFiles = ['package.json', 'bin', 'dist/node', 'prompts', 'scripts/electron-runtime.js'];

/** Without these the engine runs, but scales no images, keeps keys in a file, and finds changed code by scanning. */
const dispensable = /^@(napi-rs\/(image|keyring)|parcel\/watcher)-/;

/** These hold a part for each system. The packaged app has only its own. */
const partFor = ({ platform, arch }: FarSystem): Record<string, string> => ({
  'better-sqlite3': `prebuilds/${platform}-${arch}.node`,
  'node-pty': `prebuilds/${platform}-${arch}`,
  '@anthropic-ai/sandbox-runtime': `vendor/seccomp/${arch}`,
});

const unneeded = ({ platform, arch }: FarSystem) =>
  new RegExp(
    `^node_modules/(.+/node_modules|.+\\.(map|[cm]?ts|pdb)$|.+/prebuilds/(?!${platform}-${arch})|` +
      '(better-sqlite3|node-pty)/(build|deps|src|third_party)|web-tree-sitter/debug|.+/vendor/srt-win)',
  );

const isFor = ({ platform, arch }: FarSystem, { name, os, cpu, libc }: ShippedPackage) =>
  (os?.includes(platform) ?? true) &&
  (cpu?.includes(arch) ?? true) &&
  !libc?.includes('musl') &&
  !name.endsWith('-musl');

/** Another system's packages come in the lock's versions, so their fellows from here must have those too. */
function copyHere({ name, version }: ShippedPackage, system: FarSystem): string | undefined {
  const folder = createRequire(import.meta.url)
    .resolve.paths(name)
    ?.map((modules) => path.join(modules, name))
    .find((candidate) => fs.existsSync(path.join(candidate, 'package.json')));
  if (!folder || isLikeThisComputer(system)) return folder;
  const isLocked = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8')).version === version;
  return isLocked && fs.existsSync(path.join(folder, partFor(system)[name] ?? '')) ? folder : undefined;
}

export function buildArchive(system: FarSystem, errand: Errand): Promise<Archive> {
  return withFolder(async (fetched) => {
    const sources = new Map(ownFiles.map((name) => [name, path.join(appRoot, name)]));
    let from: string | undefined;
    for (const shipped of thisBuild().packages.filter((candidate) => isFor(system, candidate))) {
      const { name } = shipped;
      const here = copyHere(shipped, system);
      try {
        if (!here) {
          from ??= await npmRegistry();
          const archive = path.join(fetched, `${name}.tgz`);
          await downloadPackage(from, shipped, archive, transferOf(name, errand));
          await unpack(archive, path.join(fetched, name), errand.signal);
        }
        sources.set(`node_modules/${name}`, here ?? path.join(fetched, name));
      } catch (error) {
        const { code, message } = describeProblem(error);
        if (dispensable.test(name)) errand.progress({ text: `${message} Sightline will do without it there` });
        else
          throw new Problem(
            code,
            `${message} The other system needs it. Check npm’s registry setting on this computer.`,
          );
      }
    }
    fs.writeFileSync(path.join(fetched, inUseFile), '');
    sources.set(inUseFile, path.join(fetched, inUseFile));
    const leftOut = unneeded(system);
    return pack(sources, errand.signal, (name) => leftOut.test(name));
  });
}
