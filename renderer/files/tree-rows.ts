// From the listings of the open folders, and git's marks, to the rows of the tree.
import {
  type FolderEntry,
  type FolderListing,
  foldersAbove,
  type GitMark,
  gitMarks,
  inTreeOrder,
  splitPath,
} from '../../src/protocol/files.ts';
import { counted } from '../../src/protocol/text/figures.ts';

export interface TreeRow extends FolderEntry {
  path: string;
  /** Both count from 1. */
  level: number;
  position: number;
  siblings: number;
  isOpen?: boolean;
  mark?: GitMark;
  /** The mark is that of something in the folder. */
  within?: boolean;
  /** The row is no file. Its name says why a folder's entries are missing. */
  isRemark?: boolean;
}

export interface Marks {
  own: Map<string, GitMark>;
  within: Map<string, GitMark>;
  /** By folder, the entries that lead to a deleted file, which the disk may no longer have. */
  deleted: Map<string, Map<string, FolderEntry>>;
}

export function indexMarks(marks: [string, GitMark][]): Marks {
  const index: Marks = { own: new Map(marks), within: new Map(), deleted: new Map() };
  for (const [path, mark] of marks.filter(([, mark]) => mark !== 'ignored')) {
    const folders = foldersAbove(path);
    for (const folder of folders) {
      const known = index.within.get(folder);
      if (!known || gitMarks.indexOf(mark) < gitMarks.indexOf(known)) index.within.set(folder, mark);
    }
    for (const [depth, step] of mark === 'deleted' ? [...folders, path].entries() : []) {
      const [parent, { name }] = [folders[depth - 1] ?? '', splitPath(step)];
      const entries = index.deleted.get(parent) ?? new Map<string, FolderEntry>();
      index.deleted.set(parent, entries.set(name, step === path ? { name } : { name, isFolder: true }));
    }
  }
  return index;
}

function withDeleted(entries: FolderEntry[], deleted?: Map<string, FolderEntry>): FolderEntry[] {
  if (!deleted) return entries;
  const there = new Set(entries.map(({ name }) => name));
  return [...entries, ...[...deleted.values()].filter(({ name }) => !there.has(name))].sort(inTreeOrder);
}

export function treeRows(listings: Map<string, FolderListing>, open: Set<string>, marks: Marks): TreeRow[] {
  const rows: TreeRow[] = [];
  const add = (folder: string, level: number, folderMark?: GitMark) => {
    const { entries: listed = [], more, problem } = listings.get(folder) ?? {};
    const entries = withDeleted(listed, marks.deleted.get(folder));
    const remark = problem ?? (more && `${counted(more, 'more entry', 'more entries')} not shown`);
    const place = { level, siblings: entries.length + (remark ? 1 : 0) };
    const inherited = folderMark === 'untracked' || folderMark === 'ignored' ? folderMark : undefined;
    for (const [index, entry] of entries.entries()) {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      const own = marks.own.get(path) ?? inherited;
      const mark = own ?? marks.within.get(path);
      const isOpen = entry.isFolder && open.has(path);
      rows.push({ ...entry, ...place, path, position: index + 1, isOpen, mark, within: mark !== own });
      if (isOpen) add(path, level + 1, own);
    }
    if (remark) rows.push({ ...place, name: remark, path: `${folder}/`, position: place.siblings, isRemark: true });
  };
  add('', 1, marks.own.get(''));
  return rows;
}
