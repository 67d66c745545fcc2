// Finds the files that a message names as `@path`, `@path:10-20` or `@"a path with spaces"`.
import { mentionStart } from '../protocol/text/mentions.ts';

export interface Named {
  path: string;
  /** The path, with the lines if it names any. */
  name: string;
  range?: { offset: number; limit: number };
  found: boolean;
}

const start = new RegExp(mentionStart, 'gu');
const longestPath = 1024;
const closingQuotes: Record<string, string> = { '"': '"', "'": "'", '`': '`', '“': '”', '「': '」' };
/** Where a path may give way to the sentence around it: at punctuation, or at a script that needs no space before it. */
const pathEnd =
  /[^\p{L}\p{N}\p{M}_/\\.-]|\.(?![\p{L}\p{N}_/\\])|--|(?<=\w)[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}]/gu;
const mostEnds = 12;
const lines = /^:(\d+)(?:-(\d+))?/;
/** Tells a file name from `@param`, `@types/node` or `@app.get(…)`. */
const fileName = /^[\w./-]*\w\.[a-z][a-z\d]{0,3}$/;

/** The ways to read what follows an `@`, longest first, each with the text after it. */
function readings(before: string, after: string): { path: string; rest: string }[] {
  const upTo = (end: number, from = 0) => ({ path: after.slice(from, end), rest: after.slice(end + from) });
  const closing = after.indexOf(closingQuotes[after.charAt(0)] ?? '\n', 1);
  if (closing > 0) return [upTo(closing, 1)];
  const [word = ''] = after.split(/\s/, 1);
  const ends = [...word.matchAll(pathEnd)].slice(0, mostEnds).map(({ index }) => index);
  const enclosed = after.indexOf(closingQuotes[before] ?? '\n');
  return [...(enclosed > word.length ? [enclosed] : []), word.length, ...ends.reverse()].map((end) => upTo(end));
}

/** Lists each mention once, in order. One whose path does not exist is kept only if it looks like a file name. */
export function mentionsIn(text: string, exists: (path: string) => boolean): Named[] {
  const named = new Map<string, Named>();
  for (const { index } of text.matchAll(start)) {
    const [after = ''] = text.slice(index + 1, index + 1 + longestPath).split('\n', 1);
    const possible = readings(text.charAt(index - 1), after).filter(({ path }) => /[\p{L}\p{N}]/u.test(path));
    const found = possible.find(({ path }) => exists(path));
    const reading = found ?? possible.find(({ path, rest }) => fileName.test(path) && !rest.startsWith('('));
    if (!reading) continue;
    const [written = '', first, last = first] = lines.exec(reading.rest) ?? [];
    const range = first ? { offset: Number(first), limit: Math.max(1, Number(last) - Number(first) + 1) } : undefined;
    const name = reading.path + written;
    named.set(name, { path: reading.path, name, range, found: found !== undefined });
  }
  return [...named.values()];
}
