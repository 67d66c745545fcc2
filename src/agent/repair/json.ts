// Reads JSON that a model wrote. Punctuation may be mended; the text of a value is never guessed at.
import { jsonrepair } from 'jsonrepair';

export type JsonReading =
  { value: unknown; mended: boolean } | { fault: 'unfinished' | 'backslash' | 'syntax'; detail: string };

const stringOrComment = /"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'|\/\/[^\n]*\n/gs;
const escapeSequence = /\\(?:u[\da-fA-F]{4}|.)/gs;
const validEscape = /^\\(?:u.{4}|["\\/bfnrt])$/;
const knownToken = /"\d+"(?!["\w])|-?\d+(?:\.\d+)?|\b(?:true|false|null|True|False|None)\b|[\s{}[\],:]/g;

/** Undefined when some backslashes are escapes and some are not, as in "C:\new\dir". */
function textOf(literal: string): string | undefined {
  const body = literal.slice(1, -1);
  const ownQuote = `\\${literal[0]}`;
  const escapes = (body.match(escapeSequence) ?? []).filter((sequence) => sequence !== ownQuote);
  const stray = escapes.filter((sequence) => !validEscape.test(sequence));
  if (stray.length > 0 && (stray.length < escapes.length || stray.includes("\\'"))) return undefined;
  return body.replace(escapeSequence, (sequence) => {
    if (sequence === ownQuote) return sequence.slice(1);
    return stray.length > 0 ? sequence : JSON.parse(`"${sequence}"`);
  });
}

function mend(text: string, detail: string): JsonReading {
  // jsonrepair would close a cut-off string and drop the backslash of "\d", so it is shown numbers in their place.
  const strings: (string | undefined)[] = [];
  const skeleton = text
    .trim()
    .replace(/^```\w*|```$/g, '')
    .replace(stringOrComment, (token) => (token.startsWith('//') ? '\n' : `"${strings.push(textOf(token)) - 1}"`))
    .replace(/([{,]\s*)([a-z_][\w-]*)(?=\s*:)/gi, (_, before, key) => `${before}"${strings.push(key) - 1}"`);
  const count = (mark: string) => skeleton.split(mark).length;
  if (count('{') > count('}') || count('[') > count(']')) return { fault: 'unfinished', detail };
  if (skeleton.replace(knownToken, '') || /:\s*[,}]|[{,]\s*"\d+"\s*}|[^"\s]\s*:/.test(skeleton)) {
    return { fault: 'syntax', detail };
  }
  if (strings.includes(undefined)) return { fault: 'backslash', detail };
  try {
    const json = jsonrepair(skeleton).replace(/"(\d+)"/g, (_, index) => JSON.stringify(strings[Number(index)]));
    return { value: JSON.parse(json), mended: true };
  } catch {
    return { fault: 'syntax', detail };
  }
}

export function readJson(text: string): JsonReading {
  try {
    return { value: JSON.parse(text), mended: false };
  } catch (error) {
    return mend(text, (error as SyntaxError).message);
  }
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
