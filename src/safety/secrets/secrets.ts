// Finds the secret files that the sandbox must mask, and the values that must be kept out of all output.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { type Folders, isInside, resolvePath } from '../../platform/paths.ts';
import { repositoryRoot, workingTreesAround } from '../../platform/repository.ts';
import { FileFinder } from './file-finder.ts';
import {
  accountsFor,
  type CommandSnapshot,
  fixtureBytes,
  identityOf,
  isEnvName,
  isFixture,
  markFixture,
} from './fixtures.ts';
import { forgeTokenVariables, ghLoginFile } from './forge-tokens.ts';
import { type Redactor, redactorOf } from './redact.ts';
import {
  confirmSecret,
  homeSecretNames,
  isSecretPath,
  mayBeSecret,
  readSecretFile,
  readSmallFile,
} from './secret-files.ts';
import { secretValues } from './secret-values.ts';

/** A file tool may create a `.env` file, which is then a fixture, but no other secret. */
export const isClosedToEdits = (realPath: string, home: string): boolean =>
  isSecretPath(realPath, home) && (!isEnvName(realPath) || fs.existsSync(realPath));

/** Shorter keys are dummies for local servers, such as `none`. */
const shortestOwnKey = 12;
const mostFilesInStore = 100;
const mostSources = 40;

interface SecretsSetup extends Folders {
  /** The user's own folder, when `root` is a worktree. The secrets of both are hidden. */
  project?: string;
  ownKeys?: () => string[];
}

export class Secrets {
  readonly #search: SecretSearch;
  readonly #home: string;
  readonly #ownKeys: () => string[];
  readonly #texts = new Map<string, string>();
  /** Values are never removed, since a key that was just replaced or moved may still work. */
  readonly #values = new Set<string>();
  /** Each running command that may make a fixture has a snapshot here. */
  readonly #snapshots = new Set<CommandSnapshot>();
  #inScratch?: { folder: string; finder: FileFinder };

  constructor({ root, project = root, home, ownKeys = () => [] }: SecretsSetup) {
    this.#search = new SecretSearch([root, project], home);
    this.#home = home;
    this.#ownKeys = ownKeys;
  }

  /** The real paths of the secret files and folders in the repository's checkouts and the user's home, sorted. */
  async paths(env = process.env): Promise<string[]> {
    const inHome = homeSecretNames.map((name) => path.join(os.homedir(), name)).filter((file) => fs.existsSync(file));
    const found = await this.#search.find();
    // Fixtures are marked first, since the values of a file once taken for a secret stay hidden for good.
    this.#adopt(found);
    const secrets = new Set([...found, ...inHome, ghLoginFile(env)].flatMap((file) => confirmSecret(file) ?? []));
    return [...secrets].filter((file) => !isFixture(file, this.#home)).sort();
  }

  /**
   * Runs a command that cannot read secrets, and takes the `.env` files that it makes, in the project or in `scratch`,
   * for fixtures. `named` are the real paths of the files that it names.
   */
  async adopting<Result>(
    { text, named, scratch }: { text: string; named: string[]; scratch: string },
    run: () => Promise<Result>,
  ): Promise<Result> {
    const sources = named.slice(0, mostSources).filter((file) => !isSecretPath(file, this.#home));
    const known = [text, ...sources.map(readSmallFile)].join('\n');
    if (!/\.env\b|\b(mv|cp)\b/i.test(known)) return run();
    const envFiles = async () =>
      [...(await this.#search.find()), ...(await this.#scratchFinder(scratch).find())].filter(isEnvName);
    const { fixtures = [], secrets = [] } = Object.groupBy(await envFiles(), (file) =>
      isFixture(file, this.#home) ? 'fixtures' : 'secrets',
    );
    await this.redactor();
    const snapshot = {
      known,
      fixtures: fixtures.flatMap((file) => fixtureBytes(file) ?? []),
      secrets: new Set([...secrets, ...(await this.paths())].flatMap((file) => [file, identityOf(file)])),
    };
    this.#snapshots.add(snapshot);
    try {
      return await run();
    } finally {
      this.#adopt(await envFiles());
      this.#snapshots.delete(snapshot);
    }
  }

  async redactor(): Promise<Redactor> {
    for (const file of (await this.paths()).flatMap((found) => this.#filesAt(found))) {
      const text = readSecretFile(file);
      if (this.#texts.get(file) === text) continue;
      this.#texts.set(file, text);
      for (const value of secretValues(text)) this.#values.add(value);
    }
    return this.knownRedactor();
  }

  /** Like `redactor`, but synchronous: it uses the secret files as they were last found. */
  knownRedactor(): Redactor {
    return redactorOf(this.knownValues());
  }

  /** The values that `knownRedactor` hides, for a worker that has to hide them too. */
  knownValues(): string[] {
    const ofForges = forgeTokenVariables.flatMap((name) => process.env[name] ?? []);
    for (const key of [...this.#ownKeys(), ...ofForges]) if (key.length >= shortestOwnKey) this.#values.add(key);
    return [...this.#values];
  }

  #scratchFinder(folder: string): FileFinder {
    if (this.#inScratch?.folder !== folder) this.#inScratch = { folder, finder: new FileFinder(folder, isEnvName) };
    return this.#inScratch.finder;
  }

  #adopt(files: string[]): void {
    if (this.#snapshots.size === 0) return;
    const redact = this.knownRedactor();
    for (const file of files.filter((one) => isEnvName(one) && !isFixture(one, this.#home))) {
      const bytes = fixtureBytes(file);
      // A command that was allowed secrets may have left a value where a later one can copy it from.
      if (!bytes || redact(bytes.toString()) !== bytes.toString()) continue;
      if ([...this.#snapshots].some((snapshot) => accountsFor(snapshot, file, bytes)))
        markFixture(file, bytes, this.#home);
    }
  }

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

/** How many folders outside the project are checked at every search. The deeper ones are checked now and then. */
const alwaysCheckedFolders = 600;
const fewestOfEachTree = 30;

/** Searches the project, the rest of its repository, and that repository's other checkouts. */
class SecretSearch {
  readonly #own: string[];
  readonly #home: string;
  /** Finders are never removed, so a checkout stays covered when git's record of it is deleted. */
  readonly #finders = new Map<string, FileFinder>();

  /** `own` are the folders in which the agent works, and `home` is Sightline's data folder. */
  constructor(own: string[], home: string) {
    this.#own = [...new Set(own)];
    this.#home = home;
  }

  async find(): Promise<string[]> {
    const home = resolvePath('/', this.#home);
    const tops = this.#own.flatMap((folder) => repositoryRoot(folder) ?? []);
    // Other sessions' worktrees lie in the data folder, which the sandbox hides as a whole.
    const others = this.#own.flatMap(workingTreesAround).filter((tree) => !isInside(home, tree));
    for (const folder of [...this.#own, ...tops, ...others]) {
      if (!this.#finders.has(folder)) this.#finders.set(folder, new FileFinder(folder, mayBeSecret));
    }
    const except = new Set([...this.#finders.keys(), home]);
    const alwaysChecked = Math.max(alwaysCheckedFolders / (this.#finders.size - this.#own.length), fewestOfEachTree);
    const found = [...this.#finders].map(([folder, finder]) =>
      finder.find(this.#own.includes(folder) ? {} : { except, alwaysChecked }),
    );
    return (await Promise.all(found)).flat();
  }
}
