// The user's repository. Only `advance` changes their branch or their files.
import path from 'node:path';
import { fromNulList, type Git, gitIn, line, lineIfAny } from '../../platform/git.ts';
import { repositoryRoot } from '../../platform/repository.ts';
import { Problem } from '../../protocol/problem.ts';
import { filesOf, parseSide, type Side } from './conflicts.ts';

export interface Change {
  /** From the top of the repository. */
  file: string;
  before?: Entry;
  after?: Entry;
}

export interface Entry {
  mode: string;
  id: string;
}

const anonymous = ['-c', 'user.name=Sightline', '-c', 'user.email=sightline@localhost'];

export class Repository {
  readonly top: string;
  /** The project's place in it: empty, or a folder's path. */
  readonly prefix: string;
  readonly git: Git;
  readonly #beforeGit?: () => Promise<void>;
  #dataFolder?: string;

  /** `beforeGit` may refuse each use of git, by throwing. */
  constructor(root: string, beforeGit?: () => Promise<void>) {
    const top = repositoryRoot(root);
    if (!top) {
      throw new Problem(
        'git.none',
        `${root} is not in a git repository, which tasks and worktrees need. Run \`git init\` there and commit.`,
      );
    }
    this.top = top;
    this.prefix = path.relative(top, root).split(path.sep).join('/');
    this.#beforeGit = beforeGit;
    const git = gitIn(top);
    this.git = async (args, input) => {
      await beforeGit?.();
      return git(args, input);
    };
  }

  /** The common git folder. Even a cached answer runs `beforeGit`, since the caller is about to use git. */
  async dataFolder(): Promise<string> {
    if (this.#dataFolder) await this.#beforeGit?.();
    else this.#dataFolder = await line(this.git(['rev-parse', '--path-format=absolute', '--git-common-dir']));
    return this.#dataFolder;
  }

  resolve(name: string): Promise<string | undefined> {
    return lineIfAny(this.git(['rev-parse', '-q', '--verify', name]));
  }

  /** The commit from which new work starts. */
  async head(): Promise<string> {
    await this.dataFolder();
    const head = await this.resolve('HEAD^{commit}');
    if (head && (await this.resolve(`${head}:${this.prefix}`))) return head;
    const folder = path.join(this.top, this.prefix);
    throw new Problem('git.empty', `${folder} has no commit yet, and a worktree starts from one. Commit your files.`);
  }

  /** Changed and untracked files, from the top. */
  async uncommitted(): Promise<string[]> {
    const status = ['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty', '-uall'];
    return fromNulList(await this.git(status)).map((entry) => entry.slice(3));
  }

  /** The project's uncommitted files, which a new worktree would lack. `.sightline` applies there anyway. */
  async leftBehind(except?: string): Promise<string[]> {
    return (await this.uncommitted())
      .map((file) => path.join(this.top, file))
      .filter((file) => file !== except)
      .map((file) => path.relative(path.join(this.top, this.prefix), file))
      .filter((file) => !['..', '.sightline'].includes(file.split(path.sep)[0] ?? ''));
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    return (await lineIfAny(this.git(['merge-base', '--is-ancestor', ancestor, commit]))) !== undefined;
  }

  async changes(from: string, to: string): Promise<Change[]> {
    const fields = fromNulList(await this.git(['diff-tree', '-r', '-z', '--no-renames', from, to]));
    const entry = (mode = '', id = '') => (Number(mode) === 0 ? undefined : { mode, id });
    return fields.flatMap((field, index) => {
      if (index % 2 === 1) return [];
      const [oldMode, newMode, oldId, newId] = field.slice(1).split(' ');
      return [{ file: fields[index + 1] ?? '', before: entry(oldMode, oldId), after: entry(newMode, newId) }];
    });
  }

  /** A commit of `tree` that descends from all of `parents`. A parent that already is one is returned itself. */
  async commit(tree: string, parents: string[], message: string): Promise<string> {
    const independent = await line(this.git(['merge-base', '--independent', ...parents]));
    const needed = [...new Set(parents)].filter((parent) => independent.includes(parent));
    const [only] = needed;
    if (only && needed.length === 1 && (await this.resolve(`${only}^{tree}`)) === tree) return only;
    const identity = (await lineIfAny(this.git(['var', 'GIT_COMMITTER_IDENT']))) ? [] : anonymous;
    const command = [...identity, 'commit-tree', tree, ...needed.flatMap((parent) => ['-p', parent])];
    return line(this.git(command, `${message.replaceAll('\0', '').trim()}\n`));
  }

  /** Merges two commits in memory. In the tree, the conflicting files have markers. */
  async tryMerge(ours: string, theirs: string): Promise<{ tree: string; conflicts: string[]; sides: Side[] }> {
    const command = ['merge-tree', '--stdin', '--no-messages'];
    const output = await this.git(command, `${ours} ${theirs}\n`).catch((error: Problem) => {
      if (!error.message.includes('usage:')) throw error;
      throw new Problem('git.old', 'Merging needs git 2.39 or later. Update git, or merge the branch yourself.');
    });
    const [, tree = '', ...entries] = fromNulList(output).filter(Boolean);
    const sides = entries.map(parseSide);
    return { tree, conflicts: filesOf(sides), sides };
  }

  /** The files in which `to` has markers from `tryMerge` that `from` lacks. */
  async marked(from: string, to: string): Promise<string[]> {
    const marker = '-G^(<<<<<<<|>>>>>>>) [0-9a-f]{40}';
    return fromNulList(await this.git(['diff-tree', '-r', '-z', '--name-only', '--no-textconv', marker, from, to]));
  }

  /** Moves the user's branch and files forward to a commit. Git checks first, and changes nothing if it refuses. */
  async advance(commit: string): Promise<void> {
    const careful = ['--ff-only', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures', '--no-squash'];
    await this.git(['merge', '-q', ...careful, commit]).catch((error: Problem) => {
      throw new Problem('merge.refused', `Nothing was merged. Git said: ${error.message}`);
    });
  }
}
