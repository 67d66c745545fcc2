// Takes changes back, around whatever the user has edited since, in a way that can itself be taken back.
import path from 'node:path';
import type { Session } from '../../agent/session/session.ts';
import { lockForWriting } from '../../ledger/file-lock.ts';
import { headCommit } from '../../platform/repository.ts';
import {
  type Author,
  type Gaps,
  isGitScope,
  type Reverted,
  type RevertPreview,
  type Reviewed,
  type Scope,
} from '../../protocol/events/changes.ts';
import type { EventOf } from '../../protocol/events/events.ts';
import { causeOf, Problem } from '../../protocol/problem.ts';
import { listed } from '../../protocol/text/figures.ts';
import { type Content, removeFile, sameContent, writeContent } from '../../workspace/checkpoints/files.ts';
import { carryOver } from '../../workspace/checkpoints/merge.ts';
import { versionsIn } from '../../workspace/checkpoints/store.ts';
import { SavedMeanwhile } from '../../workspace/edits/safe-write.ts';
import { sessionsShare } from './git-scopes/share.ts';
import { readHistory } from './history.ts';
import { bothNames, isChanged, type NetChange, netChanges } from './net-changes.ts';
import { divide, hasOthersEdits, notAsShown } from './parts.ts';

interface Selection {
  scope: Scope;
  paths?: string[];
  ids?: string[];
}

/** What the user has seen and agreed to. */
export interface Consent {
  confirmed?: boolean;
  partial?: boolean;
  shown?: { path: string; effect: string }[];
}

interface Write {
  path: string;
  by: Author;
  of: number[];
  now?: Content;
  next?: Content;
  conflict: boolean;
}

interface Plan extends Gaps {
  writes: Write[];
}

/** Keeps the agent's calls, and other processes, away while the work is done. */
export async function exclusively<Result>(
  { log, workdir }: Pick<Session, 'workdir'> & Partial<Pick<Session, 'log'>>,
  work: () => Promise<Result>,
): Promise<Result> {
  const unlock = await workdir.lock.acquire('write');
  let release = () => {};
  try {
    if (log) release = log.hold();
    await workdir.checkpoints.settle();
    return await work();
  } finally {
    release();
    unlock();
  }
}

function planWrite({ path, by, of, base, tip, now }: Pick<NetChange, 'path' | 'by' | 'of' | 'base' | 'tip' | 'now'>) {
  if (sameContent(base, tip)) return [];
  if (now === 'uncovered') return [{ path, by, of, conflict: true }];
  const { content: next, conflict } = carryOver(tip, base, now);
  return conflict || !sameContent(now, next) ? [{ path, by, of, now, next, conflict }] : [];
}

export async function planRevert(session: Session, selection: Selection): Promise<Plan> {
  const { scope } = selection;
  const { paths, ids } = isGitScope(scope) ? await sessionsShare(session, scope, selection) : selection;
  const history = await readHistory(session, scope, paths);
  const writes: Write[] = [];
  const missing = new Set(ids);
  for await (const change of netChanges(session, history)) {
    if (!isChanged(change)) continue;
    let { base } = change;
    let edited = bothNames(change).some(({ regions }) => regions.some(hasOthersEdits));
    if (ids) {
      const { parts, without } = await divide(change, history.kept);
      const chosen = parts.filter(({ id }) => missing.delete(id));
      if (chosen.length === 0) continue;
      base = without((part) => chosen.includes(part));
      edited = chosen.some(({ standing }) => standing === 'conflict');
    }
    // Both names of a renamed file go back, or neither.
    const names = bothNames({ ...change, base });
    const planned: Write[] = names.flatMap(planWrite);
    const refused = edited || planned.some(({ conflict }) => conflict);
    writes.push(...(refused ? names.map(({ path, by, of }) => ({ path, by, of, conflict: true })) : planned));
  }
  if (missing.size > 0) throw notAsShown();
  return paths || ids ? { writes, failed: [], uncovered: [] } : { writes, ...history.gaps };
}

function effectOf({ conflict, now, next }: Write): RevertPreview['files'][number]['effect'] {
  if (conflict) return 'conflict';
  if (!next) return 'delete';
  return now ? 'change' : 'restore';
}

