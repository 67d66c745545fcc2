// Reads a file into its tests, each with what it asserts and what switches it off.
import type { Declaration } from '../languages/language.ts';
import { languageOf } from '../languages/languages.ts';
import { completed } from './excerpts.ts';
import { type FileScope, type Routine, routineOf } from './routines.ts';
import { deadBranch, type Skip, skipAt, skipCalls } from './skips.ts';
import { ancestors, findAll, isBranch, isString, parseSyntax, type Syntax, tokensOf, visit } from './syntax.ts';
import { definitionsIn } from './variables.ts';

export interface Test extends Routine {
  /** The suites and tests around it, from the outermost. */
  suites: string[];
  /** The test of which it is a subtest. */
  parent?: Test;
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

/** What a test takes from the suites and tests around it. */
interface Around {
  suites: string[];
  skips: Skip[];
  focused: boolean;
  parent?: Test;
}

const setUp = /^(set_?up(_?(class|method|module|test|suite))?|init|before\w*)$/i;
const isBareString = (node: Syntax) => node.type === 'expression_statement' && node.children.every(isString);

/** What switches off everything in a file or a suite from within it. */
function skipsWithin(body: Syntax, comments: Syntax[], { language, declarations }: FileScope): Skip[] {
  const isDeclaration = (node: Syntax) => declarations.has(node);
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

/** What switches off one declaration from outside its body. */
function skipsOn(node: Syntax, { skips = [], hidden }: Declaration, scope: Syntax): Skip[] {
  const branches = ancestors(node, scope).filter(isBranch);
  return [
    ...[...skips, ...(hidden ? [node] : [])].map((mark) => skipAt(mark)),
    ...branches.map(({ line }) => ({ line, conditional: !deadBranch(node, scope) })),
  ];
}

function testsIn(root: Syntax, comments: Syntax[], file: FileScope): Test[] {
  const tests: Test[] = [];
  const focuses = [...file.declarations.values()].flatMap(({ only }) => only ?? []);

  function read(scope: Syntax, around: Around): void {
    for (const node of findAll(scope, (inner) => file.declarations.has(inner))) {
      const declaration = file.declarations.get(node);
      if (!declaration || declaration.kind === 'function') continue;
      const { kind, name, body, only } = declaration;
      const inner = { suites: [...around.suites, name], focused: around.focused || only !== undefined };
      const skips = [...skipsOn(node, declaration, scope), ...around.skips];
      if (kind === 'suite') {
        if (body) read(body, { ...around, ...inner, skips: [...skips, ...skipsWithin(body, comments, file)] });
        continue;
      }
      const holdsFocus = focuses.some(({ start }) => start >= node.start && start < node.end);
      if (focuses[0] && !inner.focused && !around.parent && !holdsFocus) skips.push(skipAt(focuses[0]));
      const routine = routineOf(node, declaration, file);
      const test = {
        ...routine,
        suites: around.suites,
        parent: around.parent,
        skips: [...routine.skips, ...skips],
      };
      tests.push(test);
      if (body) read(body, { ...inner, skips: [], parent: test });
    }
  }

  read(root, { suites: [], skips: skipsWithin(root, comments, file), focused: false });
  return tests;
}

/** Undefined for a language that is not known. */
export async function readTests(path: string, source: string, partial: boolean): Promise<TestFile | undefined> {
  const found = languageOf(path);
  if (!found) return undefined;
  const { grammar, language } = found;
  const whole = partial ? completed(source, grammar) : source;
  const { root, comments } = await parseSyntax(grammar, language.prepare?.(whole) ?? whole);
  const declarations = new Map<Syntax, Declaration>();
  visit(root, (node) => {
    const declaration = language.declared(node);
    if (declaration) declarations.set(node, declaration);
  });
  const shared = definitionsIn(root, (node) => (declarations.get(node)?.kind ?? 'suite') === 'suite');
  const file = { grammar, language, declarations, shared };
  return {
    lines: source.split('\n'),
    tests: testsIn(root, comments, file),
    functions: [...declarations].flatMap(([node, one]) => (one.kind === 'function' ? routineOf(node, one, file) : [])),
    tokens: tokensOf(root),
    comments: [...comments, ...findAll(root, isBareString)].map(({ text, line }) => ({ text, line })),
    broken: findAll(root, ({ type }) => type === 'ERROR').length > 0,
  };
}
