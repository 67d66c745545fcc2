// Brings what a user wrote into the one spelling that the readers of this folder expect.

/** Stands for a space inside backticks, so that quoted code stays one word. */
export const codeSpace = '\u2423';

const bullet = /^\s*(?:[-*•]|\d+[.)])\s+/;
const fenced = /^[^\S\r\n]*(```|~~~)[\s\S]*?(?:^[^\S\r\n]*\1|(?![\s\S]))/gm;
const announcesItems =
  /\s+(?:any of )?(?:these|those|the following)(?: files| folders| directories| commands)?\s*:\s*/i;
const longestSentence = 600;

const spellings: [RegExp, string][] = [
  [/[’‘]/g, "'"],
  [/(?<=^|\s)\*\*(?=\w)|(?<=[\w.!`])\*\*(?=[\s.,:;]|$)/g, ''],
  [/["“]([^"“”\n]{1,80})["”]|(?<=\s)'([^'\n]{1,80})'(?!\w)/g, '`$1$2`'],
  [/\bdon'?t\b/gi, 'do not'],
  [/\b(must|should)n'?t\b/gi, '$1 not'],
  [/\bpl[sz]\b/gi, 'please'],
  [/\band\/or\b/gi, 'or'],
  [/^((?:please |always )?use \S+,) not /i, '$1 do not use '],
  [/ & /g, ' and '],
  [/\s*[—–]\s*| --? /g, ' — '],
];

/** "Never edit these:" takes the items below it as its objects, and "Never:" takes each as a sentence. */
function withListsJoined(lines: string[]): string[] {
  const [head = '', ...rest] = lines;
  if (rest.length === 0 || !rest.every((line) => bullet.test(line))) return [lines.join(' ')];
  const items = rest.map((line) => line.replace(bullet, '').trim());
  const opening = head.replace(/\s*:\s*$/, '');
  if (/\b(?:do not|don['’]?t|never|must not)$/i.test(opening)) return items.map((item) => `${opening} ${item}`);
  const takesObjects = announcesItems.test(head) || /\b(?:touch|edit|modify|change|run)$/i.test(opening);
  return takesObjects ? [`${head} ${items.join(', ')}`] : [opening, ...items];
}

/** A line stays with the one before it when it is an item of its list, or goes on in lower case. */
function blocksOf(text: string): string[][] {
  const blocks: string[][] = [];
  for (const line of text.split(/\r?\n/)) {
    const last = blocks.at(-1) ?? [];
    const isItem = bullet.test(line) && /:\s*$/.test(last[0] ?? '');
    if (isItem || (/^\s*\p{Ll}/u.test(line) && /[\p{L},]\s*$/u.test(last.at(-1)?.slice(-4) ?? ''))) last.push(line);
    else blocks.push([line.replace(bullet, '')]);
  }
  return blocks;
}

function respelt(text: string): string {
  // Code is set aside first, since its quotes and dashes are not the user's punctuation.
  const joinCode = (prose: string) =>
    prose.replace(/`([^`]+)`/g, (_, code: string) => `\`${code.trim().replace(/\s+/g, codeSpace)}\``);
  const prose = joinCode(text)
    .split(/(`[^`]+`)/)
    .map((part, at) => (at % 2 ? part : spellings.reduce((done, [from, to]) => done.replace(from, to), part)));
  return joinCode(prose.join('')).replace(announcesItems, ' ').replace(/\s+/g, ' ');
}

/** The sentences of a pin or a message, without quoted lines, blocks of code and closing full stops. */
export function sentencesOf(text: string): string[] {
  // A pin from a comment on a diff begins with its file and lines.
  const [place, file] = /^(\S+):\d+(?:-\d+)?(?: \(.*\))?\n(?=>)/.exec(text) ?? [''];
  const own = text.slice(place.length).replace(fenced, '');
  return blocksOf(own.replace(/^[^\S\r\n]*>.*$/gm, ''))
    .flatMap(withListsJoined)
    .flatMap((block) => respelt(block).split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e)\.) /))
    .filter((sentence) => sentence.length <= longestSentence)
    .map((sentence) => sentence.trim().replace(/[.!]+$/, ''))
    .map((sentence) => (file ? sentence.replace(/\bthis file\b/i, () => `./${file}`) : sentence))
    .filter(Boolean);
}

/** What a reader understood at the start of a text, and the text that is left. */
export interface Read<Value> {
  value: Value;
  rest: string;
}

/** The text after `pattern`, which must begin with `^`, or undefined when it does not match. */
export function after(pattern: RegExp, text: string): string | undefined {
  const found = pattern.exec(text);
  return found ? text.slice(found[0].length).trimStart() : undefined;
}

/** A pattern for one of these phrases at the start of a text, as whole words. */
export const startingWith = (...phrases: string[]): RegExp =>
  new RegExp(`^(?:${phrases.join('|')})(?![\\w'/-]|\\.\\w)`, 'i');

const emphasis = startingWith(
  'at all|ever|again|either|too|please|yet|just yet|for now|right now|now|today|here|whatsoever|though|yourself|itself|themselves',
  'to (?:fix|do|solve|implement) (?:this|that|it)',
  'in any way|for any reason|under any circumstances|at any cost|no matter what|this time|automatically|on your own',
  '(?:for|in|during|as part of) this(?: task| change| fix| one| session| PR| work)?',
  // To hold the call is to ask.
  ',? ?without (?:first )?(?:asking|checking with|telling|consulting)(?: me)?(?: first)?',
  ',? ?without (?:my |explicit |prior )*(?:permission|approval|consent|ok|confirmation|say-so)',
  ',? ?(?:unless|until|before) (?:I |explicitly |specifically |you are )*(?:say|tell|ask|approve|asked|told|confirm)[^,;—]*',
  "(?:until|before) I(?:'ve| have)? (?:review|look|check|see)[^,;—]*",
);
const clauseEnd =
  /^(?:$|[,;:?()—]|(?:and|but|or|nor|because|since|as (?:it|they|that|I|we)|so|while|when (?:you are |you're )?(?:done|finished|fixing|doing))\b)/i;
const condition = /^[^;—]*?\b(?:unless|except|(?<!even )if|until|other than|apart from|besides|beyond|save for)\b/i;

/** The text from the end of the clause, or undefined when the clause goes on to narrow what was read. */
export function closing(text: string): string | undefined {
  const next = after(emphasis, text) ?? after(/^,? ?even (?:if|when|to)\b[^,;—]*/i, text);
  if (next !== undefined) return closing(next);
  // A condition in a later clause is that clause's own.
  const [own = ''] = text.split(/\b(?:and|but|because|since|so) (?=\w+ )/i);
  return clauseEnd.test(text) && !condition.test(own) ? text : undefined;
}

const mostRemembered = 500;

/** The same pins and messages are read again at every call. */
export function remembering<Value>(read: (text: string) => Value): (text: string) => Value {
  const remembered = new Map<string, Value>();
  return (text) => {
    if (remembered.size >= mostRemembered) remembered.clear();
    const value = remembered.get(text) ?? read(text);
    remembered.set(text, value);
    return value;
  };
}
