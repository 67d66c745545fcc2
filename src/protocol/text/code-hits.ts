// How a hit in the index of code is shown, to the model, in a terminal and in the palette.
import type { CodeHit, IndexStatus } from '../code-index.ts';
import { counted } from './figures.ts';

const longestLine = 160;
const fillers = new Set(
  'the and for are was not how what when where which who why that this with from into does has have too its'.split(' '),
);

const wordsOf = (text: string) =>
  text
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .match(/[\p{L}\p{N}]{3,}/gu) ?? [];

/**
 * The lines that say most of a hit, in order, without their common indentation: those that first give its names, then those
 * that share most words with the query, then the first ones.
 */
export function excerptOf(hit: CodeHit, query: string, most: number): { line: number; text: string }[] {
  // Words are compared by their beginnings, so that "retried" finds "retry".
  const stems = [...new Set(wordsOf(query).flatMap((word) => (fillers.has(word) ? [] : word.slice(0, 4))))];
  const lines = hit.text
    .split(/\r?\n/)
    .map((text, index) => ({ line: hit.line + index, text: text.trimEnd() }))
    .filter(({ text }) => /[\p{L}\p{N}]/u.test(text));
  const code = lines.filter(({ text }) => !/^\s*(\/[/*]|\*|# |@)/.test(text));
  const names = hit.name?.split(', ').map((name) => name.split(/[.:#]/).at(-1) || name) ?? [];
  const heads = names.map((name) => code.find(({ text }) => text.includes(name)));
  const worth = (line: (typeof lines)[number]) => {
    const words = wordsOf(line.text.slice(0, longestLine));
    const shared = stems.filter((stem) => words.some((word) => word.startsWith(stem))).length;
    return shared + (heads.includes(line) ? stems.length + 1 : 0);
  };
  const chosen = lines
    .map((line) => ({ ...line, worth: worth(line) }))
    .sort((a, b) => b.worth - a.worth)
    .slice(0, most)
    .sort((a, b) => a.line - b.line);
  const indent = Math.min(...chosen.map(({ text }) => text.search(/\S/)));
  return chosen.map(({ line, text }) => ({
    line,
    text: text.slice(indent, indent + longestLine).toWellFormed() + (text.length > indent + longestLine ? '…' : ''),
  }));
}

/** What the index is doing, and how much of that is done, from 0 to 1. Undefined while it is idle. */
export function workOf(status: IndexStatus): { text: string; share: number } | undefined {
  const { working, files, waiting, chunks, embedded } = status;
  if (working === 'words') return { text: 'Reading the code', share: files / Math.max(files + waiting, 1) };
  return working && { text: 'Indexing by meaning', share: embedded / Math.max(chunks, 1) };
}

/** As in "120 files are indexed, by words alone". */
export function extentOf({ files, chunks, embedded, hasModel }: IndexStatus): string {
  const indexed = `${counted(files, 'file')} ${files === 1 ? 'is' : 'are'} indexed`;
  if (files === 0) return indexed;
  if (!hasModel || embedded === 0) return `${indexed}, by words alone`;
  if (embedded >= chunks) return `${indexed}, by words and by meaning`;
  return `${indexed} by words, and ${Math.floor((100 * embedded) / chunks)}% of their code by meaning`;
}
