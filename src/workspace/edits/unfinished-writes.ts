// Each write in progress is noted in the data folder, so that what a crash leaves of it can be found.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

export interface Write {
  file: string;
  /** Beside the file. */
  temporary: string;
  /** Holds the old bytes for as long as the file is being written in place. */
  saved: string;
}

/** The note's name is the writer's process and the write's id. It holds the file's path. */
const noteName = /^\d+\.([\da-f-]{36})\.writing$/;

/** Short, since the file's own name may be as long as the disk allows. Checkpoints pass over such names. */
export const temporaryBeside = (file: string, id: string = randomUUID()): string =>
  path.join(path.dirname(file), `.sightline-${id}.tmp`);

const writeOf = (home: string, id: string, file: string): Write => ({
  file,
  temporary: temporaryBeside(file, id),
  saved: path.join(home, 'recovery', `${id}-${path.basename(file).slice(-50)}`),
});

export async function withRecovery(home: string, file: string, work: (write: Write) => Promise<void>): Promise<void> {
  const id = randomUUID();
  const write = writeOf(home, id, file);
  const note = path.join(home, 'recovery', `${process.pid}.${id}.writing`);
  await fs.promises.mkdir(path.dirname(note), { recursive: true });
  try {
    await fs.promises.writeFile(note, file);
    await work(write);
  } finally {
    await fs.promises.rm(write.temporary, { force: true });
    await fs.promises.rm(note, { force: true });
  }
}

/** Removes the temporary files that dead processes left, and returns the in-place writes that they began. */
export function clearUnfinishedWrites(home: string, isBeingWritten: (file: string) => boolean): Write[] {
  const folder = path.join(home, 'recovery');
  const inPlace: Write[] = [];
  for (const name of fs.existsSync(folder) ? fs.readdirSync(folder) : []) {
    const [, id] = noteName.exec(name) ?? [];
    if (!id) continue;
    try {
      const write = writeOf(home, id, fs.readFileSync(path.join(folder, name), 'utf8'));
      // A process id says nothing here, since another process may have been given it.
      if (isBeingWritten(write.file)) continue;
      if (write.file) fs.rmSync(write.temporary, { force: true });
      if (fs.existsSync(write.saved)) inPlace.push(write);
      fs.rmSync(path.join(folder, name));
    } catch {
      // Another process has cleared it, or its folder is out of reach until some later time.
    }
  }
  return inPlace;
}
