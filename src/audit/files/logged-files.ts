// Works out what a call changed where no checkpoint says so: in other agents' logs, and in imported exports.
import path from 'node:path';
import type { FileDiff } from '../../protocol/events/diff.ts';
import type { EventOf } from '../../protocol/events/events.ts';
import { patchTool } from '../../protocol/tools.ts';
import { type FilePatch, parsePatch } from '../../workspace/edits/patch-parser.ts';
import { mayHoldTests } from '../test-changes/test-files.ts';
import { addChange } from './file-history.ts';
import { LoggedText } from './logged-text.ts';
import { afterSed } from './sed.ts';
import { fileShownBy, wholeTextIn } from './shown-files.ts';
import type { Change } from './versions.ts';
import { filesWrittenBy, type Written } from './written-files.ts';

type Args = Record<string, unknown>;
type Result = EventOf<'tool.finished'>;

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
  /** Each file that has changed in this turn and since the last commit, as it was before. */
  readonly #committed = new Map<string, LoggedText | undefined>();

  constructor(root: string) {
    this.#root = root;
  }

  /** What git has of a file that an earlier turn changed is not known, since the user may have committed it. */
  beginTurn(): void {
    this.#committed.clear();
  }

  /** Takes in a test file that was read whole. */
  read({ path: file, offset, limit }: Args, { output }: Result): void {
    if (typeof file === 'string') this.#shown(file, offset || limit ? '' : output);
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

  /** Only the files that a command names are known, and what it wrote there only if it spells that out. */
  async commanded(command: string, { directory }: Args, output = ''): Promise<Change[]> {
    const shown = fileShownBy(command, this.#root, directory);
    if (shown && !/No such file/.test(output)) this.#shown(shown.file, output, shown.mostLines);
    const net = new Map<string, Change>();
    for (const written of await filesWrittenBy(command, this.#root, directory)) {
      const { file, effect } = written;
      const known = this.#files.get(file);
      if (effect === 'delete' && this.#files.has(file) && !known) continue;
      const before = effect === 'create' || (this.#files.has(file) && !known) ? known : this.#now(file);
      const after = effect === 'delete' ? undefined : (this.#after(written, before) ?? LoggedText.unknown());
      addChange(net, { ...this.#change(file, before, after), by: 'command' });
    }
    if (/\bgit commit\b/.test(command)) this.#committed.clear();
    return [...net.values()];
  }

  #after({ file, effect, text, copyOf, sed }: Written, before?: LoggedText): LoggedText | undefined {
    if (effect === 'restore') return this.#committed.get(file);
    if (copyOf) return this.#files.get(copyOf);
    if (sed) return before && afterSed(before, sed);
    if (text === undefined) return undefined;
    return effect === 'append' && before ? before.appended(text) : LoggedText.of(text);
  }

  /** Once a file has changed, a later look cannot say how it was before. */
  #shown(file: string, output: string, mostLines?: number): void {
    if (this.#files.get(file) && (this.#committed.has(file) || this.#files.get(file)?.whole)) return;
    const text = mayHoldTests(file) ? wholeTextIn(output, mostLines) : undefined;
    this.#files.set(file, text === undefined ? this.#now(file) : LoggedText.of(text));
  }

  #learn(file: string, text: LoggedText): void {
    if (!this.#files.get(file)?.isSameAs(text)) this.#files.set(file, text);
  }

  #now(file: string): LoggedText {
    return this.#files.get(file) ?? LoggedText.unknown();
  }

  #change(file: string, before: LoggedText | undefined, after: LoggedText | undefined): Change {
    if (!this.#committed.has(file)) this.#committed.set(file, before);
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
