import fs from 'node:fs';
import path from 'node:path';
import { measureLedger } from '../../ledger/space.ts';
import { namesIn } from '../../platform/paths.ts';
import { type StorageKind, type StorageReport, type StoredSession, storageKinds } from '../../protocol/storage.ts';
import type { SessionSummary } from '../../protocol/views/session-state.ts';
import { checkpointBytes } from './checkpoint-claims.ts';

/** Classifies the entries of the data folder by name. The first match counts. */
const kinds: [RegExp, StorageKind][] = [
  [/^damaged$/, 'damaged'],
  [/^ledger\.db/, 'conversations'],
  [/^search\.db/, 'search'],
  [/^code-index$/, 'codeIndex'],
  [/^blobs$/, 'images'],
  [/^outputs$/, 'output'],
  [/^checkpoints$/, 'checkpoints'],
  [/^worktrees$/, 'worktrees'],
  [/^(models|runtimes)$/, 'models'],
  [/^logs$/, 'logs'],
  [/^(set-aside|recovery)$/, 'setAside'],
];

export async function measure(home: string): Promise<StorageReport> {
  const { sessions, taskIds, footprints } = measureLedger(home);
  const checkpoints = await checkpointBytes(home);
  const worktrees = new Map(
    namesIn(path.join(home, 'worktrees')).map((name) => [name, sizeOf(home, 'worktrees', name)]),
  );
  const children = Map.groupBy(sessions, ({ parentId }) => parentId);
  const treeOf = (session: SessionSummary): SessionSummary[] => [
    session,
    ...(children.get(session.id) ?? []).flatMap(treeOf),
  ];

  const describe = (root: SessionSummary): StoredSession => {
    const { id, title, project, archived = false, updatedAt, taskId = '' } = root;
    const tree = treeOf(root);
    const blobs = new Set(tree.flatMap(({ id }) => [...(footprints.get(id)?.blobs ?? [])]));
    const own = new Set(tree.map(({ branch = '' }) => path.basename(branch)).filter((name) => worktrees.has(name)));
    const bytes = {
      conversations: sum(tree, ({ id }) => footprints.get(id)?.bytes ?? 0),
      images: sum(blobs, (blob) => sizeOf(home, 'blobs', blob)),
      output: sum(tree, ({ id }) => sizeOf(home, 'outputs', id)),
      checkpoints: sum(tree, ({ id }) => checkpoints.get(id) ?? 0),
      worktrees: sum(own, (name) => worktrees.get(name) ?? 0),
    };
    const projectGone = !fs.existsSync(project);
    const keptBy = taskIds.has(taskId) && !projectGone ? 'task' : own.size > 0 ? 'worktree' : undefined;
    return {
      id,
      title,
      project,
      projectGone,
      archived,
      updatedAt,
      bytes,
      total: sum(Object.values(bytes), Number),
      keptBy,
    };
  };

  const entries = Map.groupBy(namesIn(home), (name) => kinds.find(([pattern]) => pattern.test(name))?.[1] ?? 'other');
  const sizeOfKind = (kind: StorageKind) =>
    kind === 'worktrees' ? sum(worktrees.values(), Number) : sum(entries.get(kind) ?? [], (name) => sizeOf(home, name));
  const bytes = Object.fromEntries(storageKinds.map((kind) => [kind, sizeOfKind(kind)])) as StorageReport['bytes'];
  const roots = (children.get(undefined) ?? []).map(describe).sort((a, b) => b.total - a.total);
  return { home, total: sum(Object.values(bytes), Number), bytes, sessions: roots };
}

/** Measures a file or a whole folder, without following links. What vanishes or cannot be read counts as empty. */
function sizeOf(...parts: string[]): number {
  const place = path.join(...parts);
  try {
    const stats = fs.lstatSync(place);
    return stats.isDirectory() ? sum(namesIn(place), (name) => sizeOf(place, name)) : stats.size;
  } catch {
    return 0;
  }
}

const sum = <Item>(items: Iterable<Item>, size: (item: Item) => number): number =>
  [...items].reduce((total, item) => total + size(item), 0);
