// Compares a commit with the work tree. git works on a copy of the user's index, and starts no other program.
import { hash } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Workdir } from '../../../agent/session/workdir.ts';
import {
  filtersOff,
  fromBatch,
  fromNulList,
  type Git,
  gitIn,
  line,
  lineIfAny,
  toNulList,
} from '../../../platform/git.ts';
import { needRepository } from '../../../platform/repository.ts';
import { Problem } from '../../../protocol/problem.ts';
import { guardedRepository } from '../../../safety/held-files/unseen-code.ts';
import type { Entry, Repository } from '../../../workspace/worktrees/repository.ts';

/** A file that may have changed. Its `name` starts at the top of the repository. */
export interface Candidate {
  name: string;
  before?: Entry;
}

/** A copy of the index that lists the untracked files too. */
export interface Survey {
  candidates(commit: string): Promise<Candidate[]>;
  /** The patch of the files that the pathspecs select. */
  patch(commit: string, pathspecs: string[]): Promise<Buffer>;
  /** Drops the candidates that were only touched. */
  refresh(): Promise<void>;
  /** Untracked folders that are repositories of their own. */
  nested: string[];
}

const seconds = 60;
/** Looking into a submodule would run git there, with that repository's own filters. */
const diffIndex = ['diff-index', '--ignore-submodules=dirty'];
const patchOptions = ['-p', '-M', '-U3', '--full-index', '--no-ext-diff', '--no-textconv'];
const plainSettings = { 'core.splitIndex': 'false', 'core.quotePath': 'true', 'diff.suppressBlankEmpty': 'false' };

export const literal = (name: string): string => `:(literal)${name}`;

const entryOf = (mode = '', id = ''): Entry | undefined => (Number(mode) === 0 ? undefined : { mode, id });

export class WorkTree {
  readonly git: Git;

  private constructor(
    readonly workdir: Workdir,
    readonly repository: Repository,
    /** This work tree's own git folder. */
    readonly folder: string,
    readonly objectFormat: string,
    /** The settings that turn off the filters which the user's own git would run. */
    readonly unfiltered: Record<string, string>,
  ) {
    this.git = this.#gitWith({});
  }

  static async open(workdir: Workdir): Promise<WorkTree> {
    needRepository(workdir.root, 'changes.no-repository');
    const repository = guardedRepository(workdir);
    const [about, unfiltered] = await Promise.all([
      line(repository.git(['rev-parse', '--show-object-format', '--absolute-git-dir'])),
      filtersOff(repository.git),
    ]).catch((error: Problem) => {
      if (error.code === 'git.missing') throw new Problem(error.code, 'This needs git. Install it, and try again.');
      throw error;
    });
    const [, format = '', folder = ''] = /^(\w+)\n(.*)$/s.exec(about) ?? [];
    return new WorkTree(workdir, repository, folder, format, unfiltered);
  }

  get emptyBlob(): string {
    return hash(this.objectFormat, 'blob 0\0');
  }

  /** From a path in the project to its name in the repository, and back. */
  nameOf = (file: string): string => path.posix.join(this.repository.prefix, file);
  pathOf = (name: string): string => path.posix.relative(`/${this.repository.prefix}`, `/${name}`);
  fileOf = (name: string): string => path.join(this.repository.top, name);

  /** HEAD or, before the first commit, the empty tree. */
  async head(): Promise<string> {
    const head = await lineIfAny(this.git(['rev-parse', '-q', '--verify', 'HEAD']));
    return head ?? line(this.git(['hash-object', '-t', 'tree', '--stdin']));
  }

  async blobs(ids: string[]): Promise<Map<string, Buffer | undefined>> {
    const asked = [...new Set(ids)];
    if (asked.length === 0) return new Map();
    const blobs = fromBatch(await this.git(['cat-file', '--batch'], `${asked.join('\n')}\n`), asked.length);
    return new Map(asked.map((id, at) => [id, blobs[at]]));
  }

