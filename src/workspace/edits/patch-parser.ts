// Reads Codex's patch format.
import { fileHeader } from '../../protocol/text/patch-paths.ts';
import { isBlank, splitLines } from './lines.ts';

export interface Chunk {
  /** The texts after `@@`, outermost first. */
  anchors: string[];
  rows: { sign: ' ' | '-' | '+'; text: string }[];
  atEnd: boolean;
}

export type FilePatch =
  | { type: 'add'; path: string; text: string }
  | { type: 'delete'; path: string }
  | { type: 'update'; path: string; moveTo?: string; chunks: Chunk[] };

export class PatchSyntaxError extends Error {
  constructor(
    /** What the format calls for at that line. */
    readonly expected: 'begin' | 'end' | 'file' | 'addition' | 'row' | 'change',
    readonly line: number,
    readonly text: string,
  ) {
    super(`expected ${expected} at line ${line}`);
  }
}

interface Row {
  line: number;
  text: string;
}

export function parsePatch(patch: string): FilePatch[] {
  const rows = withoutTrailing(
    splitLines(patch).map((text, i) => ({ line: i + 1, text })),
    isBlank,
  );
  const start = rows.findIndex(({ text }) => !isBlank(text));
  const wrapped = /^\s*(apply_patch\s*)?<<\s*(['"]?)\w+\2\s*$|^```/.test(rows[start]?.text ?? '');
  const [begin = { line: 1, text: '' }, ...body] = wrapped ? rows.slice(start + 1, -1) : rows.slice(start);
  if (begin.text.trim() !== '*** Begin Patch') throw fault('begin', begin);
  const end = body.pop() ?? begin;
  if (end.text.trim() !== '*** End Patch') throw fault('end', end);

  const files: { header: Row; kind: string; path: string; rows: Row[] }[] = [];
  for (const row of body) {
    const current = files.at(-1);
    // Among an update's rows, a header that starts with a space is a line of context.
    const [, kind, path] = fileHeader.exec(current?.kind === 'Update' ? row.text : row.text.trimStart()) ?? [];
    if (kind && path) files.push({ header: row, kind, path, rows: [] });
    else if (current) current.rows.push(row);
    else if (!isBlank(row.text)) throw fault('file', row);
  }
  if (files.length === 0) throw fault('file', end);
  return files.map(({ header, kind, path, rows }) => {
    const own = withoutTrailing(rows, (text) => text === '');
    if (kind === 'Update') return parseUpdate(header, path, own);
    const stray = own.find(({ text }) => (kind === 'Add' ? !/^(\+|$)/.test(text) : !isBlank(text)));
    if (stray) throw fault(kind === 'Add' ? 'addition' : 'file', stray);
    if (kind === 'Delete') return { type: 'delete', path };
    return { type: 'add', path, text: own.map(({ text }) => `${text.slice(1)}\n`).join('') };
  });
}

function parseUpdate(header: Row, path: string, rows: Row[]): FilePatch {
  const moveTo = /^\s*\*\*\* Move to: *(\S.*?)\s*$/.exec(rows[0]?.text ?? '')?.[1];
  const sections: { anchors: string[]; rows: Row[]; atEnd: boolean }[] = [];
  for (const row of rows.slice(moveTo ? 1 : 0)) {
    const opens = row.text.startsWith('@@');
    let section = sections.at(-1);
    if (row.text === '' && (!section || section.atEnd)) continue;
    if (!section || section.atEnd || (opens && section.rows.length > 0)) {
      section = { anchors: [], rows: [], atEnd: false };
      sections.push(section);
    }
    if (opens) {
      // A unified diff's numbers, and the hint that follows them, are not to be trusted.
      const anchor = /^@@ -\d+(,\d+)? \+\d+/.test(row.text) ? '' : row.text.replace(/^@@ ?| @@\s*$/g, '');
      if (!isBlank(anchor)) section.anchors.push(anchor);
    } else if (row.text.trimEnd() === '*** End of File') section.atEnd = true;
    else if (/^([ +-]|$)/.test(row.text)) section.rows.push(row);
    else throw fault('row', row);
  }
  const chunks = sections
    .map((section) => ({
      ...section,
      rows: withoutTrailing(section.rows, (text) => text === '').map(({ text }) => ({
        sign: (text[0] ?? ' ') as Chunk['rows'][number]['sign'],
        text: text.slice(1),
      })),
    }))
    .filter((chunk) => chunk.rows.length > 0);
  if (!moveTo && !chunks.some((chunk) => chunk.rows.some(({ sign }) => sign !== ' '))) throw fault('change', header);
  return { type: 'update', path, moveTo, chunks };
}

const withoutTrailing = (rows: Row[], empty: (text: string) => boolean) =>
  rows.slice(0, rows.findLastIndex(({ text }) => !empty(text)) + 1);

const fault = (expected: PatchSyntaxError['expected'], { line, text }: Row) =>
  new PatchSyntaxError(expected, line, text);
