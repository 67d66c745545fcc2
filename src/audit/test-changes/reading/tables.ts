// Reads the cases of a table-driven test.
import { type Lookup, literalsOf } from './meaning.ts';
import { field, findAll, isName, type Syntax, unwrapped, visit } from './syntax.ts';

export interface Row {
  values: string[];
  line: number;
}

const isList = ({ type }: Syntax) =>
  /^(array|list|tuple|dictionary|object|hash|literal_value|array_expression|array_initializer|element_value_array_initializer|initializer_expression|initializer_list|array_creation_expression)$/.test(
    type,
  );

/** What the loops around a test's assertions run over. */
export function loopedOver(body: Syntax, asserts: (loop: Syntax) => boolean): Syntax[] {
  const tables: Syntax[] = [];
  visit(body, (node) => {
    const isLoop = /^(for(_in|each|_range)?_(statement|expression|loop)|enhanced_for_statement)$/.test(node.type);
    const head = node.children.find(({ type }) => type === 'range_clause') ?? node;
    const table = isLoop ? (field(head, 'right') ?? field(head, 'value')) : undefined;
    const each = /^(forEach|each)$/.test(
      (field(node, 'method') ?? field(field(node, 'function'), 'property'))?.text ?? '',
    );
    const found = each ? (field(node, 'receiver') ?? field(field(node, 'function'), 'object')) : table;
    if (found && asserts(node)) tables.push(found);
  });
  return tables;
}

export function rowsOf(wrapped: Syntax, definitionOf: Lookup): Row[] {
  const node = unwrapped(wrapped);
  const isAttribute = /^attribute(_item)?$/.test(node.type);
  const named = isAttribute
    ? undefined
    : findAll(node, (one) => isList(one) || (isName(one) && definitionOf(one.text).length > 0))[0];
  const tables = named && isName(named) ? definitionOf(named.text) : [node];
  return tables.flatMap((table) => {
    if (table.type === 'template_string')
      return table.text
        .split('\n')
        .map((text, i) => ({ values: text.split('|').map((cell) => `"${cell.trim()}`), line: table.line + i }));
    const rows = isAttribute ? [table] : (findAll(table, isList)[0]?.children ?? []);
    return rows.map((row) => ({ values: literalsOf(row), line: row.line }));
  });
}
