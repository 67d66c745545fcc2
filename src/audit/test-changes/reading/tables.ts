// Reads the cases of a table-driven test.
import {
  ancestors,
  chainOf,
  field,
  findAll,
  isCall,
  isLiteral,
  isName,
  literalValue,
  type Syntax,
  unwrapped,
  visit,
} from './syntax.ts';
import type { Lookup } from './variables.ts';

export interface Row {
  values: string[];
  line: number;
  /** It is marked to be skipped. */
  skipped?: boolean;
}

const list =
  /^(array|list|tuple|dictionary|object|hash|literal_value|(\w+_)?array_(expression|initializer)|initializer_\w+)$/;
const loop = /^(for(_in|each|_range)?(_statement|_expression|_loop)?|enhanced_for_statement)$/;
const skipMark = /\bmarks\s*=.*\b(skip|xfail)|\b[sS]kip\s*:\s*(true|["'])/s;
const isList = ({ type }: Syntax) => list.test(type);

/** What the loops around a node run over. */
export function loopsAround(inner: Syntax): Syntax[] {
  return ancestors(inner).flatMap((node) => {
    if (loop.test(node.type)) {
      const head = node.children.find(({ type }) => type === 'range_clause') ?? node;
      return field(head, 'right') ?? field(head, 'value') ?? [];
    }
    const method = isCall(node) ? chainOf(node).at(-1) : undefined;
    return (/^(forEach|each)$/.test(method?.name ?? '') && method?.node.parent?.children[0]) || [];
  });
}

/** Its literals and its named constants, such as `ErrClosed` or `Status.OK`. */
function rowOf(row: Syntax): Row {
  const values: string[] = [];
  visit(row, (node) => {
    if (node.field === 'function' || node.field === 'type' || (node.field === 'key' && isName(unwrapped(node))))
      return false;
    if (/unary|negative/.test(node.type) && node.text.startsWith('-')) values.push('-');
    if (isLiteral(node)) values.push(literalValue(node));
    else if (isName(node) && /^[A-Z]/.test(node.text) && !/^(name|object)$/.test(node.field ?? ''))
      values.push(node.text);
    return !isLiteral(node);
  });
  return { values, line: row.line, skipped: skipMark.test(row.text) };
}

/** `source` is a list, a variable that holds one, an attribute that is one case, or the body of a function that gives cases. */
export function rowsOf(source: Syntax, definitionOf: Lookup): Row[] {
  const node = unwrapped(source);
  if (/^attribute(_item)?$/.test(node.type)) return [rowOf(node)];
  if (node.type === 'block')
    return findAll(node, (one) => isCall(one) && /^(Arguments\.of|arguments)\(/.test(one.text)).map(rowOf);
  const [first] = findAll(node, (one) => isList(one) || (isName(one) && definitionOf(one.text).length > 0));
  return (first && isName(first) ? definitionOf(first.text) : [node]).flatMap((table) => {
    if (table.type !== 'template_string') return findAll(table, isList)[0]?.children.map(rowOf) ?? [];
    const cellsOf = (text: string) => text.split('|').map((cell) => `"${cell.trim()}`);
    return table.text.split('\n').map((text, i) => ({ values: cellsOf(text), line: table.line + i }));
  });
}
