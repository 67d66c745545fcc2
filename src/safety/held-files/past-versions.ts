import fs from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { readJsonFile } from '../../platform/json-file.ts';
import { idOf, storeOf, type Version } from './record.ts';

const mostKept = 5000;
const schema = z.record(z.string(), z.enum(['unseen', 'displaced']));

/**
 * `unseen` was held and never accepted, so it is held again even when a later turn finds it in an older commit.
 * `displaced` was the user's own until git put a commit's in its place, as a stash does, so it may come back.
 */
type Standing = z.infer<typeof schema>[string];

const keyOf = (file: string, version: Version | undefined) => `${file}\n${idOf(version)}`;

export class PastVersions {
  readonly #file: string;
  #read?: Map<string, Standing>;
  #changed = false;

  constructor(root: string, home: string) {
    this.#file = path.join(storeOf(home, root), 'past.json');
  }

  of(file: string, version: Version | undefined): Standing | undefined {
    return this.#all.get(keyOf(file, version));
  }

  set(file: string, version: Version | undefined, standing: Standing | undefined): void {
    if (this.of(file, version) === standing) return;
    this.#changed = true;
    if (standing) this.#all.set(keyOf(file, version), standing);
    else this.#all.delete(keyOf(file, version));
  }

  save(): void {
    if (!this.#changed) return;
    fs.mkdirSync(path.dirname(this.#file), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(this.#file, JSON.stringify(Object.fromEntries([...this.#all].slice(-mostKept))));
  }

  get #all(): Map<string, Standing> {
    this.#read ??= new Map(Object.entries(readJsonFile(this.#file, schema) ?? {}));
    return this.#read;
  }
}
