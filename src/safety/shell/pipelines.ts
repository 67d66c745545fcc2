// A command line as its pipelines and the operators between them, which decide what runs and whose exit code counts.
import type { Node, Parser } from 'web-tree-sitter';
import { parseScript, strayArguments } from './parse.ts';
import { type Span, type Word, wordsOf } from './words.ts';

export interface Stage {
  /** A `branch` is an `if` or a `case`. A function's definition and an assignment are `other`. */
  type: 'command' | 'group' | 'subshell' | 'branch' | 'loop' | 'other';
  /** A command as it is written, without its redirects. */
  text: string;
  /** A command's words, starting with the variables that are set for it. */
  words: Word[];
  body: Pipeline[];
  /** The file to which its standard output goes. */
  outputFile?: string;
  heredoc?: string;
}

/** A lone command is a pipeline of one stage. */
export interface Pipeline extends Span {
  stages: Stage[];
  negated: boolean;
  /** The operator after it. A line's end counts as `;`. */
  next: '&&' | '||' | ';' | '&';
}

const deepest = 20;
const compounds: Record<string, Stage['type']> = {
  compound_statement: 'group',
  subshell: 'subshell',
  if_statement: 'branch',
  case_statement: 'branch',
  for_statement: 'loop',
  c_style_for_statement: 'loop',
  while_statement: 'loop',
};
/** The grammar nests these differently from a shell, so only the order of their contents is used. */
const flattened = /^(list|pipeline|negated_command|redirected_statement|do_group|el(if|se)_clause|ERROR)$/;
const otherStatement = /^(variable_assignments?|(declaration|unset|test)_command|function_definition)$/;

const wordsIn = (nodes: Node[]) => nodes.flatMap((node) => wordsOf(node, () => undefined));

function addRedirect(stage: Stage, redirect: Node): void {
  const stray = redirect.type === 'file_redirect' ? strayArguments(redirect) : [];
  stage.words.push(...wordsIn(stray));
  stage.text = [stage.text, ...stray.map(({ text }) => text)].join(' ');
  if (!/^(1?>[>|]?|&>>?)(?!&)/.test(redirect.text)) return;
  stage.outputFile = wordsIn(redirect.childrenForFieldName('destination'))[0]?.text;
}

function stageOf(node: Node, depth: number): Stage {
  if (node.type !== 'command') {
    const type = (depth < deepest && compounds[node.type]) || 'other';
    return { type, text: '', words: [], body: type === 'other' ? [] : listOf(node.children, depth + 1) };
  }
  const { children } = node;
  const written = children.filter(({ type }) => !type.endsWith('_redirect'));
  const text = written.map((child) => child.text).join(' ');
  const stage: Stage = { type: 'command', text, words: wordsIn(written), body: [] };
  for (const child of children) if (child.type === 'file_redirect') addRedirect(stage, child);
  return stage;
}

function listOf(nodes: Node[], depth: number): Pipeline[] {
  const list: Pipeline[] = [];
  const waiting = nodes.toReversed();
  let piped = false;
  let negatedAt: number | undefined;
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    const { type } = node;
    const last = list.at(-1);
    const stage = last?.stages.at(-1);
    if (type === 'case_item') waiting.push(...node.children.filter((child) => child.type !== '|').toReversed());
    else if (flattened.test(type)) waiting.push(...node.children.toReversed());
    else if (type === '!') negatedAt = node.startIndex;
    else if (type === '|' || type === '|&') piped = true;
    else if (type === 'command' || type in compounds || otherStatement.test(type)) {
      const { startIndex, endIndex: end } = node;
      const stages = [stageOf(node, depth)];
      if (piped && last) {
        last.stages.push(...stages);
        last.end = end;
      } else list.push({ start: negatedAt ?? startIndex, end, stages, negated: negatedAt !== undefined, next: ';' });
      [piped, negatedAt] = [false, undefined];
    } else if (last && stage) {
      if (type === '&&' || type === '||' || type === '&') last.next = type;
      if (type === 'file_redirect') addRedirect(stage, node);
      if (type === 'file_redirect' || type === 'herestring_redirect') last.end = node.endIndex;
      if (type !== 'heredoc_redirect') continue;
      // What follows a here-document on its first line is, to the grammar, inside it.
      stage.heredoc = node.children.find((child) => child.type === 'heredoc_body')?.text ?? '';
      waiting.push(...node.children.toReversed());
    }
  }
  return list;
}

/** Where the grammar meets an error, this is what it could make of the rest. */
export function pipelinesOf(parser: Parser, script: string): Pipeline[] {
  const tree = parseScript(parser, script);
  try {
    return tree ? listOf(tree.rootNode.children, 0) : [];
  } finally {
    tree?.delete();
  }
}
