// The passes over a file's whole text that an edit may need.
import { splitLines } from './lines.ts';
import { nearestLine } from './nearest.ts';
import { applyChunks } from './patch-chunks.ts';
import { replaceText } from './replace.ts';

export const matchers = {
  replaceText,
  applyChunks,
  nearestLine: (text: string, old: string[]) => nearestLine(splitLines(text), old),
};
