// Temporary folders that go even when Sightline is interrupted, or quits, while they are in use.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export function temporaryFolder(): { folder: string; remove(): void } {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'sightline-'));
  const remove = () => {
    process.off('exit', remove);
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  process.on('exit', remove);
  return { folder, remove };
}

/** Lends a temporary folder for the length of `work`. */
export async function withFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const { folder, remove } = temporaryFolder();
  return work(folder).finally(remove);
}
