// Tells `#42` from a colour, a heading, a list's item or a frame of a stack.

const start = String.raw`(?<=^|[\s(\[])#`;
const unfinished = new RegExp(String.raw`${start}(\d{0,9}|\p{L}[\p{L}\p{N}_-]*(?: [\p{L}\p{N}_-]+){0,3})$`, 'u');
const reference = new RegExp(String.raw`${start}([1-9]\d{0,8})(?![\p{L}\p{N}_;-]|\.\d| +0x)`, 'gu');
const code = /```[\s\S]*?(?:```|$)|`[^`\n]*(?:`|$)/g;

const saysIssue = /\b(issues?|bugs?|fix(es)?|closes?|resolves?|see)\W*$/i;
const countsSomething =
  /\b(step|option|item|point|rule|line|row|attempt|try|frame|idea|approach|suggestion|question|number|no|priority|case|example|test)s?\W*$/i;
const saysColour = /colou?r|background|border|solid|fill|stroke|shadow|gr[ae]y/i;
const mostReferences = 5;

/** The `#…` that is being typed at the end of the text. */
export function referenceAtEnd(text: string): { start: number; query: string } | undefined {
  const match = unfinished.exec(text.replace(code, (span) => '`'.repeat(span.length)));
  const query = match?.[1] ?? '';
  const isColour = /^(?=\D)([\da-f]{3}|[\da-f]{6})( |$)/i.test(query) && /\d|^(.)\1\1/.test(query.split(' ')[0] ?? '');
  return match && !isColour && query.length <= 100 ? { start: match.index, query } : undefined;
}

/** The issues that a message names. A text with very many, such as a pasted changelog, is taken to name none. */
export function referencesIn(text: string): number[] {
  const prose = text.replace(code, '`');
  const numbers = [...prose.matchAll(reference)].flatMap(({ 1: digits = '', index }) => {
    const before = prose.slice(Math.max(0, index - 30), index);
    const isColour = digits.length === 6 || (digits.length === 3 && saysColour.test(before));
    return saysIssue.test(before) || !(isColour || countsSomething.test(before)) ? Number(digits) : [];
  });
  const distinct = [...new Set(numbers)];
  return distinct.length > mostReferences ? [] : distinct;
}
