// Cuts a file into the pieces that are indexed. Parsing blocks, so this belongs in a worker.
import { syntaxFor } from '../../workspace/repo-map/languages.ts';
import { outlineOf } from '../../workspace/repo-map/outline.ts';
import { headingsOf, spansOf } from './spans.ts';
import { asProse, definedWord, namesIn, searchWords } from './words.ts';

/** Raise this when the same file would get different chunks. */
export const chunksVersion = 3;

export interface Chunk {
  /** The first and the last line, counted from 1. */
  line: number;
  endLine: number;
  /** What it defines or lies in, as in `Session.open, Session.save`, or its heading. It may be empty. */
  name: string;
  /** The lines as they are in the file. */
  text: string;
  /** What is embedded. It depends on the path too, so keep vectors by a hash of this. */
  passage: string;
  /** The columns of the word index: lower-case stems parted by spaces, which need no further stemming. */
  words: { path: string; name: string; body: string };
}

const longestPassage = 1100;

/** `file` is relative to the project, with forward slashes. Text that cannot be parsed is cut into windows of lines. */
export async function chunksOf(file: string, text: string): Promise<Chunk[]> {
  const syntax = syntaxFor(file);
  const outline = syntax && (await outlineOf(text, syntax));
  const lines = text.split(/\r?\n/);
  const place = file.replace(/(?<=[^/])\.\w+$/, '');
  const pathWords = searchWords(place).join(' ');
  const landmarks = outline?.definitions ?? (/\.(mdx?|markdown)$/i.test(file) ? headingsOf(lines) : []);
  return spansOf(lines, landmarks).flatMap(({ start, end, names, continued }) => {
    const own = lines.slice(start, end);
    const first = own.findIndex((line) => line.trim());
    const last = own.findLastIndex((line) => line.trim());
    const body = own.slice(first, last + 1).join('\n');
    const prose = asProse(body);
    if (!prose) return [];
    const name = names.join(', ');
    const defined = continued || !outline ? [] : names.map((each) => definedWord(namesIn(each).at(-1) ?? ''));
    const passage = [asProse(place), asProse(name).slice(0, 120), prose].filter(Boolean).join(': ');
    return {
      line: start + first + 1,
      endLine: start + last + 1,
      name,
      text: body,
      passage: passage.slice(0, longestPassage).toWellFormed(),
      words: { path: pathWords, name: [...searchWords(name), ...defined].join(' '), body: searchWords(body).join(' ') },
    };
  });
}
