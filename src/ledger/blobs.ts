import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';

/** This text precedes every blob's name in stored JSON. */
export const blobMark = '"blob":"';

/** Files beside the ledger, named by their content. */
export class Blobs {
  readonly #folder: string;

  constructor(home: string) {
    this.#folder = path.join(home, 'blobs');
  }

  put(bytes: Uint8Array): string {
    const name = hash('sha256', bytes);
    const file = path.join(this.#folder, name);
    // A deletion that is under way spares newer blobs, so the file's date is renewed.
    if (fs.existsSync(file)) fs.utimesSync(file, new Date(), new Date());
    else {
      fs.mkdirSync(this.#folder, { recursive: true });
      writeFileAtomic.sync(file, Buffer.from(bytes));
    }
    return name;
  }

  has(name: string): boolean {
    return fs.existsSync(path.join(this.#folder, name));
  }

  /** Undefined when the file has been deleted. */
  read(name: string): Buffer | undefined {
    const file = path.join(this.#folder, name);
    return fs.existsSync(file) ? fs.readFileSync(file) : undefined;
  }
}
