// One of Sightline's worktrees. Whatever overwrites or removes its files saves them first.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { Mutex } from 'async-mutex';
import { filtersOff, type Git, gitIn, line, lineIfAny } from '../../platform/git.ts';
import type { Worktree } from '../../protocol/events/events.ts';
import type { Removal, RemovalPreview } from '../../protocol/events/tasks.ts';
import { Problem } from '../../protocol/problem.ts';
import { recordConflicts } from './conflicts.ts';
import { copyIgnored, leftoversOf, rescueUntracked } from './ignored-files.ts';
import type { Repository } from './repository.ts';
import { type Snapshot, takeSnapshot } from './snapshot.ts';

/** Worktrees are added one at a time, because git fails on another's half-written entry. */
const registry = new Mutex();

/** Names a worktree. Nothing is created until it is opened. */
export function planWorktree(repository: Repository, home: string, title: string, base: string): Worktree {
  const words =
    title
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  const slug = words.join('-').slice(0, 32).replace(/-$/, '') || 'work';
  const name = `${slug}-${randomBytes(3).toString('hex')}`;
  return { folder: path.join(home, 'worktrees', name, repository.prefix), branch: `sightline/${name}`, base };
}

export class Checkout {
  readonly repository: Repository;
  readonly branch: string;
  readonly #home: string;
  readonly #name: string;
  readonly #top: string;
  readonly #ref: string;

  constructor(repository: Repository, home: string, { branch }: Worktree) {
    this.repository = repository;
    this.branch = branch;
    this.#home = home;
    this.#name = path.basename(branch);
    this.#top = path.join(home, 'worktrees', this.#name);
    this.#ref = `refs/heads/${branch}`;
  }

