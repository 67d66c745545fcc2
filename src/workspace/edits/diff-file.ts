import type { FileDiff } from '../../protocol/events/diff.ts';
import { analyse } from './analysis.ts';
import { decodeText } from './file-text.ts';
import { hunksBetween } from './hunks.ts';

const largestCompared = 16 * 1024 * 1024;
/** A comparison this small and this quick costs less than a trip to the worker. */
const inline = { characters: 200_000, milliseconds: 10 };
const workerMilliseconds = 3000;

/** The diff of the real bytes. An absent side is a file that does not exist. `remark` says why hunks are missing. */
export async function diffFile(
  path: string,
  before: Uint8Array | undefined,
  after: Uint8Array | undefined,
): Promise<FileDiff> {
  const change = !before ? 'added' : !after ? 'deleted' : 'modified';
  const without = (remark: string): FileDiff => ({ path, change, hunks: [], added: 0, removed: 0, remark });
  const sides = [before ?? new Uint8Array(), after ?? new Uint8Array()];
  if (sides.some((side) => side.length > largestCompared)) return without('The file is too large to compare.');
  const [old, next] = sides.map(decodeText);
  if (!old || !next) return without('Binary file.');
  if (before && after && old.text === next.text && Buffer.compare(before, after) !== 0) {
    return without('Only the encoding or the byte-order mark changed.');
  }
  const small = old.text.length + next.text.length <= inline.characters;
  const hunks =
    (small && hunksBetween(old.text, next.text, inline.milliseconds)) ||
    (await analyse('hunksBetween', old.text, next.text, workerMilliseconds));
  return hunks ? { path, change, ...hunks } : without('Too many lines changed to compare.');
}
