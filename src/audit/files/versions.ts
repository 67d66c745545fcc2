// A file's content at one moment, whether a checkpoint holds it or a log only tells of it.
import type { Author } from '../../protocol/events/changes.ts';
import type { FileDiff } from '../../protocol/events/diff.ts';
import type { CheckpointStore } from '../../workspace/checkpoints/store.ts';
import { diffFile } from '../../workspace/edits/diff-file.ts';
import { decodeText } from '../../workspace/edits/file-text.ts';
import type { LoggedText } from './logged-text.ts';

/** A string names a version in the checkpoints. */
export type Version = string | LoggedText;

export interface Change {
  path: string;
  by: Author;
  /** Absent for a file that does not exist, before or after. */
  before?: Version;
  after?: Version;
}

/** The two sides of a change as text. With `partial`, the lines that no log has shown are blank. */
export interface ChangedText {
  path: string;
  before?: string;
  after?: string;
  partial?: boolean;
}

export const kindOf = ({ before, after }: Change): FileDiff['change'] =>
  !before ? 'added' : !after ? 'deleted' : 'modified';

export function isUndone({ before, after }: Change): boolean {
  if (typeof before !== 'object' || typeof after !== 'object') return before === after;
  return before.isSameAs(after);
}

/** In characters, how much text is kept so that it need not be read from the checkpoints again. */
const mostCached = 8_000_000;

export class VersionReader {
  readonly #store?: Pick<CheckpointStore, 'read'>;
  readonly #cache = new Map<string, string>();
  #cached = 0;

  constructor(store?: Pick<CheckpointStore, 'read'>) {
    this.#store = store;
  }

  async diff(changes: Change[]): Promise<FileDiff[]> {
    const diffs: FileDiff[] = [];
    for (const { path, before = '', after = '' } of await this.read(changes)) {
      diffs.push(await diffFile(path, Buffer.from(before), Buffer.from(after)));
    }
    return diffs;
  }

  /** A binary file reads as empty. It rejects when the checkpoints have been deleted. */
  async read(changes: Change[]): Promise<ChangedText[]> {
    if (this.#cached > mostCached) {
      this.#cache.clear();
      this.#cached = 0;
    }
    const stored = changes.flatMap(({ before, after }) => [before, after]).filter((one) => typeof one === 'string');
    const texts = new Map(stored.map((version) => [version, this.#cache.get(version)]));
    const missing = [...texts.keys()].filter((version) => !this.#cache.has(version));
    for (const [version, { bytes }] of (await this.#store?.read(missing)) ?? []) {
      const text = decodeText(bytes)?.text ?? '';
      texts.set(version, text);
      this.#cache.set(version, text);
      this.#cached += text.length;
    }
    const textOf = (version?: Version) => (typeof version === 'string' ? texts.get(version) : version?.text);
    return changes.map(({ path, before, after }) => ({
      path,
      before: textOf(before),
      after: textOf(after),
      partial: [before, after].some((version) => typeof version === 'object' && !version.whole),
    }));
  }
}

/** Whether the two sides can be compared. A log may say only that a command wrote to a file. */
export function isComparable({ before, after }: Change): boolean {
  if (typeof before === 'object' && typeof after === 'object') return before.isComparableTo(after);
  const isWhole = (version?: Version) => typeof version !== 'object' || version.whole;
  return isWhole(before) && isWhole(after);
}
