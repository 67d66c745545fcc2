// Reads a file into its tests, each with what it asserts and what switches it off.
import type { Declaration } from '../languages/language.ts';
import { languageOf } from '../languages/languages.ts';
import { callsIn, claimsIn, isSwallowed } from './assertions.ts';
import { definitionsIn, expectedValues, isVacuous, type Meaning, meaningOf } from './meaning.ts';
import { deadBranch, earlyReturns, type Skip, skipAt, skipCalls } from './skips.ts';
import { findAll, isString, parseSyntax, type Syntax, tokensOf, visit } from './syntax.ts';
import { loopedOver, type Row, rowsOf } from './tables.ts';

export interface Assertion extends Meaning {
  line: number;
}

/** A test, or a function that tests may call. */
export interface Routine {
  name: string;
  line: number;
  lastLine: number;
  tokens: string[];
  calls: string[];
  /** Only those that can fail. */
  assertions: Assertion[];
  /** The lines of those that cannot. */
  idleLines: number[];
  rows: Row[];
  skips: Skip[];
}

export interface Test extends Routine {
  /** The suites and tests around it, from the outermost. */
  suites: string[];
  /** The test of which it is a subtest. */
  parent?: Test;
  /** The rows of its table that are marked to be skipped. */
  skippedRows: Row[];
}

export interface TestFile {
  lines: string[];
  tests: Test[];
  functions: Routine[];
  tokens: string[];
  /** Comments, and strings that stand alone, as those do with which Python code is commented out. */
  comments: { text: string; line: number }[];
  /** Some of it could not be parsed. */
  broken: boolean;
}

const setUp = /^(set_?up(_?(class|method|module|test|suite))?|init|before\w*)$/i;

export async function readTests(path: string, source: string): Promise<TestFile | undefined> {
  const found = languageOf(path);
  if (!found) return undefined;
  const { grammar, language } = found;
  const { root, comments } = await parseSyntax(grammar, language.prepare?.(source) ?? source);
  const declarations = new Map<Syntax, Declaration>();
  visit(root, (node) => {
    const declaration = language.declared(node);
    if (declaration) declarations.set(node, declaration);
  });
  const isDeclaration = (node: Syntax) => declarations.has(node);
  const shared = definitionsIn(root, (node) => (declarations.get(node)?.kind ?? 'suite') === 'suite');
  const focus = [...declarations.values()].find(({ only }) => only)?.only;
  const isBareString = (node: Syntax) => node.type === 'expression_statement' && node.children.every(isString);
  const file: TestFile = {
    lines: source.split('\n'),
    tests: [],
    functions: [],
    tokens: tokensOf(root),
    comments: [...comments, ...findAll(root, isBareString)].map(({ text, line }) => ({ text, line })),
    broken: findAll(root, ({ type }) => type === 'ERROR').length > 0,
  };

  function routineOf(node: Syntax, { name, body, tables = [], expects = [] }: Declaration): Routine {
    const lastLine = (body ?? node).line + (body ?? node).text.split('\n').length - 1;
    const routine = {
      name,
      line: node.line,
      lastLine,
      tokens: [...tables.flatMap(tokensOf), ...tokensOf(body)],
      calls: callsIn(body),
    };
    if (!body) return { ...routine, assertions: [], idleLines: [], rows: [], skips: [] };
    const claims = claimsIn(body, grammar);
    const own = definitionsIn(body);
    const definitionOf = (variable: string) => own.get(variable) ?? shared.get(variable) ?? [];
    const lookUp = expectedValues(body, claims, definitionOf);
    const dead = claims.map((claim) => deadBranch(claim.node, body));
    const live = claims.filter((claim, i) => !dead[i] && !isVacuous(claim) && !isSwallowed(claim, body, grammar));
    const throwing = expects.map((one) => ({ node: one, words: ['throws'], operands: [one] }));
    const loops = loopedOver(
      body,
      (loop) => claims.some(({ node }) => node.start > loop.start && node.end <= loop.end) || /Run\(/.test(loop.text),
    );
    return {
      ...routine,
      assertions: [...live, ...throwing].map((claim) => ({
        ...meaningOf(claim, lookUp, grammar),
        line: claim.node.line,
      })),
      idleLines: claims.filter((claim) => !live.includes(claim)).map((claim) => claim.node.line),
      rows: [...tables, ...loops].flatMap((table) => rowsOf(table, definitionOf)),
      skips: [
        ...skipCalls(body, language, isDeclaration),
        ...earlyReturns(body, claims),
        ...(dead[0] && dead.every(Boolean) ? [{ line: dead[0].line, conditional: false }] : []),
      ],
    };
  }

  /** What switches off everything in a file or a suite. */
  function skipsWithin(body: Syntax): Skip[] {
    const hooks = findAll(body, isDeclaration).flatMap((node) => {
      const { kind, name = '', body: hook } = declarations.get(node) ?? {};
      return kind === 'function' && setUp.test(name) && hook ? [hook] : [];
    });
    const marks = language.skipsWithin?.(body, comments) ?? [];
    return [
      ...marks.map((mark) => skipAt(mark)),
      ...[body, ...hooks].flatMap((one) => skipCalls(one, language, isDeclaration)),
    ];
  }

  function readScope(
    scope: Syntax,
    around: { suites: string[]; skips: Skip[]; focused: boolean; parent?: Test },
  ): void {
    for (const node of findAll(scope, isDeclaration)) {
      const declaration = declarations.get(node) as Declaration;
      const { kind, name, body, only, hidden, skippedCases = [] } = declaration;
      const [suites, focused] = [[...around.suites, name], around.focused || only !== undefined];
      const marks = [...(declaration.skips ?? []), deadBranch(node, scope), hidden ? node : undefined];
      const skips = [...marks.flatMap((mark) => (mark ? [skipAt(mark)] : [])), ...around.skips];
      if (kind === 'function') file.functions.push(routineOf(node, declaration));
      else if (kind === 'suite')
        body && readScope(body, { ...around, suites, focused, skips: [...skips, ...skipsWithin(body)] });
      else {
        const routine = routineOf(node, declaration);
        const skippedRows = routine.rows.filter((row) =>
          skippedCases.some((mark) => mark.parent?.parent?.line === row.line),
        );
        const test = {
          ...routine,
          suites: around.suites,
          parent: around.parent,
          skippedRows,
          skips: [...routine.skips, ...skips],
        };
        file.tests.push(test);
        if (body) readScope(body, { suites, focused, skips: [], parent: test });
        if (focus && !focused && !around.parent && !(focus.start >= node.start && focus.end <= node.end))
          test.skips.push(skipAt(focus));
      }
    }
  }

  readScope(root, { suites: [], skips: skipsWithin(root), focused: false });
  return file;
}
