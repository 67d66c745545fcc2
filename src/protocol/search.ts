// What a search finds, and what counts as a match. The engine and the window both use it.

export type PassageKind = 'message' | 'answer' | 'narration' | 'call' | 'output' | 'decision' | 'notice';

export interface FoundSession {
  id: string;
  project: string;
  title: string;
  updatedAt: number;
  archived: boolean;
  subAgent: boolean;
}

export interface Hit {
  session: FoundSession;
  seq: number;
  at: number;
  kind: PassageKind;
  /** One line around the match. */
  snippet: string;
  /** The part of the query that the snippet was cut around. */
  phrase: string;
}

/** One occurrence in the event `seq`. The text on either side tells it from the others on the screen. */
export interface Match {
  seq: number;
  before: string;
  after: string;
}

/** How much of what was searched is in the index so far, from 0 to 1. */
export interface Progress {
  indexed: number;
}

export const longestQuery = 500;

export const wordsOf = (text: string): string[] => text.normalize().match(/[^\s\p{Cc}]+/gu) ?? [];

/** Words, and phrases that stand in double quotes. Any other quote, like every other character, is only itself. */
export const phrasesOf = (query: string): string[] =>
  [...query.matchAll(/["“]([^"“”]+)["”](?!\S)|\S+/g)]
    .map(([word, quoted]) => wordsOf(quoted ?? word).join(' '))
    .filter(Boolean);

const literal = (word: string) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Matches any of the phrases, in either case and however its words are spaced. With none, it matches nothing. */
export function patternOf(phrases: string[]): RegExp {
  const sources = phrases.map((phrase) => wordsOf(phrase).map(literal).join('\\s+')).filter(Boolean);
  return new RegExp(sources.sort((a, b) => b.length - a.length).join('|') || '[]', 'giu');
}

export function holdsAll(phrases: string[]): (text: string) => boolean {
  const patterns = phrases.map((phrase) => patternOf([phrase]));
  return (text) => patterns.every((pattern) => text.search(pattern) >= 0);
}
