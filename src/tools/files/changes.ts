// What edit, write and apply_patch share: knowing what the model has seen, and changing all files or none.
import fs from 'node:fs/promises';
import path from 'node:path';
import { grammarFor } from '../../platform/grammars.ts';
import { prompt } from '../../platform/prompt-files.ts';
import { unlessAborted } from '../../platform/workers.ts';
import type { FileDiff } from '../../protocol/events/diff.ts';
import type { ToolResult } from '../../protocol/events/events.ts';
import { markFixture } from '../../safety/secrets/fixtures.ts';
import { redactionMarker } from '../../safety/secrets/redact.ts';
import { isClosedToEdits } from '../../safety/secrets/secrets.ts';
import { analyse } from '../../workspace/edits/analysis.ts';
import { diffFile } from '../../workspace/edits/diff-file.ts';
import { contentHash, decodeText, encodeText, type FileText } from '../../workspace/edits/file-text.ts';
import { removeSafely, SavedMeanwhile, writeSafely } from '../../workspace/edits/safe-write.ts';
import { type Prepared, type ToolContext, ToolError } from '../tool.ts';
import { checkUnmoved, fileError, inspect, type Place, withFileErrors } from './locate.ts';

/** A file is decoded and hashed in the engine's process, which must stay responsive. */
export const largestEditable = 8 * 1024 * 1024;
const largestParsed = 1024 * 1024;

export interface Change {
  place: Place;
  /** Absent for a file that does not exist, before or after. */
  before?: Uint8Array;
  after?: Uint8Array;
  /** The model has not seen `before`, so it does not know all of `after` either. */
  unseen?: boolean;
  /** The file that becomes this one. It is removed by a change of its own. */
  movedFrom?: Change;
  /** For the user, on the diff. */
  remark?: string;
  /** For the model. */
  note?: string;
  /** Why the user must see this change, whatever the mode. */
  review?: string;
}

async function currentBytes(place: Place): Promise<Uint8Array | undefined> {
  const stats = await inspect(place);
  if (!stats) return undefined;
  if (stats.isDirectory()) throw fileError('is-a-folder', { ...place });
  if (stats.size > largestEditable) throw fileError('too-large', { ...place });
  if ((stats.mode & 0o222) === 0) throw fileError('read-only', { ...place });
  return withFileErrors(place, async () => {
    await fs.access(place.real, fs.constants.W_OK);
    return fs.readFile(place.real);
  });
}

/** Starts a change whose `after` is still the file's current content. */
export async function openChange(place: Place, context: ToolContext): Promise<Change> {
  if (isClosedToEdits(place.real, context.home)) {
    throw new ToolError(prompt('files/errors', 'secret', { ...place }), 'secret file', 'denied');
  }
  const before = await currentBytes(place);
  return { place, before, after: before, unseen: before && context.seen.get(place.real) !== contentHash(before) };
}

export const unseenError = (place: Place, { seen }: ToolContext, inexact = false): ToolError =>
  fileError(seen.get(place.real) ? 'changed-since-read' : 'not-read', { ...place, inexact });

/** Whatever replaces or removes a whole file needs the model to have seen it as it is. */
export function expectSeen(change: Change, context: ToolContext): Change {
  if (change.unseen) throw unseenError(change.place, context);
  return change;
}

/** An unseen file gets no new hash, so `write` still refuses it. Listing it loads its folder's instructions. */
const seenAfter = ({ place, after, unseen }: Change, { seen }: ToolContext): [string, string][] =>
  after ? [[place.real, unseen ? (seen.get(place.real) ?? '') : contentHash(after)]] : [];

export function textOf(place: Place, bytes: Uint8Array): FileText {
  const file = decodeText(bytes);
  if (!file) throw fileError('binary', { ...place });
  return file;
}

export function bytesOf(place: Place, file: FileText | undefined, text: string): Uint8Array {
  const adds = (mark: string) => text.split(mark).length > (file?.text ?? '').split(mark).length;
  if (adds(redactionMarker)) throw fileError('redacted-text', { ...place, redactionMarker });
  // The model was shown U+FFFD for each stray byte, and must not write that in its place.
  const stray = file?.encoding === 'damaged' && adds('\ufffd');
  const bytes = !stray && encodeText({ encoding: 'utf-8', bom: false, ...file, text });
  if (!bytes) throw fileError('cannot-encode', { ...place, unknown: stray || file?.encoding === 'unknown' });
  return bytes;
}