export function previewOf({ writes, ...gaps }: Plan): RevertPreview {
  return { ...gaps, files: writes.map((write) => ({ path: write.path, by: write.by, effect: effectOf(write) })) };
}

export async function revert(
  session: Session,
  { confirmed, partial, shown, ...selection }: Selection & Consent,
): Promise<Reverted> {
  const plan = await planRevert(session, selection);
  const { writes, failed } = plan;
  const asText = (files: { path: string; effect: string }[]) => files.map((one) => `${one.effect} ${one.path}`).join();
  if (shown && asText(shown) !== asText(previewOf(plan).files)) {
    throw new Problem('changes.stale', 'The files have changed since this list was made. Look at it again.');
  }
  const callId = selection.scope.type === 'call' ? selection.scope.callId : undefined;
  if (failed[0] && (callId || !partial)) {
    throw new Problem('checkpoint.failed', `This cannot be undone, since a checkpoint failed: ${failed[0].cause}.`);
  }
  const unsure = writes.filter(({ by, conflict }) => by === 'command' && !conflict).map((write) => write.path);
  if (unsure.length > 0 && !confirmed) {
    const why = 'changed while a command ran, perhaps by your own hand';
    throw new Problem('changes.unconfirmed', `${listed(unsure)} ${why}. Confirm to revert.`);
  }
  return carryOut(session, writes, partial, { callId });
}

export function eventAt<Type extends 'files.reverted' | 'rewind.made'>({ log }: Session, seq: number, type: Type) {
  const event = log.reader.at(seq);
  if (event?.type === type) return event as EventOf<Type>;
  throw new Problem('changes.unknown', 'There is nothing to take back at that point.');
}

export async function redo(session: Session, seq: number, partial?: boolean): Promise<Reverted> {
  const { files, callId } = eventAt(session, seq, 'files.reverted');
  const contents = await session.workdir.checkpoints.store.read(versionsIn(files));
  const writes: Write[] = [];
  for (const { path, of, before = '', after = '' } of files) {
    const [base, tip] = [contents.get(before), contents.get(after)];
    const now = await session.workdir.checkpoints.store.current(path);
    writes.push(...planWrite({ path, of, by: 'tool', base, tip, now }));
  }
  return carryOut(session, writes, partial, { callId, undoes: seq });
}

async function carryOut(
  { log, workdir }: Session,
  writes: Write[],
  partial: boolean | undefined,
  origin: { callId?: string; undoes?: number },
): Promise<Reverted> {
  const { store } = workdir.checkpoints;
  const skipped = writes.filter(({ conflict }) => conflict).map((write) => write.path);
  if (skipped.length > 0 && !partial) {
    throw new Problem('changes.conflict', `Later edits to ${listed(skipped)} would be lost, so nothing was changed.`);
  }
  // Removals go first, since a file may have to give way to a folder, or a folder to a file.
  const ordered = writes.filter(({ conflict }) => !conflict).sort((a, b) => Number(!!a.next) - Number(!!b.next));
  const steps: (Write & { record: Reviewed })[] = [];
  for (const write of ordered) {
    const [before, after] = [await store.put(write.now), await store.put(write.next)];
    steps.push({ ...write, record: { path: write.path, of: write.of, before, after } });
  }
  await store.claim(
    log.id,
    steps.map(({ record }) => record),
  );

  const files: Reviewed[] = [];
  const failures: string[] = [];
  for (const { now, next, record } of steps) {
    const file = path.resolve(workdir.root, record.path);
    const unlock = await lockForWriting(workdir.home, [file]);
    try {
      const latest = await store.current(record.path);
      if (latest === 'uncovered' || !sameContent(latest, now)) throw new SavedMeanwhile();
      await (next ? writeContent(file, now, next, workdir.home) : removeFile(workdir.root, file, now));
      files.push(record);
    } catch (error) {
      failures.push(`${record.path} (${causeOf(error, 'it')})`);
    } finally {
      unlock();
    }
  }
  store.accept(files);
  const head = await headCommit(workdir.root);
  if (files.length > 0) log.append({ type: 'files.reverted', files, ...origin, ...(head && { head }) });
  if (failures.length > 0) {
    throw new Problem('changes.unwritten', `${listed(failures)} could not be written. Any other files were.`);
  }
  return { seq: files.length > 0 ? log.state.seq : undefined, paths: files.map((file) => file.path), skipped };
}
