// The words by which code is found. Chunks and queries go through the same functions.
import { stem, wordsOf } from '../../workspace/repo-map/relevance.ts';

/** Longer runs are hashes and encoded data. */
const longestName = 80;

export const namesIn = (text: string): string[] =>
  (text.match(/[\p{L}\p{N}_]+/gu) ?? []).filter((name) => name.length <= longestName);

/** A name as one word, so that `get_root_path` and `getRootPath` are the same. */
export const wholeName = (name: string): string => stem(name.replaceAll('_', '').toLowerCase());

/** The stem of each part of each name, and the whole name too where it has several parts or a digit. */
export function searchWords(text: string): string[] {
  return namesIn(text).flatMap((name) => {
    const parts = wordsOf(name);
    const compound = /\p{N}|[^_]_+[^_]|.\p{Lu}\p{Ll}|\p{Ll}\p{Lu}/u.test(name);
    return compound && name.length > 1 ? [...parts, wholeName(name)] : parts;
  });
}

/** Code as plain words, which a small model understands better and reads in half the tokens. */
export const asProse = (text: string): string =>
  namesIn(text)
    .join(' ')
    .replace(/(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|_+/gu, ' ')
    .replace(/ +/g, ' ')
    .trim();
