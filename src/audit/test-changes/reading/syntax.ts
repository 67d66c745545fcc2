// A syntax tree as plain objects, and the few shapes that all the grammars share.
import { type Language, Parser, type TreeCursor } from 'web-tree-sitter';
import { loadGrammar } from '../../../platform/grammars.ts';

export interface Syntax {
  type: string;
  /** Its role in its parent, such as `name` or `body`. */
  field?: string;
  text: string;
  start: number;
  end: number;
  line: number;
  /** The named children, without comments. */
  children: Syntax[];
  /** Its own keywords, operators and punctuation. */
  signs: string[];
  parent?: Syntax;
}

const grammars = new Map<string, Promise<Language>>();
/** Deeper nodes are left unread, so that generated code cannot exhaust the stack. */
const deepest = 300;

export async function parseSyntax(grammar: string, source: string): Promise<{ root: Syntax; comments: Syntax[] }> {
  const loading = grammars.get(grammar) ?? loadGrammar(grammar);
  grammars.set(grammar, loading);
  const language = await loading;
  const parser = new Parser().setLanguage(language);
  const tree = parser.parse(source);
  parser.delete();
  if (!tree) throw new Error(`The ${grammar} parser gave no tree.`);
  const comments: Syntax[] = [];

  function copy(cursor: TreeCursor, depth: number, parent?: Syntax): Syntax {
    const { nodeType: type, startIndex: start, endIndex: end, currentFieldName, startPosition } = cursor;
    const [text, line] = [source.slice(start, end), startPosition.row + 1];
    const node: Syntax = {
      type,
      field: currentFieldName ?? undefined,
      text,
      start,
      end,
      line,
      children: [],
      signs: [],
      parent,
    };
    if (depth > deepest || !cursor.gotoFirstChild()) return node;
    do {
      if (!cursor.nodeIsNamed) node.signs.push(cursor.nodeType);
      else (cursor.nodeType.endsWith('comment') ? comments : node.children).push(copy(cursor, depth + 1, node));
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
    return node;
  }

  const cursor = tree.walk();
  try {
    return { root: copy(cursor, 0), comments };
  } finally {
    cursor.delete();
    tree.delete();
  }
}

export const field = (node: Syntax | undefined, name: string): Syntax | undefined =>
  node?.children.find((child) => child.field === name);

/** Visits a node and all below it in order. A visit that returns false keeps out of that node. */
export function visit(node: Syntax, visitor: (node: Syntax) => unknown): void {
  if (visitor(node) !== false) for (const child of node.children) visit(child, visitor);
}

/** The outermost nodes that pass the test. */
export function findAll(root: Syntax | undefined, test: (node: Syntax) => boolean): Syntax[] {
  const found: Syntax[] = [];
  if (root) visit(root, (node) => !(test(node) && found.push(node)));
  return found;
}

/** From the node's parent outwards, up to but without `limit`. */
export function ancestors(node: Syntax, limit?: Syntax): Syntax[] {
  const found = [];
  for (let one = node.parent; one && one !== limit && node !== limit; one = one.parent) found.push(one);
  return found;
}

const ofTypes = (list: string) => {
  const types = new Set(list.split(/\s+/));
  return (node: Syntax) => types.has(node.type);
};

export const isCall = ofTypes(`call call_expression method_invocation invocation_expression macro_invocation
  member_call_expression scoped_call_expression function_call_expression`);
export const isMember = ofTypes(`member_expression attribute selector_expression field_expression field_access
  member_access_expression scoped_identifier qualified_identifier scope_resolution`);
export const isFunction = ofTypes(`arrow_function function_expression generator_function func_literal lambda
  lambda_expression closure_expression anonymous_function do_block function_definition function_declaration
  function_item method_definition method_declaration local_function_statement`);
export const isString = ofTypes(`string template_string string_literal raw_string_literal interpreted_string_literal
  verbatim_string_literal encapsed_string char_literal character_literal rune_literal regex simple_symbol heredoc_body
  bare_string jsx_text`);
export const isNumber = ofTypes(`number integer float int_literal float_literal integer_literal real_literal
  number_literal decimal_integer_literal hex_integer_literal decimal_floating_point_literal`);
export const isKeywordValue = ofTypes('true false boolean boolean_literal null null_literal nil none undefined');
export const isLiteral = (node: Syntax): boolean => isString(node) || isNumber(node) || isKeywordValue(node);
export const isName = (node: Syntax): boolean =>
  node.children.length === 0 &&
  /identifier$|^(name|constant|this|self|hash_key_symbol|instance_variable|relative_scope)$/.test(node.type);
export const isBranch = ofTypes('if_statement if_expression if unless if_modifier unless_modifier');
const isWrapper = ofTypes(`parenthesized_expression parenthesized_statements await await_expression argument
  condition_clause expression_statement literal_element non_null_expression variable_name reference_expression`);

/** The expression inside brackets, `await` and the like. */
export function unwrapped(node: Syntax): Syntax {
  const inner =
    isWrapper(node) || (node.type === 'expression_list' && node.children.length === 1)
      ? node.children.at(-1)
      : undefined;
  return inner ? unwrapped(inner) : node;
}

/** The statements of a body, whatever the grammar wraps them in. */
export function statementsOf(body: Syntax): Syntax[] {
  const [only] = body.children;
  if (only && /^(statement_list|body_statement|block_body)$/.test(only.type)) return only.children;
  return /block|body|compound_statement|^then$/.test(body.type) ? body.children : [body];
}

/** A string's contents, without its quotes. */
export const unquoted = (text: string): string =>
  text.replace(/^[a-zA-Z@$]{0,2}#*("""|'''|["'`])([\s\S]*)\1#*$/, '$2').replace(/\\(["'`])/g, '$1');

/** A literal as it would read in any style of quoting and in any language. */
export function literalValue(node: Syntax): string {
  if (isString(node)) return `"${unquoted(node.text).replace(/\s*\n\s*/g, '\n')}`;
  const text = node.text.toLowerCase();
  if (isNumber(node))
    return String(Number(text.replaceAll('_', '').replace(/(?<!^0x.*)([ldfm]|[iuf](\d+|size))$/, '')));
  return /^(nil|none|nullptr)$/.test(text) ? 'null' : text;
}

/** One step of a chain such as `expect(total).not.toBe(3)`. */
export interface Link {
  /** It is empty where the chain starts with something other than a name. */
  name: string;
  node: Syntax;
  /** Absent unless it is called. */
  args?: Syntax[];
}

export function chainOf(wrapped: Syntax): Link[] {
  const node = unwrapped(wrapped);
  if (isName(node)) return [{ name: node.text, node }];
  const parts = node.children.filter(({ type, field }) => field !== 'block' && !/^(type|template)_argument/.test(type));
  if (isMember(node) || /^(generic_(name|function)|template_function)$/.test(node.type)) return parts.flatMap(chainOf);
  if (!isCall(node)) return [{ name: '', node }];
  const list = parts.find((part) => part.field === 'arguments' || part.type === 'token_tree');
  const args = !list ? [] : /argument|token_tree/.test(list.type) ? list.children : [list];
  const links = parts.filter((part) => part !== list).flatMap(chainOf);
  const last = links.at(-1);
  if (!last || last.args) return [...links, { name: '', node, args }];
  return [...links.slice(0, -1), { ...last, args }];
}

/** `pytest.mark.skip`, for `pytest.mark.skip(reason="slow")`. */
export const dottedName = (node: Syntax): string =>
  chainOf(node)
    .map(({ name }) => name)
    .join('.');

/** The words of a name in any style, in lower case. */
export const wordsOf = (name: string): string[] =>
  name.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}+|\d+/gu)?.map((word) => word.toLowerCase()) ?? [];

/** The names and literals of some code, in order. */
export function tokensOf(root: Syntax | undefined): string[] {
  return findAll(root, (node) => isLiteral(node) || isName(node)).map((node) =>
    isLiteral(node) ? literalValue(node) : node.text,
  );
}

export const isValueToken = (token: string): boolean => /^["\d]/.test(token);
