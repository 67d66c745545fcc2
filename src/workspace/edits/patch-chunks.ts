// Applies a patch's chunks to a file. Each must match only once after its anchor and the previous chunk.
import { indentOf, isBlank, type Lines } from './lines.ts';
import { findMatch, type Match, type Refusal } from './matcher.ts';
import type { Chunk } from './patch-parser.ts';
import type { Edited } from './replace.ts';
import { spliceLines, terminated } from './splice.ts';
import { toPlain } from './typography.ts';

/** A line that an anchor names, and the line after the block that it opens. */
interface Block {
  start: number;
  end: number;
}

/** A refusal names its chunk, from 1, and says whether it is the anchor that failed. */
export function applyChunks(
  text: string,
  chunks: Chunk[],
  exactOnly = false,
): Edited | (Refusal & { chunk: number; anchor?: boolean }) {
  const { lines, apply } = terminated(text);
  const matches: Match[] = [];
  for (const [i, chunk] of chunks.entries()) {
    const match = placeChunk(lines, chunk, matches.at(-1)?.span.to.line ?? 0, exactOnly);
    if ('refused' in match) return { ...match, chunk: i + 1 };
    matches.push(match);
  }
  const loose = matches.flatMap(({ span, tolerances }) =>
    tolerances.length ? [{ line: span.from.line, tolerances }] : [],
  );
  return { text: apply(matches.map(({ splice }) => splice)), loose, places: matches.length };
}

function placeChunk(
  lines: Lines,
  chunk: Chunk,
  from: number,
  exactOnly: boolean,
): Match | (Refusal & { anchor?: boolean }) {
  let blocks: Block[] = [{ start: -1, end: lines.count }];
  for (const anchor of chunk.anchors) {
    blocks = blocksNamed(lines, anchor, blocks, from);
    if (blocks.length === 0) return { refused: 'no-match', old: [anchor], anchor: true };
  }
  const quoted = chunk.rows.filter(({ sign }) => sign !== '+');
  const written = chunk.rows.filter(({ sign }) => sign !== '-');
  const old = [...quoted.map(({ text }) => text), ''];
  const next = [...written.map(({ text }) => text), ''];
  const indexes = new Map(quoted.map((row, i) => [row, i]));
  const origins = [...written.map((row) => indexes.get(row)), quoted.length];

  if (quoted.length === 0) {
    const atEnd = chunk.atEnd || chunk.anchors.length === 0;
    const places = atEnd ? [lines.count - 1] : blocks.map(({ start }) => start + 1).filter((line) => line >= from);
    const [line] = places;
    if (line === undefined) return { refused: 'no-match', old: chunk.anchors.slice(-1), anchor: true };
    if (places.length > 1) return { refused: 'ambiguous', old, lines: places.map((place) => place - 1), anchor: true };
    const span = { from: { line, column: 0 }, to: { line, column: 0 } };
    return { span, splice: spliceLines(lines, span, next, origins), tolerances: [] };
  }

  const search = (allowed: (line: number) => boolean) => {
    const within = (line: number) =>
      line >= from && allowed(line) && (!chunk.atEnd || line + old.length === lines.count);
    return findMatch(lines, { old, next, origins, open: false, exactOnly, within });
  };
  // The same lines further on, in another function, do not make a chunk ambiguous.
  const inside = search((line) => blocks.some(({ start, end }) => line >= start && line < end));
  const missed = 'refused' in inside && inside.refused === 'no-match' && chunk.anchors.length > 0;
  return missed ? search((line) => line >= (blocks[0]?.start ?? 0)) : inside;
}

/** An anchor matches a whole line or, failing that, part of one. Blocks that end before `from` are skipped. */
function blocksNamed(lines: Lines, anchor: string, outer: Block[], from: number): Block[] {
  const wanted = toPlain(anchor.trim());
  const words = new RegExp(`(?<!\\w)${wanted.replace(/[^\w\s]/g, '\\$&')}(?!\\w)`);
  const tests = [(text: string) => toPlain(text.trim()) === wanted, (text: string) => words.test(toPlain(text))];
  const scopes = [
    (line: number) => outer.some(({ start, end }) => line > start && line < end),
    (line: number) => line > (outer[0]?.start ?? 0),
  ];
  for (const inScope of scopes) {
    for (const test of tests) {
      const named = lines.texts.flatMap((text, start) => (test(text) && inScope(start) ? [start] : []));
      const blocks = named.map((start) => ({ start, end: blockEnd(lines, start) })).filter(({ end }) => end >= from);
      if (blocks.length > 0) return blocks;
    }
  }
  return [];
}

function blockEnd(lines: Lines, start: number): number {
  const depth = indentOf(lines.at(start)).length;
  // A signature may run over several lines, and its brace may have a line of its own.
  const inside = (text: string) => isBlank(text) || indentOf(text).length > depth || /^\s*[){]/.test(text);
  let end = start + 1;
  while (end < lines.count && inside(lines.at(end))) end++;
  return end;
}
