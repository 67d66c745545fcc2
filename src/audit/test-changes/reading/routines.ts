// Reads the body of one test or function: what it asserts, over which cases, and what keeps it from running.
import type { Declaration, TestLanguage } from '../languages/language.ts';
import { type Claim, callsIn, claimsIn, isSwallowed } from './assertions.ts';
import { isVacuous, type Meaning, meaningOf } from './meaning.ts';
import { deadBranch, earlyReturns, type Skip, skipCalls } from './skips.ts';
import { ancestors, chainOf, isBranch, isCall, type Syntax, statementsOf, tokensOf, unwrapped } from './syntax.ts';
import { loopsAround, type Row, rowsOf } from './tables.ts';
import { definitionsIn, expectedValues } from './variables.ts';

export interface Assertion extends Meaning {
  line: number;
  /** It stands in a branch, so it may never run. */
  guarded: boolean;
}

/** A test, or a function that tests may call. */
export interface Routine {
  name: string;
  line: number;
  lastLine: number;
  /** The names and literals of its tables and its body. */
  tokens: string[];
  calls: string[];
  /** Only those that can fail. */
  assertions: Assertion[];
  /** The lines of those that cannot. */
  idleLines: number[];
  rows: Row[];
  skips: Skip[];
}

export interface FileScope {
  grammar: string;
  language: TestLanguage;
  declarations: Map<Syntax, Declaration>;
  /** The variables that are set outside all tests and functions. */
  shared: Map<string, Syntax[]>;
}

const holds = (outer: Syntax, inner: Syntax) => outer !== inner && outer.start <= inner.start && inner.end <= outer.end;

function functionNamed(name: string | undefined, { declarations }: FileScope): Syntax | undefined {
  return [...declarations.values()].find((one) => one.kind === 'function' && one.name === name)?.body;
}

/** In a test with no assertion of its own, a call to one of the file's functions that asserts stands for one. */
function delegatedClaims(body: Syntax, file: FileScope): Claim[] {
  return statementsOf(body)
    .map(unwrapped)
    .filter(isCall)
    .flatMap((node) => {
      const call = chainOf(node).at(-1);
      const helper = functionNamed(call?.name, file);
      return helper && claimsIn(helper, file.grammar).length > 0
        ? [{ node, words: ['check'], operands: call?.args ?? [] }]
        : [];
    });
}

export function routineOf(node: Syntax, declaration: Declaration, file: FileScope): Routine {
  const { kind, name, body, tables = [], expects = [], provider } = declaration;
  const { grammar, language, declarations, shared } = file;
  const head = {
    name,
    line: node.line,
    lastLine: (body ?? node).line + (body ?? node).text.split('\n').length - 1,
    tokens: [...tables.flatMap(tokensOf), ...tokensOf(body)],
    calls: callsIn(body),
  };
  if (!body) return { ...head, assertions: [], idleLines: [], rows: [], skips: [] };

  const direct = claimsIn(body, grammar);
  const claims = direct.length > 0 || kind !== 'test' ? direct : delegatedClaims(body, file);
  const dead = claims.map((claim) => deadBranch(claim.node, body));
  const live = claims.filter((claim, i) => !dead[i] && !isVacuous(claim) && !isSwallowed(claim, body, grammar));
  const own = definitionsIn(body);
  const definitionOf = (variable: string) => own.get(variable) ?? shared.get(variable) ?? [];
  const lookUp = expectedValues(body, claims, definitionOf);

  // Where an error is expected, an assertion passes by failing.
  const expectingErrors = claims
    .filter(({ words }) => words.some((word) => /^(raises?|throws?|panics)$/.test(word)))
    .map(({ node: call }) => ancestors(call, body).find(({ type }) => type === 'with_statement') ?? call);
  const assertionOf = (claim: Claim): Assertion => {
    const isInverted =
      !claim.words.includes('raises') &&
      [...expectingErrors, ...(expects.length > 0 ? [node] : [])].some((one) => holds(one, claim.node));
    const meaning = meaningOf(isInverted ? { ...claim, words: ['not', ...claim.words] } : claim, lookUp, grammar);
    return { ...meaning, line: claim.node.line, guarded: ancestors(claim.node, body).some(isBranch) };
  };

  // A loop may hold the assertions, the subtests or the whole test.
  const looped = [node, ...claims.map((claim) => claim.node)].flatMap((inner) => loopsAround(inner));
  const allTables = new Set([...tables, ...looped, functionNamed(provider, file)]);
  return {
    ...head,
    assertions: [...live, ...expects.map((one) => ({ node: one, words: ['throws'], operands: [one] }))].map(
      assertionOf,
    ),
    idleLines: claims.filter((claim) => !live.includes(claim)).map((claim) => claim.node.line),
    rows: [...allTables].flatMap((table) => (table ? rowsOf(table, definitionOf) : [])),
    skips: [
      ...skipCalls(body, language, (inner) => declarations.has(inner)),
      ...earlyReturns(body, claims),
      ...(dead[0] && dead.every(Boolean) ? [{ line: dead[0].line, conditional: false }] : []),
    ],
  };
}
