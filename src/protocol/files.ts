// What the Files tab shows. Paths are relative to the session's folder, with forward slashes, and '' is the folder itself.

export interface FolderEntry {
  name: string;
  /** A link counts as a folder only if it leads to one inside the session's folder. */
  isFolder?: true;
  isLink?: true;
}

export interface FolderListing {
  /** Folders come first. */
  entries: FolderEntry[];
  /** How many entries are left out. */
  more?: number;
  /** Why the folder cannot be read. */
  problem?: string;
}

/** When a folder holds several of these, it takes the first. */
export const gitMarks = ['conflict', 'modified', 'deleted', 'renamed', 'added', 'untracked', 'ignored'] as const;
export type GitMark = (typeof gitMarks)[number];

/** The start and the end of a piece of text. */
export type Span = [start: number, end: number];

export interface FoundLine {
  line: number;
  /** Of a long line, only the part around its first match. */
  text: string;
  spans: Span[];
}

export interface FoundFile {
  path: string;
  lines: FoundLine[];
}

export const mostFoundLines = 2000;
export const longestSearchSeconds = 20;

/** A path's folders, outermost first, without the session's folder itself. */
export const foldersAbove = (path: string): string[] =>
  [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

/** Splits a path before its last name. The folder keeps its slash. */
export function splitPath(path: string): { folder: string; name: string } {
  const cut = path.lastIndexOf('/') + 1;
  return { folder: path.slice(0, cut), name: path.slice(cut) };
}

let collator: Intl.Collator | undefined;

/** `a2` comes before `a10`. */
export function byName(a: string, b: string): number {
  collator ??= new Intl.Collator('en', { numeric: true });
  return collator.compare(a, b);
}

export const inTreeOrder = (a: FolderEntry, b: FolderEntry): number =>
  Number(b.isFolder ?? 0) - Number(a.isFolder ?? 0) || byName(a.name, b.name);
