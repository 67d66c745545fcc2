// Finds what may be a file's path in prose or in a program's output. Whether there is such a file is not known here.

export interface FileMention {
  path: string;
  line?: number;
  /** Where it stands in the text, with its line and column. */
  start: number;
  end: number;
}

/** More than this in one text stay plain. */
const mostMentions = 200;
const longestPath = 1000;

/** `:12`, `:12:3` and `:12-20`, GitHub's `#L12`, TypeScript's `(12,3)` and Python's `", line 12`. */
const place = String.raw`(?::(\d{1,9})(?:[:-]\d+)?|#L(\d{1,9})(?:-L?\d+)?|\((\d{1,9}),\d+\)|(?=", line (\d{1,9}))|)`;
const inText = new RegExp(String.raw`([\p{L}\p{M}\p{N}_@+./-]+)${place}`, 'gu');
const alone = new RegExp(String.raw`^([^\0\n]{1,${longestPath}}?)${place}$`, 'u');

const lineIn = ([, , ...lines]: RegExpExecArray) => Number(lines.find(Boolean)) || undefined;

/** Words with a slash or an extension, in order. */
export function fileMentions(text: string): FileMention[] {
  const found: FileMention[] = [];
  for (const match of text.matchAll(inText)) {
    const [whole, word = ''] = match;
    if (word.length > longestPath || !/\/[^/]|\.\p{L}/u.test(word)) continue;
    // A full stop ends the sentence, and not the name.
    const path = word.replace(/\.+$/, '');
    const written = path === word ? whole : path;
    found.push({ path, line: lineIn(match), start: match.index, end: match.index + written.length });
    if (found.length === mostMentions) break;
  }
  return found;
}

/** All of the text as one path, which may then hold spaces or brackets, or have no extension. */
export function wholeMention(text: string): FileMention | undefined {
  const match = alone.exec(text);
  return match?.[1] ? { path: match[1], line: lineIn(match), start: 0, end: text.length } : undefined;
}

/**
 * The source of a pattern for an `@` that can begin a mention. It is none in the middle of an e-mail address or a path.
 * Scripts that are written without spaces may run straight into it. It needs the `u` flag.
 */
export const mentionStart = String.raw`(?<![\w@/\\\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}])@`;
