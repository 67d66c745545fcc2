// Commits the kept changes to the user's repository, through an index of its own so that nothing else is swept in.

import fs from 'node:fs';
import path from 'node:path';
import { consult } from '../../agent/session/consult.ts';
import type { Session } from '../../agent/session/session.ts';
import { type Git, gitWith, line, lineIfAny } from '../../platform/git.ts';
import { displayPath } from '../../platform/paths.ts';
import { prompt } from '../../platform/prompt-files.ts';
import { repositoryRoot } from '../../platform/repository.ts';
import type { KeptFile, Reviewed, Scope } from '../../protocol/events/changes.ts';
import { describeProblem, Problem } from '../../protocol/problem.ts';
import { expectGitFilesSeen, guardedRepository } from '../../safety/held-files/unseen-code.ts';
import type { Content } from '../../workspace/checkpoints/files.ts';
import { carryOver } from '../../workspace/checkpoints/merge.ts';
import { diffFile } from '../../workspace/edits/diff-file.ts';
import type { Change } from '../../workspace/worktrees/repository.ts';
import { afterPreCommit } from './commit-hooks.ts';
import { asTracked, GitIndex, sameEntry } from './git-index.ts';
import { readHistory } from './history.ts';
import { bothNames, isChanged, netChanges } from './net-changes.ts';
import { divide } from './parts.ts';
import { listed } from './revert.ts';

interface Kept {
  path: string;
  of: number[];
  base?: Content;
  wanted?: Content;
}

const hookSeconds = 600;
const draftMs = 30_000;
const longestDiff = 24_000;
const unfinished = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'index.lock'];

const nothingToCommit = (why: string) => new Problem('commit.empty', `There is nothing to commit. ${why}`);

export async function keptFiles(session: Session, scope: Scope): Promise<{ files: Kept[]; shown: KeptFile[] }> {
  const history = await readHistory(session, scope);
  const files: Kept[] = [];
  const shown: KeptFile[] = [];
  for await (const change of netChanges(session, history)) {
    if (!isChanged(change)) continue;
    const { parts, without } = await divide(change, history.kept);
    const kept = parts.filter((part) => part.kept);
    if (kept.length === 0) continue;
    const [ids, mixed] = [kept.map(({ id }) => id), kept.some((part) => part.mixed)];
    const edited = kept.some((part) => part.standing === 'conflict' && !part.mixed);
    shown.push({ path: change.path, movedFrom: change.from?.path, by: change.by, mixed, edited, ids });
    for (const { path, of, base, tip } of bothNames({ ...change, tip: without((part) => !part.kept) })) {
      files.push({ path, of, base, wanted: tip });
    }
  }
  return { files, shown };
}

async function keptChanges(session: Session, scope: Scope, seen?: string[]): Promise<Kept[]> {
  const { files, shown } = await keptFiles(session, scope);
  const ids = shown.flatMap((file) => file.ids);
  if (seen && ids.toSorted().join() !== seen.toSorted().join()) {
    throw new Problem('changes.stale', 'What is kept has changed since it was shown. Look at it again.');
  }
  if (files.length === 0) throw nothingToCommit('Keep some changes first.');
  return files;
}

export async function draftMessage(session: Session, scope: Scope): Promise<{ message: string; problem?: string }> {
  const { log, workdir } = session;
  const files = await keptChanges(session, scope);
  const redact = await workdir.secrets.redactor();
  const diffs: string[] = [];
  for (const { path: name, base, wanted } of files) {
    const { change, hunks } = await diffFile(name, base?.bytes, wanted?.bytes);
    const text = redact([`${change} ${name}`, ...hunks.flatMap(({ lines }) => ['@@', ...lines])].join('\n'));
    diffs.push(text.slice(0, Math.max(200, longestDiff / files.length)));
  }
  try {
    const model = log.state.config.model?.name;
    if (!model) throw new Problem('model.none', 'No model is chosen.');
    const requests = redact(log.preserved.words.map(({ text }) => text).join('\n')).slice(-2000);
    const text = prompt('changes', 'commit', { requests, diff: diffs.join('\n\n').slice(0, longestDiff) });
    const question = { model, purpose: 'title' as const, system: prompt('changes', 'commit-system'), text };
    const answer = await consult({ log, workdir, signal: AbortSignal.timeout(draftMs) }, question);
    const message = answer.trim().replace(/^```\w*\n(.*)\n```$/s, '$1');
    if (!message) throw new Problem('model.silent', 'The model wrote nothing.');
    return { message };
  } catch (error) {
    const message = `Update ${listed(files.map((file) => file.path))}`;
    return { message, problem: describeProblem(error).message };
  }
}

