// Represents a file as one list of its mode, its lines and its kind, so that any change is an edit of that list.
import { hash } from 'node:crypto';
import { type Content, linkMode } from '../../workspace/checkpoints/files.ts';
import { type Edit, editsBetween, linesOf } from '../../workspace/checkpoints/merge.ts';
import { declaredEncoding, decodeText } from '../../workspace/edits/file-text.ts';

export type Pieces = string[];

/** Lines are read as Latin-1, so none can contain this character. */
const mark = '\u0100';
const absent = `${mark}absent`;

export const isAbsent = (pieces: Pieces): boolean => pieces.at(-1) === absent;
export const samePieces = (a: Pieces, b: Pieces): boolean =>
  a === b || (a.length === b.length && a.every((piece, at) => piece === b[at]));

/** The place of a file's first line. The bare mark before it keeps an edit of that line apart from one of the mode. */
export const firstLine = 2;

export function piecesOf(content: Content | undefined): Pieces {
  if (!content) return [absent];
  const { mode, bytes } = content;
  const kind = mode === linkMode ? 'link' : decodeText(bytes) ? declaredEncoding(bytes) : 'binary';
  const body = kind.startsWith('utf') ? linesOf(content) : [bytes.toString('latin1')];
  return [`${mark}${mode}`, mark, ...body, `${mark}${kind}`];
}

export function contentOf(pieces: Pieces): Content | undefined {
  if (isAbsent(pieces)) return undefined;
  return { mode: Number(pieces[0]?.slice(1)), bytes: Buffer.from(pieces.slice(firstLine, -1).join(''), 'latin1') };
}

/** Drops what git's settings may alter: carriage returns, and all of the mode but its executable bit. */
export const asCompared = (pieces: Pieces): Pieces =>
  pieces.map((piece, at) => {
    if (at === 0 && piece !== absent) return `${mark}${Number(piece.slice(1)) & 0o100}`;
    return piece.endsWith('\r\n') ? `${piece.slice(0, -2)}\n` : piece;
  });

const isOpenEnded = (piece?: string) => !!piece && !piece.startsWith(mark) && !/\n\0?$/.test(piece);

/** Every review goes through all of a file's steps again, and comparing a long rewrite is slow. */
const slowFrom = 400;
const mostRemembered = 64;
const slowEdits = new Map<string, Edit[]>();

function remembered(from: Pieces, to: Pieces): Edit[] {
  const key = [from, to].map((side) => hash('sha1', side.join(mark))).join();
  const edits = slowEdits.get(key) ?? editsBetween(from, to);
  const size = edits.reduce((sum, { start, end, lines }) => sum + end - start + lines.length, 0);
  if (size >= slowFrom / 2) slowEdits.set(key, edits);
  if (slowEdits.size > mostRemembered) slowEdits.delete(slowEdits.keys().next().value ?? '');
  return edits;
}

/** Compares two files, or the same region of two. Creating, deleting or changing the kind of a file is one edit. */
export function editsOf(from: Pieces, to: Pieces): Edit[] {
  if (samePieces(from, to)) return [];
  if (from.at(-1) !== to.at(-1) && from.at(-1)?.startsWith(mark) && to.at(-1)?.startsWith(mark)) {
    return [{ start: 0, end: from.length, lines: to }];
  }
  const edits = from.length + to.length < slowFrom ? editsBetween(from, to) : remembered(from, to);
  const last = edits.at(-1);
  // Nothing can follow a line that has no ending, so its edit takes in the end of the file.
  if (last?.end !== from.length - 1 || !from.at(-1)?.startsWith(mark)) return edits;
  if (!isOpenEnded(from.at(-2)) && !isOpenEnded(to.at(-2))) return edits;
  return edits.with(-1, { ...last, end: from.length, lines: [...last.lines, ...from.slice(-1)] });
}
