// Reads where a folder's branch stands from the repository alone. No remote is asked, even for what a partial clone lacks.
import type { Workdir } from '../../agent/session/workdir.ts';
import { fromNulList, type Git, line, lineIfAny, readingGit } from '../../platform/git.ts';
import { repositoryRoot } from '../../platform/repository.ts';
import type { BranchState, ListedBranch } from '../../protocol/commands/branches.ts';
import { guardedRepository } from '../../safety/held-files/unseen-code.ts';
import type { Repository } from '../../workspace/worktrees/repository.ts';

const [heads, tracking] = ['refs/heads/', 'refs/remotes/'];
const usualDefaults = ['main', 'master', 'trunk', 'develop'];

interface Ref {
  id: string;
  current: boolean;
  /** What a symbolic ref points to. */
  target: string;
  upstream: string;
  worktree: string;
}

/** The latest comes first. */
async function readRefs(git: Git): Promise<Map<string, Ref>> {
  const format = '--format=%(refname)%00%(objectname)%00%(HEAD)%00%(symref)%00%(upstream)%00%(worktreepath)';
  const rows = await line(git(['for-each-ref', '--sort=-committerdate', format, heads, tracking]));
  const refs = new Map<string, Ref>();
  for (const row of rows.split('\n')) {
    const [name, id = '', mark, target = '', upstream = '', worktree = ''] = row.split('\0');
    if (name) refs.set(name, { id, current: mark === '*', target, upstream, worktree });
  }
  return refs;
}

async function readConfig(git: Git): Promise<{ config: Map<string, string>; remotes: string[] }> {
  const entries = fromNulList(await git(['config', '--list', '-z']));
  const config = new Map(entries.map((entry) => entry.split('\n', 2) as [string, string]));
  return { config, remotes: [...config.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []) };
}

/** In a fork, the remote that is called `upstream` has the branch that the work is meant for. */
function findDefault(refs: Map<string, Ref>, remotes: string[], ownDefault?: string) {
  const names = ownDefault ? [ownDefault, ...usualDefaults] : usualDefaults;
  const places = [...new Set(['upstream', 'origin', ...remotes])].map((remote) => `${tracking}${remote}/`);
  for (const place of [...places, heads]) {
    const candidates = [refs.get(`${place}HEAD`)?.target, ...names.map((name) => place + name)];
    const found = candidates.find((ref) => ref?.startsWith(place) && refs.has(ref));
    if (found) return { defaultBranch: found.slice(place.length), base: shortName(found) };
  }
  return {};
}

const shortName = (ref: string) => ref.replace(/^refs\/(heads|remotes)\//, '');

export type Join = 'merge' | 'rebase';

/** What a push and a pull need to know beyond what the user is shown. */
export interface BranchDetails {
  state: BranchState;
  /** What a pull fetches, and the local ref that then holds it. The remote `.` is this repository. */
  source?: { remote: string; ref: string; local: string };
  /** Whether a push should make its target the upstream. */
  lacksUpstream: boolean;
  /** What the user has told git to do when both sides have new commits. */
  usualJoin?: Join;
}

/** `chosen` stands in for the remote that git's settings name. */
export async function readDetails(repository: Repository, chosen?: string): Promise<BranchDetails> {
  const git = await readingGit(repository.top);
  const [refs, { config, remotes }, checkedOut] = await Promise.all([
    readRefs(git),
    readConfig(git),
    lineIfAny(git(['symbolic-ref', '-q', 'HEAD'])),
  ]);
  const common = { remotes, ...findDefault(refs, remotes, config.get('init.defaultbranch')) };
  const still = { published: false, ahead: 0, behind: 0 };
  if (!checkedOut)
    return {
      state: { ...common, ...still, head: await lineIfAny(git(['rev-parse', '-q', '--verify', 'HEAD'])) },
      lacksUpstream: true,
    };

  const branch = shortName(checkedOut);
  const own = refs.get(checkedOut);
  const [from, merge] = ['remote', 'merge'].map((key) => config.get(`branch.${branch}.${key}`));
  const forPushes = config.get(`branch.${branch}.pushremote`) ?? config.get('remote.pushdefault');
  const named =
    chosen ?? forPushes ?? (from === '.' ? undefined : from) ?? (remotes.length === 1 ? remotes[0] : 'origin');
  // A setting may name an address instead of a remote, and an address may hold a password.
  const remote = remotes.find((name) => name === named);
  const followsUpstream = remote === from && /^(upstream|tracking)$/.test(config.get('push.default') ?? '');
  const remoteBranch = remote && (followsUpstream && merge ? shortName(merge) : branch);
  const pushed = refs.get(`${tracking}${remote}/${remoteBranch}`);

  // A branch that was started from `origin/main` follows that until it has a namesake of its own.
  const lacksUpstream = !merge || (merge !== heads + remoteBranch && !forPushes);
  const namesake = remote && { remote, ref: heads + remoteBranch, local: `${tracking}${remote}/${remoteBranch}` };
  const followed = from && merge && own?.upstream && { remote: from, ref: merge, local: own.upstream };
  const source = followed || namesake || undefined;
  const rebases = config.get(`branch.${branch}.rebase`) ?? config.get('pull.rebase');
  const usualJoin = rebases === 'true' ? 'rebase' : rebases === 'false' ? 'merge' : undefined;
  const upstream = source && refs.get(source.local);

  const count = async (...range: string[]) => Number(await line(git(['rev-list', '--count', ...range, '--'])));
  const [ahead, behind] = await Promise.all([
    own && remotes.length > 0 ? count(own.id, '--not', pushed?.id ?? '--remotes') : 0,
    own && upstream ? count(upstream.id, '--not', own.id) : 0,
  ]);
  const published = pushed !== undefined;
  const state = { ...common, branch, head: own?.id, remote, remoteBranch, published, ahead, behind };
  return { state: { ...state, upstream: upstream && shortName(source.local) }, source, lacksUpstream, usualJoin };
}

/** Undefined outside a repository. */
export async function readBranch(workdir: Workdir): Promise<BranchState | undefined> {
  return repositoryRoot(workdir.root) ? (await readDetails(guardedRepository(workdir))).state : undefined;
}

export async function listBranches(repository: Repository): Promise<ListedBranch[]> {
  const git = await readingGit(repository.top);
  const [refs, { remotes }] = await Promise.all([readRefs(git), readConfig(git)]);
  const local: ListedBranch[] = [];
  const elsewhere: ListedBranch[] = [];
  for (const [ref, { current, target, worktree }] of refs) {
    const remote = remotes.find((name) => ref.startsWith(`${tracking}${name}/`));
    const name = shortName(ref).slice(remote ? remote.length + 1 : 0);
    if (ref.startsWith(heads)) local.push({ name, current, worktree: (!current && worktree) || undefined });
    else if (remote && !target && !refs.has(heads + name)) elsewhere.push({ name, remote, current });
  }
  return [...local, ...elsewhere];
}
