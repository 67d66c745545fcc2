// One of git's indexes, and the objects that it names.

import { fromNulList, type Git, line, toNulList } from '../../../platform/git.ts';
import { type Content, linkMode } from '../../../workspace/checkpoints/files.ts';
import { carryOver } from '../../../workspace/checkpoints/merge.ts';
import type { Change, Entry } from '../../../workspace/worktrees/repository.ts';

export function asTracked(content: Content | undefined): Content | undefined {
  if (!content || content.mode === linkMode) return content;
  return { ...content, mode: content.mode & 0o100 ? 0o100755 : 0o100644 };
}

export const sameEntry = (a?: Entry, b?: Entry): boolean => a?.id === b?.id && a?.mode === b?.mode;

export class GitIndex {
  constructor(readonly git: Git) {}

  async entries(): Promise<Map<string, Entry>> {
    const rows = fromNulList(await this.git(['ls-files', '--stage', '-z']));
    return new Map(
      rows.map((row) => {
        const [mode = '', id = ''] = row.split(' ', 2);
        return [row.slice(row.indexOf('\t') + 1), { mode, id }];
      }),
    );
  }

  /** Reads the stored bytes or, with `name`, what line-ending settings and filters make of them at that path. */
  async read(entry: Entry | undefined, name?: string): Promise<Content | undefined> {
    const form = name ? ['--filters', `--path=${name}`] : ['blob'];
    return entry && { mode: Number.parseInt(entry.mode, 8), bytes: await this.git(['cat-file', ...form, entry.id]) };
  }

  /** With `name`, the content comes from the work tree, and goes through that path's filters. */
  async store(content: Content | undefined, name?: string): Promise<Entry | undefined> {
    if (!content) return undefined;
    const filters = name && content.mode !== linkMode ? `--path=${name}` : '--no-filters';
    const id = await line(this.git(['hash-object', '-w', '--stdin', filters], content.bytes));
    return { mode: content.mode.toString(8), id };
  }

  /** Applies the change between the first two versions to the third, and stores the result. */
  async merge(before?: Entry, after?: Entry, target?: Entry): Promise<Entry | undefined> {
    const [from, to, onto] = await Promise.all([before, after, target].map((entry) => this.read(entry)));
    return this.store(carryOver(from, to, onto).content);
  }

  async set(changes: Change[]): Promise<void> {
    const rows = changes.flatMap(({ file, before, after }) => {
      if (after) return `${after.mode} ${after.id}\t${file}`;
      return before ? `0 ${before.id}\t${file}` : [];
    });
    if (rows.length > 0) await this.git(['update-index', '-z', '--index-info'], toNulList(rows));
  }

  tree(): Promise<string> {
    return line(this.git(['write-tree']));
  }
}
