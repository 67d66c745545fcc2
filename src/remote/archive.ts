// Packs files from many places on this computer into one archive for the far side.
import fs from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import zlib from 'node:zlib';
import { create } from 'tar';
import { withFolder } from '../platform/temporary-folder.ts';

export interface Archive {
  bytes: Buffer;
  unpackedBytes: number;
}

/** `sources` maps each path in the archive to a file or folder here. `leftOut` is asked with paths in the archive. */
export function pack(
  sources: Map<string, string>,
  signal: AbortSignal,
  leftOut = (_name: string) => false,
): Promise<Archive> {
  return withFolder(async (cwd) => {
    for (const [name, source] of sources) {
      const link = path.join(cwd, name);
      fs.mkdirSync(path.dirname(link), { recursive: true });
      // Windows lets anyone link to a folder, but not to a file.
      if (fs.statSync(source).isDirectory()) fs.symlinkSync(source, link, 'junction');
      else await fs.promises.copyFile(source, link, fs.constants.COPYFILE_FICLONE);
    }
    let unpackedBytes = 0;
    const files = create(
      {
        cwd,
        follow: true,
        portable: true,
        filter: (name) => !leftOut(name),
        onWriteEntry({ stat }) {
          if (!stat) return;
          unpackedBytes += stat.size;
          // Windows does not know which files are programs.
          stat.mode |= 0o755;
        },
      },
      [...sources.keys()],
    );
    const gzip = zlib.createGzip({ level: 2, chunkSize: 2 ** 20 });
    const [bytes] = await Promise.all([buffer(gzip), pipeline(files, gzip, { signal })]);
    return { bytes, unpackedBytes };
  });
}
