// The words by which code is found. Chunks and queries go through the same functions.
import { stem, wordsOf } from '../../workspace/repo-map/relevance.ts';

/** Longer runs are hashes and encoded data. */
const longestName = 80;

const unspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー]+/gu;

export const namesIn = (text: string): string[] =>
  (text.match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []).filter((name) => name.length <= longestName);

/** A name as one word, so that `get_root_path` and `getRootPath` are the same. */
export const wholeName = (name: string): string => stem(name.replaceAll('_', '').toLowerCase());

/** A word that only the chunks which define the name have, so that no number of uses can bury them. */
export const definedWord = (name: string): string => `0${wholeName(name)}`;

export const isCompound = (name: string): boolean => /[^_]_+[^_]|.\p{Lu}\p{Ll}|[\p{Ll}\p{N}]\p{Lu}/u.test(name);

/**
 * The stem of each part of each name, and the whole name too where it has several parts or a digit. Chinese and
 * Japanese have no spaces, so each two neighbouring characters count as a word.
 */
export function searchWords(text: string): string[] {
  const pairs = (text.match(unspaced) ?? []).flatMap((run) =>
    [...run].map((character, i, all) => character + (all[i + 1] ?? '')).slice(0, Math.max(1, run.length - 1)),
  );
  return namesIn(text.replace(unspaced, ' '))
    .flatMap((name) => {
      const parts = wordsOf(name);
      return name.length > 1 && (isCompound(name) || /\p{N}/u.test(name)) ? [...parts, wholeName(name)] : parts;
    })
    .concat(pairs);
}

/** Code as plain words, which a small model understands better and reads in half the tokens. */
export const asProse = (text: string): string =>
  namesIn(text.replace(/\p{Lo}{40}/gu, '$& '))
    .join(' ')
    .replace(/(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|_+/gu, ' ')
    .replace(/ +/g, ' ')
    .trim();