  /** Creates the folder if it is missing: from the branch, or from `start` if that is missing too. */
  async open(start: string): Promise<void> {
    if (await this.#isOpen()) return;
    const from = (await this.tip()) ? [this.#top, this.branch] : ['-b', this.branch, this.#top, start];
    const add = ['worktree', 'add', '-q', '--force', '--no-checkout', ...from];
    if (!existsSync(this.#top)) await registry.runExclusive(() => this.repository.git(add));
    await (await this.#git())(['read-tree', '-m', '-u', 'HEAD']);
  }

  tip(): Promise<string | undefined> {
    return this.repository.resolve(this.#ref);
  }

  /** Copies the user's ignored files of these names and runs `setUp`, unless that was done since the folder was made. */
  async setUpOnce(names: string[], setUp: () => Promise<void>): Promise<void> {
    const done = path.join(await this.#dataFolder(), 'sightline-set-up');
    if (existsSync(done)) return;
    await copyIgnored(this.repository, this.#top, names);
    await setUp();
    await fs.writeFile(done, '');
  }

  /** All the work, committed or not. No branch, index or file changes. */
  async snapshot(message: string): Promise<Snapshot> {
    const tip = await this.tip();
    if (await this.#isOpen()) return this.#withSpareIndex((git) => takeSnapshot(this.repository, git, message, tip));
    if (tip) return { commit: tip, asItStands: tip, undecided: [] };
    throw new Problem('worktree.removed', 'This worktree and its branch have been removed.');
  }

  /** Makes a snapshot the tip of the branch. No file changes. */
  async setTip(commit: string): Promise<void> {
    await this.repository.git(['update-ref', this.#ref, commit]);
    if (!(await this.#isOpen())) return;
    const git = await this.#git();
    await git(['symbolic-ref', 'HEAD', this.#ref]);
    await git(['read-tree', '--reset', commit]);
    await git(['merge', '--quit']);
  }

  /** Commits all the work to the branch. A merge with undecided conflicts is given up, and they arise again later. */
  async save(message: string): Promise<string> {
    const { commit, asItStands } = await this.snapshot(message);
    if (commit !== asItStands) await this.#replaceFiles(asItStands, commit);
    await this.setTip(commit);
    return commit;
  }

  /** Keeps a commit that is on no branch from being collected. */
  async keep(commit: string): Promise<void> {
    await this.repository.git(['update-ref', `refs/sightline/${this.#name}/${commit.slice(0, 12)}`, commit]);
  }

  /** Puts the branch and the files at a commit. Ignored files stay, and what is replaced is kept. */
  async reset(commit: string): Promise<void> {
    const { commit: before, asItStands } = await this.snapshot('Keep what a reset replaced');
    if (!(await this.repository.contains(commit, before)) && !(await this.#hasTwin(before, commit)))
      await this.keep(before);
    await this.#replaceFiles(asItStands, commit);
    await this.setTip(commit);
  }

  /** Begins to merge a commit into the saved work, and returns the files that conflict. The next save ends the merge. */
  async beginMerge(commit: string): Promise<string[]> {
    const own = await this.save('Save the work before a merge');
    const { tree, conflicts, sides } = await this.repository.tryMerge(own, commit);
    await this.#replaceFiles(own, tree);
    await recordConflicts(await this.#git(), tree, sides);
    await fs.writeFile(path.join(await this.#dataFolder(), 'MERGE_HEAD'), `${commit}\n`);
    return conflicts;
  }

  /** Reports what `remove` would do. */
  async previewRemoval(merged?: string): Promise<RemovalPreview> {
    const open = await this.#isOpen();
    const work = open ? (await this.snapshot('Preview a removal')).commit : await this.tip();
    const branch = work && !(await this.#isMerged(work, merged)) ? this.branch : undefined;
    if (!open || !work) return { open, branch, setAside: [], deleted: [] };
    const leftovers = await this.#withSpareIndex(async (git) => {
      await git(['read-tree', '--reset', work]);
      return leftoversOf(git, this.#top);
    });
    return { open, branch, ...leftovers };
  }

  /** Removes the folder once its work is on the branch, and what git does not keep has been moved aside. */
  async close(message: string): Promise<Pick<Removal, 'folder'>> {
    if (!(await this.#isOpen())) return {};
    const data = await this.#dataFolder();
    if (existsSync(path.join(data, 'modules'))) {
      throw new Problem(
        'worktree.submodules',
        `${this.#top} holds submodules, which may have work of their own. Remove it with git.`,
      );
    }
    await this.save(message);
    const folder = path.join(this.#home, 'set-aside', `${this.#name}-${Date.now()}`);
    const rescued = await rescueUntracked(await this.#git(), this.#top, folder);
    // Renamed first, so that a removal that is cut short is never taken for the deletion of files.
    const doomed = `${this.#top}.removed-${Date.now()}`;
    await fs.rename(this.#top, doomed);
    await registry.runExclusive(() => fs.rm(data, { recursive: true }));
    await fs.rm(doomed, { recursive: true, force: true });
    return rescued ? { folder } : {};
  }

  /**
   * Closes the worktree, and deletes its branch if that is merged into the user's. `merged` is a commit that a forge
   * has merged, which git cannot tell after a squash.
   */
  async remove(message: string, merged?: string): Promise<Removal> {
    const closed = await this.close(message);
    const tip = await this.tip();
    if (!tip) return closed;
    if (!(await this.#isMerged(tip, merged))) return { ...closed, branch: this.branch };
    // Git refuses this for a branch that the user has checked out.
    await lineIfAny(this.repository.git(['branch', '-D', this.branch]));
    return closed;
  }

  async #isMerged(work: string, merged?: string): Promise<boolean> {
    return (await this.repository.contains('HEAD', work)) || (!!merged && this.repository.contains(merged, work));
  }

  /** Whether `target` or a kept commit has the same files and parents. A copy would only clutter `git log --all`. */
  async #hasTwin(snapshot: string, target: string): Promise<boolean> {
    const { git } = this.repository;
    const describe = (commit: string) => line(git(['rev-list', '-1', '--no-commit-header', '--format=%T %P', commit]));
    const kept = await line(git(['for-each-ref', '--format=%(tree) %(parent)', `refs/sightline/${this.#name}/`]));
    return [await describe(target), ...kept.split('\n')].includes(await describe(snapshot));
  }

  async #withSpareIndex<Result>(work: (git: Git) => Promise<Result>): Promise<Result> {
    const data = await this.#dataFolder();
    const index = path.join(data, `index-${randomBytes(4).toString('hex')}`);
    // Git tells from the index's own time which of its entries it cannot trust.
    await fs.cp(path.join(data, 'index'), index, { preserveTimestamps: true });
    try {
      return await work(await this.#git({ GIT_INDEX_FILE: index }));
    } finally {
      await fs.rm(index, { force: true });
    }
  }

  async #replaceFiles(snapshot: string, target: string): Promise<void> {
    const git = await this.#git();
    await git(['read-tree', '--reset', snapshot]);
    await git(['read-tree', '--reset', '-u', target]);
  }

  /** The index is written last, so a folder without one was never finished. */
  async #isOpen(): Promise<boolean> {
    return existsSync(this.#top) && existsSync(path.join(await this.#dataFolder(), 'index'));
  }

  async #dataFolder(): Promise<string> {
    return path.join(await this.repository.dataFolder(), 'worktrees', this.#name);
  }

  /** The worktree's own `.git` file is never followed, since an agent could have replaced it. */
  async #git(variables = {}): Promise<Git> {
    const place = { GIT_DIR: await this.#dataFolder(), GIT_WORK_TREE: this.#top, ...variables };
    return gitIn(this.#top, place, await filtersOff(gitIn(this.#top, place), { keepInstalled: true }));
  }
}
