// Where secret files are looked for: the project, the rest of its repository, and that repository's other checkouts.
import { isInside, resolvePath } from '../../platform/paths.ts';
import { repositoryRoot, workingTreesAround } from '../../platform/repository.ts';
import { FileFinder } from './file-finder.ts';
import { mayBeSecret } from './secret-files.ts';

/** How many folders outside the project are checked at every search. The deeper ones are checked now and then. */
const alwaysCheckedFolders = 600;
const fewestOfEachTree = 30;

export class SecretSearch {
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
