// Reads files from the user's HEAD, both as it is now and as it was at each change.
import path from 'node:path';
import type { Workdir } from '../../agent/session/workdir.ts';
import { fromBatch, fromNulList } from '../../platform/git.ts';
import { displayPath } from '../../platform/paths.ts';
import { headCommit, repositoryRoot } from '../../platform/repository.ts';
import { guardedRepository } from '../../safety/held-files/unseen-code.ts';
import { largestFile } from '../../workspace/checkpoints/files.ts';
import type { Repository } from '../../workspace/worktrees/repository.ts';
import type { FileStep } from './history.ts';
import { type Pieces, piecesOf } from './pieces.ts';

/** Equal versions of a file are returned as the same array, so callers can compare them with `===`. */
type InCommit = (name: string, commit: string) => Pieces;

const unborn = '';
const mostDated = 1000;

export class Heads {
  #dated?: Promise<string[][]>;

  private constructor(
    private readonly root: string,
    private readonly repository: Repository,
    readonly now: string,
  ) {}

  /** Undefined where nothing has been committed. */
  static async of(workdir: Workdir): Promise<Heads | undefined> {
    if (!repositoryRoot(workdir.root)) return undefined;
    const repository = guardedRepository(workdir);
    const now = (await headCommit(workdir.root)) ?? (await repository.resolve('HEAD').catch(() => undefined));
    return now ? new Heads(workdir.root, repository, now) : undefined;
  }

  /** Returns the step's HEAD. If none was recorded, the last commit older than the step is used. */
  async at({ head, at }: FileStep): Promise<string> {
    if (head) return head;
    this.#dated ??= this.repository.git(['rev-list', '--first-parent', '--timestamp', `-${mostDated}`, this.now]).then(
      (output) => `${output}`.split('\n').map((row) => row.split(' ')),
      () => [['0', this.now]],
    );
    return (await this.#dated).find(([seconds]) => (Number(seconds) + 1) * 1000 <= at)?.[1] ?? unborn;
  }

  /** Resolves to undefined when git fails. No change then counts as committed, so none is hidden. */
  read(names: string[], commits: string[]): Promise<InCommit | undefined> {
    return this.#read(names, commits).catch(() => undefined);
  }

  async #read(names: string[], commits: string[]): Promise<InCommit> {
    const { git, top } = this.repository;
    const tracked = (name: string) => displayPath(top, path.resolve(this.root, name));
    const asked = names.map(tracked).filter((name) => !path.isAbsolute(name));
    const entries = new Map<string, string>();
    for (const commit of asked.length > 0 ? new Set(commits.filter((one) => one !== unborn)) : []) {
      const listing = git(['--literal-pathspecs', 'ls-tree', '-z', '--long', commit, '--', ...asked]);
      // An earlier commit may have been rewritten and pruned.
      const rows = await listing.then(fromNulList, (error) => (commit === this.now ? Promise.reject(error) : []));
      for (const row of rows) {
        const [, mode, id, size, name] = /^(\d+) blob (\w+) +(\d+)\t(.*)$/s.exec(row) ?? [];
        if (name && Number(size) <= largestFile) entries.set(`${commit}:${name}`, `${mode}:${id}`);
      }
    }
    const versions = [...new Set(entries.values())];
    const ids = versions.map((version) => `${version.split(':')[1]}\n`).join('');
    const blobs = ids ? fromBatch(await git(['cat-file', '--batch'], ids), versions.length) : [];
    const pieces = new Map(
      versions.map((version, at) => {
        const bytes = blobs[at];
        return [version, piecesOf(bytes && { mode: Number.parseInt(version, 8), bytes })];
      }),
    );
    const none = piecesOf(undefined);
    return (name, commit) => pieces.get(entries.get(`${commit}:${tracked(name)}`) ?? '') ?? none;
  }
}
