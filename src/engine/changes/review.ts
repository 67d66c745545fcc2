// A file's change as hunks that can be kept or reverted one by one.
import { hash } from 'node:crypto';
import type { Session } from '../../agent/session.ts';
import type { ChangedFile, Changes, Scope, Standing } from '../../protocol/changes.ts';
import type { FileDiff } from '../../protocol/diff.ts';
import { redactDiffs } from '../../safety/redact-diffs.ts';
import { type Content, linkMode, sameContent } from '../../workspace/checkpoints/files.ts';
import { areAlikeTexts, carryOver, withoutHunks } from '../../workspace/checkpoints/merge.ts';
import { versionOfContent } from '../../workspace/checkpoints/shadow.ts';
import { diffFile } from '../../workspace/edits/diff-file.ts';
import { type NetChange, netChanges, readHistory } from './history.ts';

const mostCompared = 300;

export interface Divided {
  diff: FileDiff;
  whole: boolean;
  ids: string[];
  /** The file with the chosen parts taken back. */
  without(chosen: (id: string) => boolean): Content | undefined;
}

const idFrom = (...facts: unknown[]) => hash('sha256', JSON.stringify(facts)).slice(0, 16);

function modeRemark({ base, tip }: NetChange): string | undefined {
  if (base?.mode === linkMode || tip?.mode === linkMode) return 'A symbolic link.';
  const octal = ({ mode }: Content) => (mode & 0o7777).toString(8);
  return base && tip && base.mode !== tip.mode ? `The mode changed from ${octal(base)} to ${octal(tip)}.` : undefined;
}

export async function divide(change: NetChange): Promise<Divided> {
  const { path, base, tip } = change;
  const compared = await diffFile(path, base?.bytes, tip?.bytes);
  const remark = [modeRemark(change), compared.remark].filter(Boolean).join(' ');
  const diff = { ...compared, ...(remark && { remark }) };
  if (!base || !tip || compared.remark || diff.hunks.length === 0 || !areAlikeTexts(base, tip)) {
    const id = idFrom(path, ...[base, tip].map((side) => side && versionOfContent(side)));
    return { diff, whole: true, ids: [id], without: (chosen) => (chosen(id) ? base : tip) };
  }
  // Line numbers and context are left out of an id, since edits elsewhere change them.
  const keys = diff.hunks.map(({ lines }) => idFrom(lines.filter((line) => /^[-+]/.test(line))));
  const ids = keys.map((key, index) => idFrom(path, key, keys.slice(0, index).filter((other) => other === key).length));
  const without = (chosen: (id: string) => boolean) => {
    const marks = ids.map(chosen);
    if (marks.every(Boolean)) return base;
    return withoutHunks(
      base,
      tip,
      diff.hunks.filter((_, index) => marks[index]),
    );
  };
  return { diff, whole: false, ids, without };
}

export async function readChanges(session: Session, scope: Scope, paths?: string[]): Promise<Changes> {
  const { checkpoints, secrets } = session.bench;
  const { trails, kept, failed, uncovered } = await readHistory(session, scope, paths);
  const redact = await secrets.redactor();
  const files: ChangedFile[] = [];
  let examined = 0;
  for await (const change of netChanges(session, trails)) {
    if (files.length === mostCompared) break;
    examined++;
    const { by, callIds, base, tip } = change;
    if (sameContent(base, tip)) continue;
    const { diff, whole, ids, without } = await divide(change);
    const now = await checkpoints.store.current(change.path);
    const editedSince = now === 'uncovered' || !sameContent(now, tip);
    const standing = (id: string): Standing => {
      if (now === 'uncovered') return 'conflict';
      if (!editedSince) return 'applied';
      const wanted = without((other) => other === id);
      const { content, conflict } = carryOver(tip, wanted, now);
      if (conflict) return 'conflict';
      return sameContent(content, now) ? 'reverted' : 'applied';
    };
    const parts = ids.map((id) => ({ id, kept: kept.has(id), standing: standing(id) }));
    for (const shown of redactDiffs([diff], redact)) files.push({ ...shown, by, callIds, editedSince, whole, parts });
  }
  return { files, more: trails.slice(examined).map((trail) => trail.path), failed, uncovered };
}

export async function countChanges(session: Session): Promise<number> {
  const { trails } = await readHistory(session, { type: 'session' });
  // A file that was changed once needs no reading, and a command may have made thousands.
  const revisited = trails.filter(({ steps }) => steps.length > 1);
  let count = trails.length;
  for await (const { base, tip } of netChanges(session, revisited)) if (sameContent(base, tip)) count--;
  return count;
}

/** The ids of every part of these files. */
export async function partIds(session: Session, scope: Scope, paths?: string[]): Promise<string[]> {
  const ids: string[] = [];
  for await (const change of netChanges(session, (await readHistory(session, scope, paths)).trails)) {
    if (!sameContent(change.base, change.tip)) ids.push(...(await divide(change)).ids);
  }
  return ids;
}