/** Applies a kept change to the index's version of the file. */
async function withKept(index: GitIndex, name: string, { base, wanted }: Kept): Promise<Change> {
  const before = await index.entry(name);
  // The work tree may hold the stored bytes, or what line-ending settings and filters make of them.
  for (const filtered of [undefined, name]) {
    const { content, conflict } = carryOver(asTracked(base), asTracked(wanted), await index.read(before, filtered));
    if (!conflict) return { file: name, before, after: await index.store(content, name) };
  }
  throw new Problem(
    'commit.entangled',
    `The kept changes to ${name} build on other work that is not committed. Commit that first, or stop keeping them.`,
  );
}

/** Applies the hooks' changes to the user's index too, which would otherwise stage their reversal. */
async function followHooks(index: GitIndex, changes: Change[]): Promise<void> {
  const followed: Change[] = [];
  for (const { file, before, after } of changes) {
    const staged = await index.entry(file);
    const merged = sameEntry(staged, before) ? after : await index.merge(before, after, staged);
    followed.push({ file, before: staged, after: merged });
  }
  await index.set(followed);
}

interface Request {
  scope: Scope;
  message: string;
  ids?: string[];
}

/** `env` is the user's own, so that their identity, hooks and signing apply. */
export async function commitKept(session: Session, { scope, message, ids }: Request, env: NodeJS.ProcessEnv) {
  const { log, workdir } = session;
  const top = repositoryRoot(workdir.root);
  if (!top) throw new Problem('commit.no-repository', 'This folder is not in a git repository. Run git init first.');
  const gitUsing =
    (variables: NodeJS.ProcessEnv): Git =>
    async (args, input) => {
      // This is checked before every git call, since a command may be running in the background.
      await expectGitFilesSeen(workdir, log.project);
      return gitWith({ cwd: top, env: { ...env, ...variables }, seconds: hookSeconds })(args, input);
    };
  const git = gitUsing({});
  const folder = await line(git(['rev-parse', '--absolute-git-dir']));
  const obstacle = unfinished.find((name) => fs.existsSync(path.join(folder, name)));
  if (obstacle) throw new Problem('commit.busy', `git is in the middle of something (${obstacle}). Finish that first.`);

  const files: (Kept & { name: string })[] = [];
  const leftOut: string[] = [];
  for (const kept of await keptChanges(session, scope, ids)) {
    const file = path.resolve(workdir.root, kept.path);
    const name = displayPath(top, file);
    const foreign = repositoryRoot(path.dirname(file)) !== top;
    if (foreign || (await git(['check-ignore', '--', `./${name}`]).catch(() => false))) leftOut.push(kept.path);
    else files.push({ ...kept, name });
  }
  if (files.length === 0) {
    throw new Problem('commit.empty', `This repository does not track ${listed(leftOut)}, and nothing else is kept.`);
  }

  const repository = guardedRepository(workdir);
  const scratch = fs.mkdtempSync(path.join(workdir.home, 'commit-'));
  const [index, aside] = [new GitIndex(git), new GitIndex(gitUsing({ GIT_INDEX_FILE: path.join(scratch, 'index') }))];
  const head = () => lineIfAny(git(['rev-parse', '--verify', '-q', 'HEAD']));
  const refused = async (error: Error): Promise<never> => {
    if (error instanceof Problem && error.code === 'held.git') throw error;
    throw new Problem('commit.refused', `git did not commit: ${(await workdir.secrets.redactor())(error.message)}`);
  };
  const staged: Change[] = [];
  let planned: string;
  try {
    const parent = await head();
    await aside.git(['read-tree', parent ?? '--empty']);
    const committed: Change[] = [];
    for (const file of files) {
      committed.push(await withKept(aside, file.name, file));
      staged.push(await withKept(index, file.name, file));
    }
    if (committed.every(({ before, after }) => sameEntry(before, after))) {
      throw nothingToCommit('What you kept is already committed.');
    }
    await aside.set(committed);
    planned = await aside.tree();
    const names = files.map(({ name }) => name);
    const options = await afterPreCommit(repository, aside, names, scratch).catch(refused);
    // The prepared index lacks any commit made meanwhile, and would undo it.
    if ((await head()) !== parent) {
      throw new Problem('commit.overtaken', 'Another commit was made while this one was prepared. Commit again.');
    }
    await aside.git([...options, 'commit', '--quiet', '--file=-'], message).catch(refused);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
  const commit = await line(git(['rev-parse', 'HEAD']));
  const { store } = workdir.checkpoints;
  const records: Reviewed[] = [];
  for (const { path: name, of, base, wanted } of files) {
    records.push({ path: name, of, before: await store.put(base), after: await store.put(wanted) });
  }
  await store.claim(log.id, records);
  log.append({ type: 'changes.committed', commit, files: records });
  try {
    await index.set(staged);
    await followHooks(index, await repository.changes(planned, commit));
  } catch (error) {
    const cause = describeProblem(error).message;
    throw new Problem('commit.index', `The commit was made, but git's index still lacks its changes: ${cause}`);
  }
  return { commit, paths: files.map((file) => file.path), leftOut };
}
