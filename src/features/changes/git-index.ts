// One of git's indexes, read and written a file at a time.

import { fromNulList, type Git, toNulList } from '../../platform/git.ts';
import { type Content, linkMode } from '../../workspace/checkpoints/files.ts';
import { line } from '../../workspace/worktrees/git.ts';
import type { Change, Entry } from '../../workspace/worktrees/repository.ts';

export function asTracked(content: Content | undefined): Content | undefined {
  if (!content || content.mode === linkMode) return content;
  return { ...content, mode: content.mode & 0o100 ? 0o100755 : 0o100644 };
}

export const sameEntry = (a?: Entry, b?: Entry): boolean => a?.id === b?.id && a?.mode === b?.mode;

export class GitIndex {
  constructor(readonly git: Git) {}

  async entry(name: string): Promise<Entry | undefined> {
    const [row] = fromNulList(await this.git(['--literal-pathspecs', 'ls-files', '--stage', '-z', '--', name]));
    const [mode, id] = row?.endsWith(`\t${name}`) ? row.split(' ') : [];
    return mode && id ? { mode, id } : undefined;
  }

  /** As it is stored or, with a name, as line-ending settings and filters would write it there. */
  async read(entry: Entry | undefined, name?: string): Promise<Content | undefined> {
    const form = name ? ['--filters', `--path=${name}`] : ['blob'];
    return entry && { mode: Number.parseInt(entry.mode, 8), bytes: await this.git(['cat-file', ...form, entry.id]) };
  }

  /** With a name, the content is that of the work tree, and goes through the name's filters. */
  async store(content: Content | undefined, name?: string): Promise<Entry | undefined> {
    if (!content) return undefined;
    const filters = name && content.mode !== linkMode ? `--path=${name}` : '--no-filters';
    const id = await line(this.git(['hash-object', '-w', '--stdin', filters], content.bytes));
    return { mode: content.mode.toString(8), id };
  }

  /** Gives each file its `after`. */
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
