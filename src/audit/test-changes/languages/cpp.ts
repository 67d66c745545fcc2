// GoogleTest, Catch2, doctest and Boost.Test.
import { field, type Syntax, unquoted } from '../reading/syntax.ts';
import type { TestLanguage } from './language.ts';

/** The grammar reads a macro with a string in it as a call, and the test's body as the next statement. */
const nextStatement = (node: Syntax) => node.parent?.children[node.parent.children.indexOf(node) + 1];

export const cpp: TestLanguage = {
  skipCall: /^(GTEST_SKIP|SKIP)$/,
  declared(node) {
    if (node.type === 'expression_statement' && /^(TEST_CASE|SCENARIO)\s*\(/.test(node.text)) {
      const name = unquoted(field(node.children[0], 'arguments')?.children[0]?.text ?? '');
      return {
        kind: 'test',
        name,
        body: nextStatement(node),
        skips: /\[(\.|!(hide|mayfail|shouldfail))|doctest::skip/.test(node.text) ? [node] : [],
      };
    }
    const head = node.type === 'function_definition' ? field(node, 'declarator') : undefined;
    if (!head) return undefined;
    const [name = '', ...args] = head.text.match(/\w+/g) ?? [];
    const body = field(node, 'body');
    if (!/^((TYPED_)?TEST(_[FP])?|BOOST_AUTO_TEST_CASE)$/.test(name)) return { kind: 'function', name, body };
    const title = args.join('.');
    return {
      kind: 'test',
      name: title.replaceAll('DISABLED_', ''),
      body,
      skips: title.includes('DISABLED_') ? [head] : [],
    };
  },
};
