// Commits parts of a session's changes, and leaves out whatever else those files hold.
import path from 'node:path';
import type { Session } from '../../../agent/session/session.ts';
import { fromNulList, GitFailure, lineIfAny, toNulList } from '../../../platform/git.ts';
import { displayPath } from '../../../platform/paths.ts';
import { repositoryRoot, topOf } from '../../../platform/repository.ts';
import type { KeptFile, Part, Scope } from '../../../protocol/events/changes.ts';
import { Problem } from '../../../protocol/problem.ts';
import { listed } from '../../../protocol/text/figures.ts';
import { type Content, linkMode, sameContent } from '../../../workspace/checkpoints/files.ts';
import { carryOver } from '../../../workspace/checkpoints/merge.ts';
import { idOf, versionOfContent } from '../../../workspace/checkpoints/shadow-git.ts';
import { diffFile } from '../../../workspace/edits/diff-file.ts';
import type { Change, Entry } from '../../../workspace/worktrees/repository.ts';
import { readHistory } from '../history.ts';
import { bothNames, isChanged, type NetChange, netChanges } from '../net-changes.ts';
import { type Divided, divide } from '../parts.ts';
import { asTracked, type GitIndex, sameEntry } from './git-index.ts';
import type { Prepared, Proposal, Taken } from './proposal.ts';

function listing({ path, from, by }: NetChange, parts: Part[]): KeptFile[] {
  if (parts.length === 0) return [];
  const [ids, mixed] = [parts.map(({ id }) => id), parts.some((part) => part.mixed)];
  const edited = parts.some((part) => part.standing === 'conflict' && !part.mixed);
  return [{ path, movedFrom: from?.path, by, mixed, edited, ids }];
}

const entryOf = (content?: Content) =>
  content && { mode: content.mode.toString(8), id: idOf(versionOfContent(content)) };

/** Stores files from the work tree with one run of git, and returns their ids. */
async function storeAll({ git }: GitIndex, names: string[]): Promise<Set<string>> {
  const rows = names.flatMap((name) => (/[\r\n]/.test(name) ? [] : `./${name}\n`)).join('');
  return new Set((await lineIfAny(git(['hash-object', '-w', '--stdin-paths'], rows)))?.split('\n'));
}

/** Applies a change to the version `before` of the file. The blobs `stored` need no process of their own. */
async function applied(index: GitIndex, name: string, before: Entry | undefined, change: Taken, stored: Set<string>) {
  const [base, wanted] = [asTracked(change.base), asTracked(change.wanted)];
  if (sameEntry(entryOf(base), before)) {
    const after = entryOf(wanted);
    return stored.has(after?.id ?? '') ? after : index.store(wanted, name);
  }
  // The work tree may hold the stored bytes, or what line-ending settings and filters make of them.
  for (const filtered of [undefined, name]) {
    const { content, conflict } = carryOver(base, wanted, await index.read(before, filtered));
    if (!conflict) return index.store(content, name);
  }
  const way = 'Leave the file out, or commit all of it from the scope "Uncommitted".';
  throw new Problem('commit.entangled', `The changes to ${name} build on other work that is not committed. ${way}`);
}

async function ignoredAmong({ git }: GitIndex, names: string[]): Promise<Set<string>> {
  // The dot keeps a name such as `:(glob)*` a name.
  const asked = git(['check-ignore', '-z', '--stdin'], toNulList(names.map((name) => `./${name}`)));
  const found = await asked.then(fromNulList, (error) => {
    if (error instanceof GitFailure && error.status === 1) return [];
    throw error;
  });
  return new Set(found.map((name) => name.slice(2)));
}

async function prepare(root: string, all: Taken[], aside: GitIndex, index: GitIndex): Promise<Prepared> {
  const top = topOf(root);
  const nameOf = (change: Taken) => displayPath(top, path.resolve(root, change.path));
  const here = all.filter((change) => repositoryRoot(path.dirname(path.resolve(root, change.path))) === top);
  const ignored = await ignoredAmong(index, here.map(nameOf));
  const taken = new Set(here.filter((change) => !ignored.has(nameOf(change))));
  const leftOut = all.filter((change) => !taken.has(change)).map((change) => change.path);
  if (taken.size === 0) {
    throw new Problem('commit.empty', `This repository does not track ${listed(leftOut)}, and nothing else is chosen.`);
  }
  const [inHead, inIndex] = await Promise.all([aside.entries(), index.entries()]);
  const stored = await storeAll(index, [...taken].filter(({ onDisk }) => onDisk).map(nameOf));
  const [committed, staged]: [Change[], Change[]] = [[], []];
  for (const change of taken) {
    const file = nameOf(change);
    const [before, own] = [inHead.get(file), inIndex.get(file)];
    const after = await applied(aside, file, before, change, stored);
    committed.push({ file, before, after });
    staged.push({
      file,
      before: own,
      after: sameEntry(own, before) ? after : await applied(index, file, own, change, stored),
    });
  }
  await aside.set(committed);
  const files = [...taken];
  return {
    paths: files.map((one) => one.path),
    names: files.map(nameOf),
    leftOut,
    taken: files,
    forIndex: async () => staged,
  };
}

export async function proposeSessionParts(session: Session, scope: Scope): Promise<Proposal> {
  const history = await readHistory(session, scope);
  const files: (Divided & { change: NetChange })[] = [];
  for await (const change of netChanges(session, history)) {
    if (isChanged(change)) files.push({ change, ...(await divide(change, history.kept)) });
  }
  const take = (ids: Set<string>): Taken[] =>
    files
      .filter(({ parts }) => parts.some(({ id }) => ids.has(id)))
      .flatMap(({ change, without }) => bothNames({ ...change, tip: without(({ id }) => !ids.has(id)) }))
      .map(({ path, of, base, tip, now }) => {
        const onDisk = now !== 'uncovered' && !!now && now.mode !== linkMode && sameContent(tip, now);
        return { path, of, base, wanted: tip, onDisk };
      });
  const all = files.flatMap(({ change, parts }) => listing(change, parts));
  const kept = files.flatMap(({ change, parts }) =>
    listing(
      change,
      parts.filter((part) => part.kept),
    ),
  );
  return {
    offer: { all, kept, beyond: [] },
    diffs: (ids) => Array.fromAsync(take(ids), ({ path, base, wanted }) => diffFile(path, base?.bytes, wanted?.bytes)),
    prepare: (ids, aside, index) => prepare(session.workdir.root, take(ids), aside, index),
  };
}
