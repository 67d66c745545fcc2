// When two texts say the same, and which texts are worth remembering or must not be.
import { hash } from 'node:crypto';
import { type Redactor, redactionMarker, redactTokens } from '../safety/secrets/redact.ts';
import { secretValues } from '../safety/secrets/secret-values.ts';

const setOf = (words: string) => new Set(words.split(/\s+/));

/** Words that a paraphrase adds or drops without changing what is said. No word of denial is among them. */
const glue = setOf('a an the please always i we my our user this project repo in here is are');

/** A reason that has only these words says "not this, not now", which means nothing tomorrow. */
const passing = setOf(`no nope nah not now yet later wait stop hold hang on a sec second moment minute cancel abort skip
  reject rejected deny denied dont do doing did that thats this it its is the one please thanks thank you sorry oops ok okay
  hmm never mind nevermind try again wrong bad file command way like so just let me i im ill will think check look first
  myself want need needed necessary go back undo leave for yes but and something else other another today time run`);

/** The words in which prompts/memory.md says what was rejected. */
const occasion = /\s\(Said on rejecting [\s\S]*\)$/;

/** A memory without the note on what was rejected, which is neither the user's wording nor part of the rule. */
export const ownWords = (text: string): string => text.replace(occasion, '');

/** A script without spaces has a word for each character. A comparison is a word too, since it may be all that differs. */
const wordsIn = (text: string): string[] =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\bdo not\b/g, 'dont')
    .replace(/['’]/g, '')
    .match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}\p{N}+#]+|[<>≤≥≠]=?|[!=]=+/gu) ?? [];

/** Whether its first clause leans on what was before the speaker, as "that file is generated" does. */
export function pointsElsewhere(text: string): boolean {
  const [clause = ''] = text.replace(/^(?:no|nope|stop|wait)\b\W*/i, '').split(/[,;.!](?:\s|$)|\b(?:because|since)\b/i);
  return /\b(?:this(?! (?:project|repo))|(?<!(?:remember|note|sure) )that|these|those|it|its|they|them|there(?! (?:is|are)))\b/i.test(
    clause,
  );
}

function tellingWordsIn(text: string): string[] {
  const bare = text.replace(/^(?:(?:and|also|please),? )*remember(?: that| to)?[:,]? /i, '');
  return wordsIn(bare).flatMap((word) => (glue.has(word) ? [] : word.replace(/(?<=\p{L}{3})s$/u, '')));
}

/** The share of the words of `said` that `text` has too, from 0 to 1. */
export function shareOf(said: string, text: string): number {
  const [words, others] = [tellingWordsIn(said), new Set(tellingWordsIn(text))];
  return words.filter((word) => others.has(word)).length / Math.max(words.length, 1);
}

/** Texts with the same gist have the same words in the same order, apart from case, punctuation, plurals and glue. */
export function gistOf(text: string): string {
  // "That file is generated" says something else of each file.
  const own = pointsElsewhere(ownWords(text)) ? text : ownWords(text);
  return hash('sha256', tellingWordsIn(own).join(' ') || own).slice(0, 20);
}

export function isWorthProposing(reason: string): boolean {
  const words = wordsIn(reason);
  const asks = /^(why|what|how|where|when|which|who|is|are|does|did)\b[^.!\n]*[?？]\s*$/i.test(reason);
  const isShort = words.length < 2 || reason.length < 5;
  return !asks && !isShort && !isForNow(reason) && words.some((word) => !passing.has(word));
}

/** "Don't change anything yet" holds, but not tomorrow. */
const isForNow = (text: string): boolean =>
  /\b(yet|for now|right now|this time|today|for the moment|this (task|session|turn)|for this change)\b/i.test(text);

/** Removes what a card would not show, so that what is kept is what was seen. */
export const visible = (text: string): string =>
  text
    .toWellFormed()
    .replace(/\r\n?/g, '\n')
    .replace(/(?![\n\t\u200c\u200d])[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu, '')
    .trim();

export const onOneLine = (text: string): string => text.replace(/\s*\n\s*/g, ' ');

export const slugOf = (text: string): string =>
  wordsIn(ownWords(text))
    .filter((word) => /[\p{L}\p{N}]/u.test(word))
    .slice(0, 6)
    .join('-')
    .slice(0, 40)
    .toWellFormed() || 'memory';

const statedSecret =
  /(?:password|passphrase|passwd|secret|token|api[ _-]?key)["'`]?(?:\s+is\s+|\s*[:=]\s*)["'`]?([^\s"'`]+)/gi;
const looksChosen = (value: string) => value.length >= 6 && /\d/.test(value) && !/^[$<~./]/.test(value);

/** Whether it holds a value from a secret file, something shaped like a key, or a password in so many words. */
export function holdsSecret(text: string, redact: Redactor): boolean {
  const bare = text.replace(/[`"'“”‘’()[\]<>,;]|\.(?!\S)/g, ' ');
  return (
    redact(text).includes(redactionMarker) ||
    redactTokens(bare) !== bare ||
    secretValues(text).length > 0 ||
    [...text.matchAll(statedSecret)].some(([, value = '']) => looksChosen(value))
  );
}