  /** The filter that each of these files is stored through, if any. */
  async filtersOf(names: string[]): Promise<Map<string, string>> {
    const found = new Map<string, string>();
    if (Object.keys(this.unfiltered).length === 0 || names.length === 0) return found;
    const fields = fromNulList(await this.git(['check-attr', '-z', '--stdin', 'filter'], toNulList(names)));
    for (let at = 0; at < fields.length; at += 3) {
      const [name = '', , filter = ''] = fields.slice(at, at + 3);
      if (`filter.${filter}.clean` in this.unfiltered) found.set(name, filter);
    }
    return found;
  }

  async survey<Result>(work: (survey: Survey) => Promise<Result>): Promise<Result> {
    const scratch = await fs.mkdtemp(path.join(this.workdir.home, 'review-'));
    try {
      const index = path.join(scratch, 'index');
      const copy = () => copyIndex(path.join(this.folder, 'index'), index);
      await copy();
      const git = this.#gitWith({ GIT_INDEX_FILE: index });
      const others = await git(['ls-files', '-z', '-o', '--exclude-standard', '--', literal(this.nameOf('.'))]);
      // Latin-1 lets a name that is not UTF-8 pass through. An entry without a date makes git read the file.
      const names = others.toString('latin1').split('\0').slice(0, -1);
      const { files = [], nested = [] } = Object.groupBy(names, (name) => (name.endsWith('/') ? 'nested' : 'files'));
      const rows = toNulList(files.map((name) => `100644 ${this.emptyBlob}\t${name}`));
      const addUntracked = async () => rows && git(['update-index', '-z', '--index-info'], Buffer.from(rows, 'latin1'));
      await addUntracked();
      return await work({
        candidates: async (commit) => candidatesIn(await git([...diffIndex, '-z', commit, '--'])),
        patch: (commit, pathspecs) => git([...diffIndex, ...patchOptions, commit, '--', ...pathspecs]),
        // git would read every untracked file too, however large, so it starts from a copy without them.
        async refresh() {
          await copy();
          await git(['update-index', '-q', '--unmerged', '--ignore-submodules', '--refresh']);
          await addUntracked();
        },
        nested: nested.map((name) => Buffer.from(name, 'latin1').toString()),
      });
    } finally {
      await fs.rm(scratch, { recursive: true, force: true });
    }
  }

  /** Even Git LFS is off, since a repository's settings can make it run anything. So is a partial clone's fetch. */
  #gitWith(variables: Record<string, string>): Git {
    const { top } = this.repository;
    const env = { GIT_WORK_TREE: top, GIT_ALLOW_PROTOCOL: '', GIT_LITERAL_PATHSPECS: '0', GIT_DIFF_OPTS: '' };
    const git = gitIn(top, { ...env, ...variables }, { ...plainSettings, ...this.unfiltered }, seconds);
    return (args, input) =>
      git(args, input).catch((error: Problem) => {
        if (!/promisor remote|lazy fetching/.test(error.message)) throw error;
        const way = 'Run git diff against the base once, which fetches them.';
        throw new Problem('changes.partial-clone', `This partial clone lacks the old versions of some files. ${way}`);
      });
  }
}

/** The copy keeps the date, by which git knows which entries are too new to be trusted. */
async function copyIndex(from: string, to: string): Promise<void> {
  const stats = await fs.stat(from).catch(() => undefined);
  if (!stats) return fs.rm(to, { force: true });
  await fs.copyFile(from, to);
  await fs.utimes(to, stats.atime, stats.mtime);
}

function candidatesIn(output: Buffer): Candidate[] {
  const fields = fromNulList(output);
  return fields.flatMap((field, at) => {
    if (at % 2 === 1) return [];
    const [mode, , id] = field.slice(1).split(' ');
    return [{ name: fields[at + 1] ?? '', before: entryOf(mode, id) }];
  });
}
