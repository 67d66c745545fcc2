import path from 'node:path';
import { fromNulList, line } from '../../platform/git.ts';
import { statsOf } from '../../platform/paths.ts';
import { Problem } from '../../protocol/problem.ts';
import { counted, listed } from '../../protocol/text/figures.ts';
import { detached, failure, noRemote, remoteFailure } from './failures.ts';
import { expectNoneInTheWay, expectNoTurn, inTheWay, moveFiles, unfinishedWork } from './move-files.ts';
import { type GitCaller, type Operation, operate } from './operation.ts';
import { type Join, readDetails } from './read.ts';

const nothingDone = 'Nothing was pulled.';

async function fetchFrom(operation: Operation, remote: string, ...refs: string[]): Promise<void> {
  const { ok, said } = await operation.git('fetch', '--progress', '--', remote, ...refs);
  if (ok) return;
  const [, missing] = /^fatal: couldn't find remote ref refs\/heads\/(.+)/m.exec(said) ?? [];
  if (missing) {
    const why = 'It has not been pushed yet, or it was deleted there.';
    throw new Problem('branch.no-upstream', `${remote} has no branch ${missing} to pull from. ${why}`);
  }
  throw remoteFailure(remote, said) ?? failure('branch.failed', `The fetch from ${remote} failed.`, said);
}

/** Learns what the remotes have, and changes no branch or file of the user's. One that fails holds up no other. */
export const fetchRemotes = (caller: GitCaller, { sessionId }: { sessionId?: string }) =>
  operate(caller, sessionId, 'fetch', async (operation) => {
    const { remotes } = (await readDetails(operation.repository)).state;
    if (remotes.length === 0) throw noRemote();
    const failures: unknown[] = [];
    for (const remote of remotes) await fetchFrom(operation, remote).catch((error) => failures.push(error));
    if (failures.length > 0) throw failures[0];
    return { text: `Fetched from ${listed(remotes)}.` };
  });

const withFolders = (name: string): string[] => (name === '.' ? [] : [name, ...withFolders(path.posix.dirname(name))]);

/** What stands where one of `files` or its folder would be written, and holds something untracked or ignored. */
async function coveredBy({ repository: { git, top } }: Operation, files: string[]): Promise<string[]> {
  const others = fromNulList(await git(['ls-files', '-z', '--others', '--directory']));
  const untracked = new Set(others.map((name) => name.replace(/\/$/, '')));
  const holding = new Set([...untracked].flatMap(withFolders));
  const isAtRisk = (name: string) => holding.has(name) || withFolders(name).some((one) => untracked.has(one));
  const stats = (name: string) => statsOf(path.join(top, name));
  const standsInTheWay = (file: string) =>
    withFolders(file).filter((name) => (name === file ? stats(name) : stats(name)?.isDirectory() === false));
  return files.flatMap(standsInTheWay).filter(isAtRisk);
}

/** A merge or a rebase can be taken back only from a clean tree, and both would overwrite ignored files. */
async function expectClean(operation: Operation, how: Join, to: string): Promise<void> {
  const list = async (...args: string[]) => fromNulList(await operation.repository.git(args));
  const changed = await list('status', '--porcelain', '-z', '--no-renames', '-uno', '--ignore-submodules');
  const added = ['-r', '-z', '--name-only', '--no-renames', '--diff-filter=A'];
  const incoming = await list('diff-tree', ...added, 'HEAD', to);
  // A rebase also writes, and then removes, a file that one commit added by mistake and another took out of git.
  const replayed =
    how === 'rebase' ? await list('log', '--format=', '--no-show-signature', ...added, `${to}..HEAD`, '--') : [];
  const covered = await coveredBy(operation, [...incoming, ...replayed]);
  const files = [...new Set([...changed.map((row) => row.slice(3)), ...covered])];
  if (files.length > 0) throw inTheWay(files, nothingDone);
}

/** Whatever goes wrong, the branch is put back as it was. */
async function joinWith(operation: Operation, git: Operation['git'], how: Join, to: string, name: string) {
  const { repository } = operation;
  await expectClean(operation, how, to);
  const command = how === 'merge' ? ['--no-ff', '--no-squash', '--commit', '-m', `Merge branch '${name}'`] : [];
  try {
    const { ok, said } = await git(how, '--no-autostash', ...command, to);
    if (ok) return;
    const conflicts = fromNulList(await repository.git(['diff-files', '-z', '--name-only', '--diff-filter=U']));
    if (conflicts.length === 0) throw failure('branch.failed', `${nothingDone} The ${how} failed.`, said);
    const why = `Your commits conflict with ${name} in ${listed([...new Set(conflicts)])}.`;
    const way = `Ask the agent to ${how} it and resolve them, or run git ${how} ${name}.`;
    throw new Problem('branch.conflict', `${nothingDone} ${why} ${way}`);
  } finally {
    if (await unfinishedWork(operation)) await repository.git([how, '--abort']);
  }
}

export const pullBranch = (caller: GitCaller, { sessionId, join }: { sessionId?: string; join?: Join }) =>
  operate(caller, sessionId, 'pull', async (operation) => {
    const { repository } = operation;
    const { state, source, usualJoin } = await readDetails(repository);
    const { branch } = state;
    if (!branch) throw detached();
    if (!source && state.remotes.length === 0) throw noRemote();
    if (!source) throw new Problem('branch.no-upstream', `${branch} follows no remote branch yet. Push it first.`);
    expectNoTurn(operation);
    // A clone of a single branch would otherwise store no other.
    if (source.local.startsWith('refs/remotes/'))
      await fetchFrom(operation, source.remote, `+${source.ref}:${source.local}`);

    const to = await line(repository.git(['rev-parse', '--verify', source.local]));
    const name = source.local.replace(/^refs\/\w+\//, '');
    const text = await moveFiles(operation, to, async (git) => {
      const { branch: now, head } = (await readDetails(repository)).state;
      if (now !== branch) throw new Problem('branch.moved', `${nothingDone} ${branch} is no longer checked out.`);
      const count = async (range: string) => Number(await line(repository.git(['rev-list', '--count', range, '--'])));
      const [theirs, ours] = head ? [await count(`HEAD..${to}`), await count(`${to}..HEAD`)] : [await count(to), 0];
      const pulled = `Pulled ${counted(theirs, 'commit')} from ${name}`;
      if (theirs === 0) return `${branch} already has every commit of ${name}.`;
      if (ours === 0) {
        const result = await git('merge', '--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore', to);
        expectNoneInTheWay(result, nothingDone);
        if (!result.ok) throw failure('branch.failed', nothingDone, result.said);
        return `${pulled}.`;
      }
      const how = join ?? usualJoin;
      if (!how) {
        const why = `${branch} and ${name} have diverged, with ${counted(ours, 'commit')} here and ${theirs} there.`;
        throw new Problem('branch.diverged', `${why} Merge the two, or rebase yours on top.`);
      }
      await joinWith(operation, git, how, to, name);
      return how === 'merge' ? `${pulled}, and merged.` : `${pulled}, and put yours on top.`;
    });
    return { text };
  });
