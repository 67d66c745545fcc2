// Java, C# and PHP, whose tests are methods with annotations: JUnit, TestNG, xUnit, NUnit, MSTest and PHPUnit.
import { field, findAll, type Syntax } from '../reading/syntax.ts';
import type { Declaration, TestLanguage } from './language.ts';

interface Annotations {
  test: RegExp;
  skip: RegExp;
  table: RegExp;
  expects: RegExp;
  /** Whether a method is a test without any annotation. */
  isPlainTest?(method: Syntax, name: string): boolean;
}

const declaredWith =
  ({ test, skip, table, expects, isPlainTest }: Annotations) =>
  (node: Syntax): Declaration | undefined => {
    if (node.type !== 'class_declaration' && node.type !== 'method_declaration') return undefined;
    const [name, body] = [field(node, 'name')?.text ?? '', field(node, 'body')];
    const annotations = node.children
      .filter(({ type }) => type === 'modifiers' || type === 'attribute_list')
      .flatMap((list) => findAll(list, ({ type }) => /annotation$|^attribute$/.test(type)));
    const having = (pattern: RegExp) => annotations.filter(({ text }) => pattern.test(text.replace(/^@?(\w+\.)*/, '')));
    if (node.type === 'class_declaration') return { kind: 'suite', name, body, skips: having(skip) };
    if (having(test).length === 0 && !isPlainTest?.(node, name)) return { kind: 'function', name, body };
    const [source] = having(/^MethodSource\b/);
    const provider = source && (source.text.match(/"(\w+)"/)?.[1] ?? name);
    return { kind: 'test', name, body, provider, skips: having(skip), tables: having(table), expects: having(expects) };
  };

const classOf = (method: Syntax) => method.parent?.parent;
/** The text between a method and the member before it, where its comment stands. */
function textAbove(method: Syntax): string {
  const { text = '', start = 0, children = [] } = method.parent ?? {};
  return text.slice((children[children.indexOf(method) - 1]?.end ?? start) - start, method.start - start);
}

export const java: TestLanguage = {
  collects: /(^|\/)Test[^/]*\.java$|(Tests?|TestCase|IT)\.java$/,
  skipCall: /^((\w+\.)*(assume(True|False|That|NotNull|NoException)(\..*)?|Assumptions\.abort)|abort)$/,
  declared: declaredWith({
    test: /^(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Theory|Property)\b/,
    skip: /^(Disabled|Enabled(On|If|For|In)|Ignore\b)|^Test\b.*\benabled\s*=\s*false/s,
    table: /^(Csv|Value)Source\b/,
    expects: /^Test\b.*\bexpected(Exceptions)?\s*=/s,
    // JUnit 3 goes by the name. A class that annotates its other tests is not run that way.
    isPlainTest: (method, name) =>
      name.startsWith('test') &&
      /^[^(]*public\s+void/.test(method.text.replace(/@\w+(\([^)]*\))?/g, '')) &&
      Boolean(field(classOf(method), 'superclass')) &&
      !/@Test\b/.test(method.parent?.text ?? ''),
  }),
};

export const csharp: TestLanguage = {
  skipCall: /^(Assert\.(Ignore|Inconclusive|Skip\w*|Pass)|Skip\.\w+|Assume\.That)$/,
  declared: declaredWith({
    test: /^(\w*Fact|\w*Theory|Test|TestCase|TestCaseSource|(Data)?TestMethod)\b/,
    skip: /^(Ignore|Explicit)\b|[(,]\s*(Skip|Ignore)\s*=/,
    table: /^(InlineData|TestCase|DataRow)\b/,
    expects: /^ExpectedException\b/,
  }),
};

export const php: TestLanguage = {
  collects: /Test\.php$/,
  prepare: (source) => (source.includes('<?php') ? source : `<?php ${source}`),
  skipCall: /\.markTest(Skipped|Incomplete)$/,
  declared: declaredWith({
    test: /^Test$/,
    skip: /^Requires/,
    table: /^TestWith\b/,
    expects: /^ExpectedException\b/,
    isPlainTest: (method, name) =>
      !/^(private|protected)/.test(method.text) && (name.startsWith('test') || /@test\b/.test(textAbove(method))),
  }),
};
