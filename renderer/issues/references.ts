// Tells `#42` from a colour, a heading, a list's item or a frame of a stack.

const start = String.raw`(?<=^|[\s(\[])#`;
const unfinished = new RegExp(String.raw`${start}(\d{0,9}|\p{L}[\p{L}\p{N}_-]*(?: [\p{L}\p{N}_-]+){0,3})$`, 'u');
const reference = new RegExp(String.raw`${start}([1-9]\d{0,8})(?![\p{L}\p{N}_;-]|\.\d| +0x)`, 'gu');
const code = /```[\s\S]*?(?:```|$)|`[^`\n]*(?:`|$)/g;

const saysIssue = /\b(issues?|bugs?|tickets?|fix(es)?|closes?|resolves?)\W*$/i;
const countsSomething =
  /\b(step|option|item|point|rule|line|row|attempt|try|frame|idea|approach|suggestion|question|number|no|priority|case|example|test|finding|comment|thread|build|run|order)s?\W*$/i;
const saysColour = /colou?r|background|border|solid|fill|stroke|shadow|gr[ae]y/i;
/** A stack's frames count from `#0`, and in a build's log or a list one line after another begins with a number. */
const numbersLines = /(^|\s)#0(\s|$)|^[ \t]*#\d+\s[\s\S]*^[ \t]*#\d+\s/m;
/** In "points #2, #3 and #4", the word before the first speaks for all. */
const listSoFar = /(#\d+(,? (and|or|to|&) |, ?| ))+$/;
const mostReferences = 5;

const wordsBefore = (text: string, index: number) =>
  text
    .slice(Math.max(0, index - 80), index)
    .replace(listSoFar, '')
    .slice(-30);

/** The `#…` that is being typed at the end of the text. */
export function referenceAtEnd(text: string): { start: number; query: string } | undefined {
  const match = unfinished.exec(text.replace(code, (span) => '`'.repeat(span.length)));
  const query = match?.[1] ?? '';
  const isColour = /^(?=\D)([\da-f]{3}|[\da-f]{6})( |$)/i.test(query) && /\d|^(.)\1\1/.test(query.split(' ')[0] ?? '');
  if (!match || isColour || query.length > 100) return undefined;
  return countsSomething.test(wordsBefore(text, match.index)) ? undefined : { start: match.index, query };
}

/**
 * The issues that a message may name, and those of them that its words call an issue, as in "fix #42". A text with
 * very many, such as a pasted changelog, is taken to name none.
 */
export function referencesIn(text: string): { named: number[]; surely: number[] } {
  const prose = text.replace(code, '`');
  const hasNumberedLines = numbersLines.test(prose);
  const [named, surely] = [new Set<number>(), new Set<number>()];
  for (const { 1: digits = '', index } of prose.matchAll(reference)) {
    const before = wordsBefore(prose, index);
    const isSure = saysIssue.test(before) && !(hasNumberedLines && /\n\s*$/.test(before));
    const isColour = digits.length === 6 || (digits.length === 3 && saysColour.test(before));
    if (isSure) surely.add(Number(digits));
    if (isSure || !(hasNumberedLines || isColour || countsSomething.test(before))) named.add(Number(digits));
  }
  return named.size > mostReferences ? { named: [], surely: [] } : { named: [...named], surely: [...surely] };
}
