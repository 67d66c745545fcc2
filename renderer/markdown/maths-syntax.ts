// Finds maths as models write it, between dollars or between TeX's brackets. The usual plugin for this takes the
// text between two prices or two shell variables for a formula, and knows no brackets.
import type { Extension as TreeExtension } from 'mdast-util-from-markdown';
import type { Extension, State, Tokenizer } from 'micromark-util-types';
import type { Processor } from 'unified';
import { insideFence, marginOf } from './fences.ts';

declare module 'micromark-util-types' {
  interface TokenTypeMap {
    formula: 'formula';
    formulaCharacter: 'formulaCharacter';
  }
}

declare module 'unified' {
  interface Data {
    micromarkExtensions?: Extension[];
    fromMarkdownExtensions?: (TreeExtension | TreeExtension[])[];
  }
}

const closers: Record<string, string> = { $$: '$$', '\\[': '\\]', '\\(': '\\)', $: '$' };
const openerOf = (source: string) => Object.keys(closers).find((opener) => source.startsWith(opener)) ?? '';

/** The TeX between the marks, and whether those ask for a line of its own. */
export function readFormula(source: string): { tex: string; display: boolean } {
  const opener = openerOf(source);
  return { tex: source.slice(opener.length, -opener.length), display: opener === '$$' || opener === '\\[' };
}

/** Turns a formula whose marks stand on lines of their own into a `math` fence, since its lines may look like a list. */
export function fenceFormulas(text: string): string {
  if (!/\$\$|\\\[/.test(text)) return text;
  const lines = text.split('\n');
  const fenced = insideFence(lines);
  // A formula that opens amid other text has no `at`. It is followed only so that its end is not taken for a beginning.
  let open: { at?: number; mark: string } | undefined;
  for (const [at, line] of lines.entries()) {
    const own = line.slice(marginOf(line).length).trimEnd();
    const closer = open && closers[open.mark];
    if (fenced[at] || (!own && open?.at === undefined)) open = undefined;
    else if (open && closer && own.includes(closer)) {
      if (open.at !== undefined && own === closer) {
        lines[open.at] = lines[open.at]?.replace(open.mark, '```math') ?? '';
        lines[at] = line.replace(closer, '```');
      }
      open = undefined;
    } else if (own === '$$' || own === '\\[') open = { at, mark: own };
    else if (/^\$\$|\$\$$/.test(own) && own.split('$$').length === 2) open = { mark: '$$' };
  }
  return lines.join('\n');
}

/** `before` and `after` are the characters around the source. */
function isFormula(before: string, source: string, after: string): boolean {
  const { tex } = readFormula(source);
  const hasSigns = /[\\^_=]/.test(tex);
  if (!tex.trim()) return false;
  if (source.startsWith('\\(')) return true;
  // Brackets are also escaped to keep them from making a link, as in \[1\].
  if (source.startsWith('\\[')) return hasSigns;
  const touchesWord = /\w/.test(before) || /[\w${(]/.test(after);
  const isProse = !hasSigns && /\s\p{L}{2,}\s/u.test(tex);
  if (touchesWord || isProse) return false;
  if (source.startsWith('$$')) return hasSigns || !tex.includes('\n');
  // A single dollar has its formula close against it, unless that is plainly TeX.
  return /^ .*(\\[a-z]{2}|\w\^).* $/i.test(tex) || !/^([\s,;:)]|\.\s)|[\s:/,;("]$/.test(tex);
}

const longestInline = 1000;
/** The parser's codes for tabs and line ends are below zero. */
const characterOf = (code: number | null) =>
  code === null || code < -2 ? '\n' : String.fromCharCode(Math.max(code, 32));

const tokenize: Tokenizer = function (effects, ok, nok) {
  const before = characterOf(this.previous);
  let source = '';
  const next: State = (code) => {
    const character = characterOf(code);
    const opener = openerOf(source);
    const inside = source.slice(opener.length);
    if (opener && inside.endsWith(closers[opener] ?? '') && !inside.endsWith('\\$')) {
      effects.exit('formula');
      return isFormula(before, source, character) ? ok(code) : nok(code);
    }
    const endsLine = character === '\n';
    if (code === null || character === '`' || source.length > (opener ? longestInline : 1)) return nok(code);
    if (endsLine && opener.length < 2) return nok(code);
    source += character;
    // The parser needs each end of a line in a token of its own.
    const type = endsLine ? 'lineEnding' : 'formulaCharacter';
    effects.enter(type);
    effects.consume(code);
    effects.exit(type);
    return next;
  };
  return (code) => {
    if (before === '$') return nok(code);
    effects.enter('formula');
    return next(code);
  };
};

const syntax: Extension = { text: { ['$'.charCodeAt(0)]: { tokenize }, ['\\'.charCodeAt(0)]: { tokenize } } };

const tree: TreeExtension = {
  enter: {
    formula(token) {
      const data = { hProperties: { className: ['language-math'] } };
      this.enter({ type: 'inlineCode', value: this.sliceSerialize(token), data }, token);
    },
  },
  exit: {
    formula(token) {
      this.exit(token);
    },
  },
};

/** A remark plugin. A formula within a paragraph becomes inline code of the class `language-math`, with its marks. */
export function inlineFormulas(this: Processor): void {
  const { micromarkExtensions = [], fromMarkdownExtensions = [] } = this.data();
  this.data({
    micromarkExtensions: [...micromarkExtensions, syntax],
    fromMarkdownExtensions: [...fromMarkdownExtensions, tree],
  });
}
