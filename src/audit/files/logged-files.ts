// Works out what a call changed where no checkpoint says so: in other agents' logs, and in imported exports.
import path from 'node:path';
import type { FileDiff } from '../../protocol/events/diff.ts';
import type { EventOf } from '../../protocol/events/events.ts';
import { patchTool } from '../../protocol/tools.ts';
import { type FilePatch, parsePatch } from '../../workspace/edits/patch-parser.ts';
import { filesWrittenBy } from '../commands.ts';
import { mayHoldTests } from '../test-changes/test-files.ts';
import { LoggedText } from './logged-text.ts';
import type { Change } from './versions.ts';

type Args = Record<string, unknown>;
type Result = EventOf<'tool.finished'>;

/** Agents stop reading a file at this many lines. */
const longestRead = 2000;
const numberedLine = /^ *(\d+)(?:→|\t)(.*)$/gm;

const signed = ({ hunks }: FileDiff, sign: string) =>
  hunks.flatMap(({ lines }) => lines.filter((line) => line.startsWith(sign)).map((line) => line.slice(1))).join('\n');

function patchesIn(patch: unknown): FilePatch[] {
  try {
    return parsePatch(String(patch));
  } catch {
    return [];
  }
}

export class LoggedFiles {
  readonly #root: string;
  /** A file that is known to be deleted has the value undefined. */
  readonly #files = new Map<string, LoggedText | undefined>();

  constructor(root: string) {
    this.#root = root;
  }

  /** Takes in a test file that was read whole. */
  read({ path: file, offset, limit }: Args, { output }: Result): void {
    if (typeof file !== 'string' || this.#files.get(file)) return;
    const lines = offset || limit || !mayHoldTests(file) ? [] : [...output.matchAll(numberedLine)];
    const whole = lines.length > 0 && lines.length < longestRead && lines.every(([, n], at) => Number(n) === at + 1);
    this.#files.set(file, whole ? LoggedText.of(lines.map(([, , text]) => text).join('\n')) : LoggedText.unknown());
  }

  edited(tool: string, args: Args, { diffs = [], original, output }: Result): Change[] {
    const file = typeof args.path === 'string' ? args.path : undefined;
    if (file && original !== undefined) this.#learn(file, LoggedText.of(original));
    if (file && typeof args.content === 'string') {
      const isNew = diffs[0] ? diffs[0].change === 'added' : !this.#files.get(file) && !/updated/i.test(output);
      return [this.#change(file, isNew ? undefined : this.#now(file), LoggedText.of(args.content))];
    }
    if (diffs.length > 0) return diffs.flatMap((diff) => this.#diffed(diff));
    if (tool === patchTool) return patchesIn(args.patch).map((patch) => this.#patched(patch));
    if (!file) return [];
    const edits = (Array.isArray(args.edits) ? args.edits : [args]).map((edit): Args => Object(edit));
    const replace = (text: LoggedText | undefined, edit: Args) =>
      text?.replaced(String(edit.old_string ?? ''), String(edit.new_string ?? ''), edit.replace_all === true);
    return [this.#edit(file, (text) => edits.reduce(replace, text))];
  }

  /** Only the files that a command names are known, and not what it wrote there. */
  async commanded(command: string, directory: unknown): Promise<Change[]> {
    const folder = path.resolve(this.#root, typeof directory === 'string' ? directory : '.');
    return (await filesWrittenBy(command, this.#root, folder)).flatMap(({ file, effect }) => {
      const known = this.#files.get(file);
      if (effect === 'delete' && this.#files.has(file) && !known) return [];
      const before = effect === 'create' ? known : this.#now(file);
      return { ...this.#change(file, before, effect === 'delete' ? undefined : LoggedText.unknown()), by: 'command' };
    });
  }

  #learn(file: string, text: LoggedText): void {
    if (!this.#files.get(file)?.isSameAs(text)) this.#files.set(file, text);
  }

  #now(file: string): LoggedText {
    return this.#files.get(file) ?? LoggedText.unknown();
  }

  #change(file: string, before: LoggedText | undefined, after: LoggedText | undefined): Change {
    this.#files.set(file, after);
    return { path: file, by: 'tool', before, after };
  }

  /** When the edit does not fit what is known of the file, that knowledge is out of date and is dropped. */
  #edit(file: string, edit: (text: LoggedText) => LoggedText | undefined): Change {
    for (const before of [this.#now(file), LoggedText.unknown()]) {
      const after = edit(before);
      if (after) return this.#change(file, before, after);
    }
    return this.#change(file, this.#now(file), LoggedText.unknown());
  }

  #diffed(diff: FileDiff): Change[] {
    const { path: file, change, hunks, movedFrom } = diff;
    if (change === 'added') return [this.#change(file, undefined, LoggedText.of(signed(diff, '+')))];
    if (change === 'deleted') return [this.#change(file, LoggedText.of(signed(diff, '-')), undefined)];
    const edit = this.#edit(movedFrom ?? file, (text) => (hunks.length > 0 ? text.patched(hunks) : undefined));
    if (!movedFrom) return [edit];
    const moved = this.#change(file, undefined, this.#now(movedFrom));
    this.#files.set(movedFrom, undefined);
    return [{ ...edit, after: undefined }, moved];
  }

  #patched(patch: FilePatch): Change {
    const file = path.isAbsolute(patch.path) ? path.relative(this.#root, patch.path) : patch.path;
    if (patch.type === 'add') return this.#change(file, undefined, LoggedText.of(patch.text));
    if (patch.type === 'delete') return this.#change(file, this.#now(file), undefined);
    return this.#edit(file, (start) =>
      patch.chunks.reduce((text: LoggedText | undefined, { rows }) => {
        const without = (sign: string) => rows.flatMap((row) => (row.sign === sign ? [] : row.text)).join('\n');
        return text?.replaced(without('+'), without('-'));
      }, start),
    );
  }
}
