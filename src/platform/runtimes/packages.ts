// Fetches single packages from the user's npm registry. Nothing in them is run.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { downloadFile, type Transfer } from '../downloads.ts';
import { loginEnvironment } from '../login-environment.ts';

export interface PinnedPackage {
  name: string;
  version: string;
  /** It is written as in package-lock.json. */
  integrity: string;
  /** The size of the archive. */
  bytes?: number;
}

/** npm is asked in the home folder, so that a project's .npmrc has no say. */
export async function npmRegistry(): Promise<string> {
  const asked = async () => {
    const env = await loginEnvironment();
    const options = { env, cwd: os.homedir(), shell: process.platform === 'win32' };
    return promisify(execFile)('npm', ['config', 'get', 'registry'], options).then(
      ({ stdout }) => stdout.trim(),
      () => env.npm_config_registry ?? env.NPM_CONFIG_REGISTRY,
    );
  };
  return ((process.env.npm_config_registry ?? (await asked())) || 'https://registry.npmjs.org').replace(/\/$/, '');
}

export function downloadPackage(
  registry: string,
  pinned: PinnedPackage,
  file: string,
  transfer: Transfer,
  advice = '',
) {
  const { name, version, integrity, bytes } = pinned;
  const url = `${registry}/${name}/-/${path.posix.basename(name)}-${version}.tgz`;
  return downloadFile({ url, file, what: name, integrity, bytes, advice }, transfer);
}

/** Leaves out the archive's top folder. `keeps` is asked about each path below it. */
export async function unpack(file: string, folder: string, signal: AbortSignal, keeps = (_file: string) => true) {
  const { extract } = await import('tar');
  await fs.promises.mkdir(folder, { recursive: true });
  const filter = (name: string) => keeps(name.slice(name.indexOf('/') + 1));
  // Unless it is strict, tar only warns of a file that it could not write.
  const unpacking = extract({ cwd: folder, strip: 1, preserveOwner: false, strict: true, filter });
  const written = new Promise((resolve) => unpacking.on('close', resolve));
  // Node inflates on another thread, and tar would do it on this one.
  await pipeline(fs.createReadStream(file), zlib.createGunzip({ chunkSize: 1 << 18 }), unpacking, { signal });
  await written;
}
