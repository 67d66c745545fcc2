// From the words of a command as written to the arguments that a program gets.
import os from 'node:os';
import type { Node } from 'web-tree-sitter';

export interface Word {
  /** Without quotes. A variable or a substitution stays as it was written, except that `$HOME` is filled in. */
  text: string;
  /** Its value is only known when it runs. */
  dynamic: boolean;
  /** The shell will match it against file names. */
  glob: boolean;
}

export const plainWord = (text: string): Word => ({ text, dynamic: false, glob: false });

const mostAlternatives = 64;
const expansions = ['simple_expansion', 'expansion', 'command_substitution', 'process_substitution'];

const escaped = (text: string) => text.replace(/[\\{},*?[~]/g, '\\$&');

/** The word with its quotes turned into backslashes. */
function spell(node: Node): string {
  const { type, text } = node;
  if (/^\$(HOME|\{HOME\})$/.test(text)) return escaped(os.homedir());
  if (expansions.includes(type)) return escaped(text);
  if (type === 'raw_string') return escaped(text.slice(1, -1));
  if (type === 'ansi_c_string') return escaped(text.slice(2, -1));
  if (type === 'string') {
    const inside = text.slice(1, -1).replace(/^\$(HOME\b|\{HOME\})/, os.homedir);
    return escaped(inside.replace(/\\([$`"\\])|\\\n/g, '$1'));
  }
  if (type === 'translated_string') return node.children.slice(1).map(spell).join('');
  return ['concatenation', 'command_name', 'variable_assignment'].includes(type)
    ? node.children.map(spell).join('')
    : text;
}

function isDynamic(node: Node): boolean {
  // Codes such as \x72 can spell anything.
  if (node.type === 'ansi_c_string') return /\\[^nt'\\]/.test(node.text);
  return expansions.includes(node.type) || node.children.some(isDynamic);
}

/** `a{b,c}` is `ab ac`. Returns undefined when there are too many to list. */
function alternatives(spelling: string): string[] | undefined {
  const done: string[] = [];
  const waiting = [spelling];
  for (let next = waiting.shift(); next !== undefined; next = waiting.shift()) {
    const masked = next.replace(/\\./gs, '__');
    const group = [...masked.matchAll(/\{[^{}]*\}/g)].find(([inside]) => inside.includes(','));
    if (!group) done.push(next);
    else {
      const [before, after] = [next.slice(0, group.index), next.slice(group.index + group[0].length)];
      const choices = next.slice(group.index + 1, group.index + group[0].length - 1).split(/(?<!\\),/);
      waiting.unshift(...choices.map((choice) => before + choice + after));
    }
    if (done.length + waiting.length > mostAlternatives) return undefined;
  }
  return done.length > 1 ? done.filter(Boolean) : done;
}

export function wordsOf(node: Node): Word[] {
  const spelling = spell(node);
  const spellings = alternatives(spelling);
  return (spellings ?? [spelling]).map((one) => ({
    text: one.replace(/^~(?=$|\/)/, () => escaped(os.homedir())).replace(/\\(.)/gs, '$1'),
    dynamic: !spellings || isDynamic(node),
    glob: /[*?]|\[.+\]/.test(one.replace(/\\./gs, '_')),
  }));
}

/** Whether a flag is given. `-f` is also found in `-rf`, and `--force` in `--force=yes` and, shortened, in `--forc`. */
export function hasFlag(args: Word[], ...flags: string[]): boolean {
  const end = args.findIndex(({ text }) => text === '--');
  return args.slice(0, end < 0 ? undefined : end).some(({ text }) => {
    const name = text.split('=')[0] ?? '';
    if (name.startsWith('--')) return name.length > 3 && flags.some((flag) => flag.startsWith(name));
    const letters = /^-([A-Za-z0-9]+)/.exec(text)?.[1] ?? '';
    return flags.some((flag) => flag === text || (flag.length === 2 && letters.includes(flag.charAt(1))));
  });
}

/** What follows the leading options. `valued` lists the options that take the next word. */
export function afterOptions(args: Word[], valued = ''): Word[] {
  const takesValue = valued.split(' ');
  let at = 0;
  for (let word = args[0]; word && /^-./.test(word.text); word = args[at]) {
    at += takesValue.includes(word.text) ? 2 : 1;
    if (word.text === '--') break;
  }
  return args.slice(at);
}

/** The words that are not options, wherever they stand. */
export function operands(args: Word[], valued = ''): Word[] {
  const takesValue = valued.split(' ');
  const end = args.findIndex(({ text }) => text === '--');
  let isValue = false;
  return args.filter(({ text }, at) => {
    if (end >= 0 && at >= end) return at > end;
    const taken = isValue;
    isValue = !taken && text !== '' && takesValue.includes(text);
    return !taken && !/^-./.test(text);
  });
}

/** The values given to options, as `-o x`, `-ox` or `--output=x`. */
export function optionValues(args: Word[], ...options: string[]): Word[] {
  return args.flatMap((word, at) => {
    if (options.includes(word.text)) return args.slice(at + 1, at + 2);
    const prefix = options
      .map((name) => (name.length > 2 ? `${name}=` : name))
      .find((one) => word.text.startsWith(one));
    return prefix ? [{ ...word, text: word.text.slice(prefix.length) }] : [];
  });
}

/** A set from names divided by white space. */
export const names = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));