export async function prepareChanges(changes: Change[], context: ToolContext): Promise<Prepared> {
  const review = changes.find((change) => change.review)?.review;
  const shown = changes.filter((change) => !changes.some(({ movedFrom }) => movedFrom === change));
  const diffs = await Promise.all(shown.map(diffOf));
  return {
    action: { type: 'edit', paths: changes.map(({ place }) => place.real), ...(review && { review }) },
    diffs,
    isStale: async () => (await firstStale(changes)) !== undefined,
    async run(): Promise<ToolResult> {
      await commit(changes, context);
      const faults = await Promise.all(shown.map((change) => syntaxNote(change, context.signal)));
      const lines = diffs.map((diff) => prompt('files/results', diff.movedFrom ? 'moved' : diff.change, diff));
      const total = (side: 'added' | 'removed') => diffs.reduce((sum, diff) => sum + diff[side], 0);
      return {
        status: 'ok',
        output: [...lines, ...shown.map(({ note }) => note), ...faults].filter(Boolean).join('\n'),
        outcome: `+${total('added')} −${total('removed')}${faults.some(Boolean) ? ', syntax error' : ''}`,
        diffs,
        seen: Object.fromEntries(changes.flatMap((change) => seenAfter(change, context))),
      };
    },
  };
}

async function diffOf({ place, before, after, movedFrom, remark }: Change): Promise<FileDiff> {
  const diff = await diffFile(place.path, movedFrom?.before ?? before, after);
  const remarks = [remark, diff.remark].filter(Boolean).join(' ');
  return { ...diff, ...(movedFrom && { movedFrom: movedFrom.place.path }), ...(remarks && { remark: remarks }) };
}

async function firstStale(changes: Change[]): Promise<Change | undefined> {
  for (const change of changes) {
    const { before } = change;
    const now = await currentBytes(change.place);
    if (now && before ? Buffer.compare(now, before) !== 0 : now !== before) return change;
  }
}

async function commit(changes: Change[], context: ToolContext): Promise<void> {
  for (const { place } of changes) checkUnmoved(place, context);
  const stale = await firstStale(changes);
  if (stale) throw fileError('changed-since-read', { ...stale.place });
  context.signal.throwIfAborted();
  const undo: (() => Promise<unknown>)[] = [];
  try {
    // Removals go last, so that a failed write finds every file still there.
    for (const change of changes.toSorted((a, b) => Number(!a.after) - Number(!b.after))) {
      await withFileErrors(change.place, () => apply(change, changes, context.home, undo)).catch((error) => {
        throw error instanceof SavedMeanwhile ? fileError('changed-since-read', { ...change.place }) : error;
      });
    }
  } catch (error) {
    const failures: string[] = [];
    for (const step of undo.reverse()) await step().catch(({ message }: Error) => failures.push(message));
    if (failures.length === 0) throw error;
    throw fileError('partly-written', { cause: (error as Error).message, failures });
  }
}

/** Carries out one change, and adds to `undo` what reverses each of its steps. */
async function apply(change: Change, changes: Change[], home: string, undo: (() => Promise<unknown>)[]) {
  const { before, after, movedFrom } = change;
  const file = change.place.real;
  if (!after) {
    if (!before || changes.some((other) => other.movedFrom === change)) return;
    const { mode } = await fs.stat(file);
    await removeSafely(file, before);
    undo.push(() => writeSafely(file, undefined, before, home).then(() => fs.chmod(file, mode)));
    return;
  }
  await makeFolder(path.dirname(file), undo);
  if (movedFrom) {
    await fs.rename(movedFrom.place.real, file);
    undo.push(() => fs.rename(file, movedFrom.place.real));
  }
  const old = movedFrom?.before ?? before;
  if (old && Buffer.compare(old, after) === 0) return;
  markFixture(file, after, home);
  await writeSafely(file, old, after, home);
  undo.push(() => (old ? writeSafely(file, after, old, home) : removeSafely(file, after)));
}

async function makeFolder(folder: string, undo: (() => Promise<unknown>)[]): Promise<void> {
  if (await fs.stat(folder).catch(() => undefined)) return;
  await makeFolder(path.dirname(folder), undo);
  await fs.mkdir(folder);
  undo.push(() => fs.rmdir(folder));
}

/** An interrupt does not wait for the parser: the files are written, and the result must say so. */
async function syntaxNote({ place, before, after, movedFrom }: Change, signal: AbortSignal): Promise<string> {
  const grammar = grammarFor(place.real);
  if (!grammar || !after || after.length > largestParsed || signal.aborted) return '';
  const text = (bytes?: Uint8Array) => (bytes && decodeText(bytes)?.text) ?? '';
  const parsed = analyse('introducedFaults', grammar, text(movedFrom?.before ?? before), text(after));
  const faults = await unlessAborted(parsed, signal);
  return faults?.length ? prompt('files/results', 'syntax', { ...place, faults }) : '';
}
