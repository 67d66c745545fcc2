// Follows a test's variables to the values that they were given.
import type { Claim } from './assertions.ts';
import { field, isCall, isLiteral, isMember, type Syntax, tokensOf, unwrapped, visit, wordsOf } from './syntax.ts';

/** The expressions that a name was given. */
export type Lookup = (name: string) => Syntax[];

const isDefinition = ({ type }: Syntax) =>
  /^(variable_declarator|assignment|assignment_expression|assignment_statement|short_var_declaration|(var|const)_spec|let_declaration|(const|static)_item|init_declarator)$/.test(
    type,
  );

/** What each name is given in some code. `enters` says which nodes are looked into. */
export function definitionsIn(root: Syntax, enters: (node: Syntax) => boolean = () => true): Map<string, Syntax[]> {
  const definitions = new Map<string, Syntax[]>();
  visit(root, (node) => {
    const [target, value] = [
      node.children.find(({ type }) => type !== 'mutable_specifier'),
      field(node, 'value') ?? node.children.at(-1),
    ];
    const name = isDefinition(node) && target && value && target !== value ? unwrapped(target).text : undefined;
    if (name && value) definitions.set(name, [...(definitions.get(name) ?? []), unwrapped(value)]);
    return enters(node);
  });
  return definitions;
}

/** A variable stands for an expected value if its name says so, or if it is a constant that only assertions use. */
export function expectedValues(body: Syntax, claims: Claim[], definitionOf: Lookup): Lookup {
  const [all, asserted] = [tokensOf(body), claims.flatMap(({ node }) => tokensOf(node))];
  const count = (tokens: string[], name: string) => tokens.filter((token) => token === name).length;
  return (name) => {
    const values = definitionOf(name);
    if (wordsOf(name).some((word) => /^(expect(ed)?|exp|want(ed|s)?|golden|tol(erance)?|eps(ilon)?)$/.test(word)))
      return values;
    const isConstant = values.every(
      (value) =>
        !isCall(value) &&
        !isMember(value) &&
        tokensOf(value).length > 0 &&
        !/\w\(/.test(isLiteral(value) ? '' : value.text),
    );
    return isConstant && count(all, name) <= count(asserted, name) + values.length ? values : [];
  };
}
