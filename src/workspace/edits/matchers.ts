// The passes over a file's whole text that an edit or a read may need.
import { editCells } from '../notebooks/edit-cells.ts';
import { viewNotebook } from '../notebooks/view.ts';
import { splitLines } from './lines.ts';
import { replaceText } from './replace.ts';
import { applyRequest } from './request.ts';
import { toPlain } from './typography.ts';

export const matchers = { replaceText, applyRequest, editCells, viewNotebook, nearestLine };

const wordsOf = (line: string) => new Set(toPlain(line.slice(0, 500)).match(/[\p{L}\p{N}_]+|\S/gu));

/**
 * The line, from 0, at which the text most like `old` starts. Undefined when nothing is much like it.
 * Similarity is only ever used here, to show a model what it may have meant.
 */
function nearestLine(fileText: string, old: string[]): number | undefined {
  const lines = splitLines(fileText);
  // The longest lines say the most, and a few of them bound the work on a large file.
  const probes = old
    .map((text, offset) => ({ offset, words: wordsOf(text) }))
    .sort((a, b) => b.words.size - a.words.size)
    .slice(0, 6)
    .filter(({ words }) => words.size > 0);
  const scores = new Float32Array(lines.length);
  const hints = probes.flatMap(({ words }) => [...words].sort((a, b) => b.length - a.length).slice(0, 3));
  for (const [line, text] of lines.entries()) {
    if (!hints.some((hint) => text.includes(hint))) continue;
    const have = wordsOf(text);
    for (const { offset, words } of probes) {
      const shared = [...words].filter((word) => have.has(word)).length;
      const start = Math.max(0, line - offset);
      const likeness = shared / (words.size + have.size - shared);
      if (likeness >= 0.3) scores[start] = (scores[start] ?? 0) + likeness ** 2 * words.size;
    }
  }
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  return best > 0 ? scores.indexOf(best) : undefined;
}
