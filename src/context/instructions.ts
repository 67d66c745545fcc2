import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Problem } from '../protocol/problem.ts';
import { isSecretPath } from '../safety/secrets.ts';
import { readTextFile } from '../workspace/json-file.ts';
import { displayPath, isInside, resolvePath } from '../workspace/paths.ts';
import { repositoryRoot } from '../workspace/repository.ts';
import { type Note, standingNote } from './notes.ts';

const mostCharacters = 64_000;
const topicPrefix = 'instructions:';

/** Finds the instruction files that apply where the agent works. Each folder is looked at once. */
export class Instructions {
  readonly #root: string;
  readonly #home: string;
  readonly #visited = new Set<string>();
  readonly #loaded = new Set<string>();

  constructor(root: string, home: string) {
    this.#root = root;
    this.#home = home;
  }

  /** The user's own, the project's from the git root down, and those above any of `files`; nearest last. */
  discover(files: Iterable<string>): { notes: Note[]; problems: string[] } {
    const folders: string[] = [];
    if (this.#visited.size === 0) {
      folders.push(path.join(os.homedir(), '.agents'), this.#home);
      folders.push(...this.#unvisited(repositoryRoot(this.#root) ?? this.#root, this.#root));
    }
    for (const file of files) folders.push(...this.#unvisited(this.#root, path.dirname(file)));

    const found = { notes: [] as Note[], problems: [] as string[] };
    for (const folder of folders) {
      try {
        const loaded = this.#load(path.join(folder, 'AGENTS.md'));
        if (loaded) found.notes.push(loaded);
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        found.problems.push(error.message);
      }
    }
    return found;
  }

  /** Takes back each file that the model was told of and that has since been deleted. */
  withdrawn(topics: Iterable<string>): Note[] {
    return [...topics]
      .filter((topic) => topic.startsWith(topicPrefix))
      .map((topic) => topic.slice(topicPrefix.length))
      .filter((file) => !fs.existsSync(path.resolve(this.#root, file)))
      .map((file) => standingNote('instructions-gone', { file }, topicPrefix + file));
  }

  /** The folders from `top` down to `folder` that have not been looked at, which now count as visited. */
  #unvisited(top: string, folder: string): string[] {
    if (this.#visited.has(folder) || !isInside(top, folder)) return [];
    this.#visited.add(folder);
    return folder === top ? [top] : [...this.#unvisited(top, path.dirname(folder)), folder];
  }

  #load(file: string): Note | undefined {
    const real = resolvePath(this.#root, file);
    const stats = fs.statSync(real, { throwIfNoEntry: false });
    if (!stats?.isFile() || this.#loaded.has(real)) return undefined;
    this.#loaded.add(real);
    const ownFile = real === path.join(resolvePath(this.#root, this.#home), 'AGENTS.md');
    if (!ownFile && isSecretPath(real, this.#home)) {
      throw new Problem('instructions.secret', `${file} is a link to a secret file, so it was not loaded.`);
    }
    if (stats.size > mostCharacters) {
      throw new Problem('instructions.large', `${file} is over 64 KB, so it was not loaded. Shorten or split it.`);
    }
    const text = readTextFile(real)?.trim();
    const shown = displayPath(this.#root, file);
    return text ? standingNote('instructions', { file: shown, text }, topicPrefix + shown) : undefined;
  }
}
