// Puts cells' new sources into a notebook's JSON, in the form and layout that its editor chose. No other byte changes.
import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import { applySplices, type Splice } from '../edits/splice.ts';

type Quote = (text: string) => string;

/** `sources` are by the cell's index, in order. */
export function writeSources(json: string, sources: Map<number, string>): string {
  const tree = parseTree(json);
  const escapes = !/\P{ASCII}/u.test(json) && /(?<!\\)\\u(?!00[0-7])/.test(json);
  const quote: Quote = escapes ? (text) => JSON.stringify(text).replace(/[^ -~]/g, escapeUnit) : JSON.stringify;
  const splices = [...sources].map(([index, source]): Splice => {
    const node = tree && findNodeAtLocation(tree, ['cells', index, 'source']);
    if (!node) throw new Error(`Cell ${index + 1} of the notebook has no source.`);
    const text =
      node.type === 'string' ? asString(rawOf(json, node), source, quote) : asList(json, node, source, quote);
    return { start: node.offset, end: node.offset + node.length, text };
  });
  return applySplices(json, splices);
}

const escapeUnit = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

const rawOf = (json: string, { offset, length }: Node) => json.slice(offset, offset + length);

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** JSON can spell a text in several ways, so a line that stays keeps its own spelling. */
function spellings(literals: string[], quote: Quote): Quote {
  const known = new Map<string, string>(literals.map((literal) => [JSON.parse(literal), literal]));
  return (line) => known.get(line) ?? quote(line);
}

function asString(literal: string, source: string, quote: Quote): string {
  const lines = [''];
  for (const [piece] of literal.slice(1, -1).matchAll(/\\.|[^\\]+/gs)) {
    lines[lines.length - 1] += piece;
    if (piece === '\\n') lines.push('');
  }
  const spell = spellings(
    lines.map((line) => `"${line}"`),
    quote,
  );
  const spelt = linesOf(source).map((line) => spell(line).slice(1, -1));
  return `"${spelt.join('')}"`;
}

function asList(json: string, list: Node, source: string, quote: Quote): string {
  const items = list.children ?? [];
  const lines = itemsOf(source, items);
  // Some editors end the list with the empty line that follows a last newline.
  if (items.at(-1)?.value === '' && /(^|\n)$/.test(source)) lines.push('');
  if (lines.length === 0) return '[]';
  const spell = spellings(
    items.map((item) => rawOf(json, item)),
    quote,
  );
  const { open, between, close } = layoutOf(json, list);
  return open + lines.map(spell).join(between) + close;
}

/** Splits the source into lines, but keeps whole any old item of several lines that is unchanged. */
function itemsOf(source: string, old: Node[]): string[] {
  const blocks = old.map(({ value }): string => value).filter((text) => /\n./s.test(text));
  const items: string[] = [];
  for (let at = 0; at < source.length; at += items.at(-1)?.length ?? 0) {
    const fits = (text: string) =>
      source.startsWith(text, at) && (text.endsWith('\n') || at + text.length === source.length);
    items.push(blocks.find(fits) ?? source.slice(at, source.indexOf('\n', at) + 1 || undefined));
  }
  return items;
}

function layoutOf(json: string, list: Node): { open: string; between: string; close: string } {
  const [first, second] = list.children ?? [];
  const last = list.children?.at(-1);
  const endOf = ({ offset, length }: Node) => offset + length;
  if (first && last) {
    const open = json.slice(list.offset, first.offset);
    const between = second ? json.slice(endOf(first), second.offset) : `,${open.slice(1)}`;
    return { open, between, close: json.slice(endOf(last), endOf(list)) };
  }
  // An empty list is laid out as its key is, one step further in.
  const margin = (node?: Node) => /\r?\n[ \t]*$/.exec(json.slice(0, node?.offset).slice(-200))?.[0] ?? '';
  const [key, cell] = [margin(list.parent), margin(list.parent?.parent)];
  const inner = key + key.slice(cell.length || key.length);
  return { open: `[${inner}`, between: `,${inner}`, close: `${key}]` };
}
