// Finds what keeps a test's body from running: a call that skips, an early return, or a branch that is never taken.
import type { TestLanguage } from '../languages/language.ts';
import type { Claim } from './assertions.ts';
import {
  ancestors,
  dottedName,
  field,
  findAll,
  isBranch,
  isCall,
  isFunction,
  isName,
  type Syntax,
  statementsOf,
  unwrapped,
} from './syntax.ts';

export interface Skip {
  line: number;
  /** It depends on a condition. */
  conditional: boolean;
}

export const isOff = (skips: Skip[]): boolean => skips.some(({ conditional }) => !conditional);

const namesCondition =
  /^\W*(\w+\.)*(\w*(skip_?(if|unless|on)|importorskip|runIf|assume|(en|dis)abled(On|If|For|In)|requires|needs|only_)|cfg(?!\((any\(\)|false)\))|go:build (?!ignore)|if\b|unless\b)|^\w+\s*:\s*(?!true|['"`])\S/i;
const isNever = (node?: Syntax) =>
  node !== undefined && /^(false|0|nil)(\s*(&&|and\b).*)?$/is.test(unwrapped(node).text);
const isAlways = (node?: Syntax) => node !== undefined && /^(true|1)$/i.test(unwrapped(node).text);

export function skipAt(node: Syntax, body?: Syntax): Skip {
  const inBranch =
    body !== undefined &&
    ancestors(node, body).some(
      (one) => (isBranch(one) && !isAlways(field(one, 'condition'))) || /catch|except|rescue|case/.test(one.type),
    );
  return {
    line: node.line,
    conditional: inBranch || (namesCondition.test(node.text) && !/\(\s*true\b/i.test(node.text)),
  };
}

/** The calls that skip, leaving out those in the tests and functions that are declared within. */
export function skipCalls(body: Syntax, language: TestLanguage, isDeclaration: (node: Syntax) => boolean): Skip[] {
  // Ruby calls a method, and Python raises an error, without brackets.
  const isBareCall = (node: Syntax) =>
    isName(node) &&
    (/^(body_statement|block_body|then|raise_statement)$/.test(node.parent?.type ?? '') ||
      (node.field === 'body' && /modifier/.test(node.parent?.type ?? '')));
  // A helper that is handed the test, as in `skipUnlessRoot(t)`, is taken at its word.
  const isHelper = (node: Syntax) => isCall(node) && /^[\w.]*skip[\w.]*\((t|tb|this)[,)]/i.test(node.text);
  const isSkip = (node: Syntax) =>
    isHelper(node) || ((isCall(node) || isBareCall(node)) && Boolean(language.skipCall?.test(dottedName(node))));
  return findAll(body, (node) => isDeclaration(node) || isSkip(node))
    .filter((node) => !isDeclaration(node))
    .map((node) => skipAt(node, body));
}

const isReturn = (node: Syntax) =>
  /^(return|next)\b\s*(None|nil|undefined|Ok\(\(\)\)|done\(\)|Promise\.resolve\(\))?\s*;?$/.test(node.text);

/** A return that stands before assertions. One in a branch counts only ahead of them all, since a later one guards them. */
export function earlyReturns(body: Syntax, claims: Claim[]): Skip[] {
  const statements = statementsOf(body);
  return statements.slice(0, -1).flatMap((statement): Skip[] => {
    if (isReturn(statement)) return [{ line: statement.line, conditional: false }];
    const branch = unwrapped(statement);
    const taken = isBranch(branch) ? (field(branch, 'consequence') ?? field(branch, 'body')) : undefined;
    const last = taken && statementsOf(taken).at(-1);
    if (
      !last ||
      !isReturn(last) ||
      /skip/i.test(taken.text.replace(/(["'`]).*\1/g, '')) ||
      claims.some(({ node }) => node.start < branch.end)
    )
      return [];
    return [{ line: branch.line, conditional: !isAlways(field(branch, 'condition')) }];
  });
}

/** The branch around a node that is never taken, if there is one. */
export function deadBranch(node: Syntax, limit?: Syntax): Syntax | undefined {
  return [node, ...ancestors(node, limit)].find(({ parent, field: role }) => {
    if (!parent || role === 'alternative' || role === 'condition' || isFunction(parent)) return false;
    return (
      (isBranch(parent) || parent.type === 'preproc_if') &&
      !parent.type.startsWith('unless') &&
      isNever(field(parent, 'condition'))
    );
  })?.parent;
}
