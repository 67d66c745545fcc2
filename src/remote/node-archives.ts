// A Node for a far side that has none, or an old one. Each archive has the program `node` at its top.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { downloadFile, sha256Integrity } from '../platform/downloads.ts';
import { loginEnvironment } from '../platform/login-environment.ts';
import { unpack } from '../platform/runtimes/packages.ts';
import { withFolder } from '../platform/temporary-folder.ts';
import { describeProblem, Problem } from '../protocol/problem.ts';
import { type Archive, pack } from './archive.ts';
import { type Errand, transferOf } from './downloads.ts';
import type { FarSystem } from './far-system.ts';

const releases = 'latest-v24.x';

export async function officialNode({ platform, arch }: FarSystem, errand: Errand): Promise<Archive> {
  const env = await loginEnvironment();
  const mirror =
    process.env.NODEJS_ORG_MIRROR || env.NODEJS_ORG_MIRROR || env.NVM_NODEJS_ORG_MIRROR || 'https://nodejs.org/dist';
  const folder = `${mirror.replace(/\/$/, '')}/${releases}`;
  return withFolder(async (scratch) => {
    const download = async (name: string, what: string, integrity?: string) => {
      const file = path.join(scratch, name);
      await downloadFile({ url: `${folder}/${name}`, file, what, integrity }, transferOf(what, errand)).catch(
        (error) => {
          throw new Problem('remote.download', describeProblem(error).message);
        },
      );
      return file;
    };
    const sums = fs.readFileSync(await download('SHASUMS256.txt', 'Node’s list of checksums'), 'utf8');
    const [, sum, name] =
      new RegExp(`^([\\da-f]{64}) +(node-v[\\d.]+-${platform}-${arch}\\.tar\\.gz)$`, 'm').exec(sums) ?? [];
    if (!sum || !name)
      throw new Problem('remote.download', `Node’s list of checksums has no build for ${platform} on ${arch}.`);
    await unpack(
      await download(name, 'Node', sha256Integrity(sum)),
      scratch,
      errand.signal,
      (file) => file === 'bin/node',
    );
    return pack(new Map([['node', path.join(scratch, 'bin/node')]]), errand.signal);
  });
}

/** A C library must be the far side's own. */
const ofGlibc = /^(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util)\.so)/;
const electronData = ['icudtl.dat', 'snapshot_blob.bin', 'v8_context_snapshot.bin'];

/** Electron is a Node too. On Linux it looks for its libraries beside itself, so those that a server lacks go along. */
async function electronFiles(): Promise<[string, string][]> {
  const { stdout } = await promisify(execFile)('ldd', [process.execPath]);
  const libraries = [...stdout.matchAll(/(\S+) => (\/.*) \(0x/g)].map(([, name = '', file = '']): [string, string] => [
    name,
    file,
  ]);
  const data = electronData.map((name): [string, string] => [name, path.join(path.dirname(process.execPath), name)]);
  return [...libraries.filter(([name]) => !ofGlibc.test(name)), ...data.filter(([, file]) => fs.existsSync(file))];
}

/** On macOS, Electron runs only inside its signed bundle. */
export const canLendRuntime = (): boolean => !process.versions.electron || process.platform === 'linux';

/** The runtime of this process, for a far side with the same system and processor. */
export async function ownRuntime({ signal }: Errand): Promise<Archive> {
  return pack(
    new Map([['node', process.execPath], ...(process.versions.electron ? await electronFiles() : [])]),
    signal,
  );
}
