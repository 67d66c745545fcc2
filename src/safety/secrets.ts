// The wall: the secret files that exist now, for the sandbox to mask, and their values, to keep out of all output.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { FileFinder } from './file-finder.ts';
import { confirmSecret, homeSecretNames, isSecretPath, mayBeSecret, readSmallFile } from './secret-files.ts';
import { secretValues } from './secret-values.ts';

export { isSecretPath };

/** Stands in output where a secret was. A write that holds it is refused, since it would destroy the real value. */
export const redactionMarker = '[secret hidden by Sightline]';

/** Shorter keys are stand-ins that local servers take, such as `none`. */
const shortestOwnKey = 12;
const mostFilesInStore = 100;

export class Secrets {
  readonly #finders: FileFinder[];
  readonly #home: string;
  readonly #ownKeys: () => string[];
  readonly #texts = new Map<string, string>();
  /** Only grows: a key that was replaced or moved a moment ago may still work. */
  readonly #values = new Set<string>();

  /** `project` is the user's own folder when `root` is a worktree. Its secrets stay behind the wall there too. */
  constructor({
    root,
    project = root,
    home,
    ownKeys = () => [],
  }: { root: string; project?: string; home: string; ownKeys?: () => string[] }) {
    this.#finders = [...new Set([root, project])].map((folder) => new FileFinder(folder, mayBeSecret));
    this.#home = home;
    this.#ownKeys = ownKeys;
  }

  /** The real paths of the secret files and folders in the project and the user's home folder, sorted. */
  async paths(): Promise<string[]> {
    const inHome = homeSecretNames.map((name) => path.join(os.homedir(), name)).filter((file) => fs.existsSync(file));
    const candidates = [...(await Promise.all(this.#finders.map((finder) => finder.find()))).flat(), ...inHome];
    return [...new Set(candidates.flatMap((file) => confirmSecret(file) ?? []))].sort();
  }

  /** A function that hides the secrets known at this moment. */
  async redactor(): Promise<(text: string) => string> {
    for (const file of (await this.paths()).flatMap((found) => this.#filesAt(found))) {
      const text = readSmallFile(file);
      if (this.#texts.get(file) === text) continue;
      this.#texts.set(file, text);
      for (const value of secretValues(text)) this.#values.add(value);
    }
    return this.knownRedactor();
  }

  /** For code that cannot wait. It knows the secret files as the last `redactor` found them. */
  knownRedactor(): (text: string) => string {
    for (const key of this.#ownKeys()) if (key.length >= shortestOwnKey) this.#values.add(key);
    const longestFirst = [...this.#values].sort((a, b) => b.length - a.length);
    return (text) => longestFirst.reduce((rest, value) => rest.replaceAll(value, redactionMarker), text);
  }

  /** A file itself, or the secret files directly inside a folder. */
  #filesAt(found: string): string[] {
    try {
      if (!fs.statSync(found).isDirectory()) return [found];
      const files = fs.readdirSync(found).map((name) => path.join(found, name));
      return files.slice(0, mostFilesInStore).filter((file) => isSecretPath(file, this.#home));
    } catch {
      return [];
    }
  }
}
