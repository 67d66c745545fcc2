// The parts and words of a command, and the way from the words as written to the arguments that a program gets.
import os from 'node:os';
import type { Node } from 'web-tree-sitter';

export interface Word {
  /** Without quotes. A variable or a substitution stays as it was written, unless its value is known. */
  text: string;
  /** Its value is only known when it runs. */
  dynamic: boolean;
  /** The shell will match it against file names. */
  glob: boolean;
}

export interface Span {
  start: number;
  end: number;
}

/** One program with its arguments, or one redirect, or variables being set, or text that could not be understood. */
export interface Part {
  span: Span;
  /** Undefined after a `cd` to a place that is only known when it runs. */
  folder: string | undefined;
  /** Variables set for it, as NAME=value. */
  variables: Word[];
  words: Word[];
  /** The words of each wrapper around it, such as `timeout 5 …`. */
  wrappers: Word[][];
  redirect?: { access: 'read' | 'write'; file: Word };
  /** The parts whose output is its input. Undefined when nothing is fed to it. */
  fedBy?: Part[];
  /** The parts whose output is among its words. */
  builtFrom: Part[];
  /** It is run by another part, such as `npx`, and a rule that allows that one covers it. */
  implied?: boolean;
  unparsed?: boolean;
}

export const plainWord = (text: string): Word => ({ text, dynamic: false, glob: false });
export const texts = (words: Word[]): string[] => words.map(({ text }) => text);

const mostAlternatives = 64;
const expansions = ['simple_expansion', 'expansion', 'command_substitution', 'process_substitution'];

const isHome = (text: string) => /^\$(HOME|\{HOME\})$/.test(text);
const escaped = (text: string) => text.replace(/[\\{},*?[~]/g, '\\$&');

/** With `glob`, the value is any one of the files that the text matches. */
export interface Value {
  text: string;
  glob?: boolean;
}

/** The value of a variable or a substitution, if it is known. */
export type Expand = (expansion: Node) => Value | undefined;

/** Marks where the shell splits an unquoted value into words. No command can contain this character. */
const divide = '\0';

const knownValue = (node: Node, expand: Expand) => (expansions.includes(node.type) ? expand(node) : undefined);

const spellValue = ({ text, glob }: Value) => (glob ? text.replace(/[\\{},~]/g, '\\$&') : escaped(text));

function spellString(node: Node, expand: Expand): string {
  const unquoted = (text: string) => escaped(text.replace(/\\([$`"\\])|\\\n/g, '$1'));
  let [spelling, at] = ['', 1];
  for (const child of node.children) {
    // The grammar counts the space before a variable as part of it.
    const written = child.text.trimStart();
    const value = isHome(written) ? { text: os.homedir() } : knownValue(child, expand);
    if (value === undefined) continue;
    const end = child.endIndex - node.startIndex;
    spelling += unquoted(node.text.slice(at, end - written.length)) + spellValue(value);
    at = end;
  }
  return spelling + unquoted(node.text.slice(at, -1));
}

/** The word with its quotes turned into backslashes. */
function spell(node: Node, expand: Expand, split: boolean): string {
  const { type, text } = node;
  const each = (nodes: Node[], splitting: boolean) => nodes.map((child) => spell(child, expand, splitting)).join('');
  if (isHome(text)) return escaped(os.homedir());
  const value = knownValue(node, expand);
  if (value !== undefined)
    return split ? spellValue({ ...value, glob: true }).replace(/[ \t\n]+/g, divide) : spellValue(value);
  if (expansions.includes(type)) return escaped(text);
  if (type === 'raw_string') return escaped(text.slice(1, -1));
  if (type === 'ansi_c_string') return escaped(text.slice(2, -1));
  if (type === 'string') return spellString(node, expand);
  if (type === 'translated_string') return each(node.children.slice(1), split);
  if (type === 'variable_assignment') return each(node.children, false);
  return type === 'concatenation' || type === 'command_name' ? each(node.children, split) : text;
}

function isDynamic(node: Node, expand: Expand): boolean {
  // Codes such as \x72 can spell anything.
  if (node.type === 'ansi_c_string') return /\\[^nt'\\]/.test(node.text);
  if (expansions.includes(node.type)) return expand(node) === undefined;
  // The grammar breaks `$A/$B/c` off after the second dollar sign.
  if (node.type === 'concatenation' && node.text.endsWith('$') && node.children.at(-1)?.text === '$')
    if (node.children.some(({ type }) => expansions.includes(type))) return true;
  return node.children.some((child) => isDynamic(child, expand));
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

export function wordsOf(node: Node, expand: Expand, { split = true } = {}): Word[] {
  const spelling = spell(node, expand, split);
  const spellings = alternatives(spelling);
  const divided = (one: string) => (one.includes(divide) ? one.split(divide).filter(Boolean) : [one]);
  return (spellings ?? [spelling]).flatMap(divided).map((one) => ({
    text: one.replace(/^~(?=$|\/)/, () => escaped(os.homedir())).replace(/\\(.)/gs, '$1'),
    dynamic: !spellings || isDynamic(node, expand),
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

export const names = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));
