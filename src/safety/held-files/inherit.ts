// A new worktree starts from a commit, which may hold what the user has not seen in the folder where it was made.
import fs from 'node:fs';
import path from 'node:path';
import { committed, compare, type Difference } from './compare.ts';
import { type Hold, holdOf } from './hold.ts';
import type { KnownCommits } from './older-commits.ts';
import { surveyOf } from './protected-paths.ts';
import { allRecords, idOf, PastVersions, readRecord, recordFile, storeOf } from './record.ts';

interface WorktreeOrigin {
  project: string;
  /** For a sub-agent: where its parent works, and the commits that the parent's turn began with. */
  parent?: { root: string; known: Promise<KnownCommits> };
}

/** Returns the versions that the user has seen, by relative path. */
async function seenIn({ root, home, scanner }: Hold) {
  const [record, past] = [readRecord(recordFile(home, root)), new PastVersions(root, home)];
  const { seen } = await compare({ root, record, survey: await surveyOf(root), scanner, past });
  return new Map([...seen].map(([file, version]) => [path.relative(root, file), version]));
}

/** Holds those of a worktree's files that are unseen elsewhere, or that its parent's turn has committed. It acts once. */
export async function inheritHolds(hold: Hold, { project, parent }: WorktreeOrigin): Promise<void> {
  const { root, home, scanner } = hold;
  const done = path.join(storeOf(home, root), 'inherited');
  if (fs.existsSync(done)) return;
  const source = holdOf({ root: parent?.root ?? project, home });
  const [earlier, own] = [await seenIn(source), await seenIn(hold)];
  // A task starts from the work of those that it depends on, each in a worktree of its own.
  const folders = new Set([project, source.root, ...allRecords(home).map((record) => record.root)]);
  const pasts = [...folders].map((folder) => ({ folder, past: new PastVersions(folder, home) }));

  const unseen: Difference[] = [];
  const doubtful: Difference[] = [];
  for (const [name, after] of own) {
    const one = { file: path.join(root, name), before: earlier.get(name), after };
    if (idOf(one.before) === idOf(after)) continue;
    if (pasts.some(({ folder, past }) => past.of(path.join(folder, name), after) === 'unseen')) unseen.push(one);
    else if (parent && parent.root !== root) doubtful.push(one);
  }
  const news = doubtful.map(({ file, after }) => ({ file, after }));
  const older = await committed(news, { scanner, known: parent?.known });
  const held = [...unseen, ...doubtful.filter(({ file }) => !older.includes(file))];
  for (const { before } of held) {
    const bytes = source.scanner.bytesOf(before);
    if (bytes) scanner.keep(bytes);
  }
  if (held.length > 0) await hold.impose(held);
  fs.mkdirSync(path.dirname(done), { recursive: true, mode: 0o700 });
  fs.writeFileSync(done, '');
}
