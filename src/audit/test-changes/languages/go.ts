// The testing package, with testify's suites and Ginkgo.
import { chainOf, field, isCall, isFunction, isString, unquoted } from '../reading/syntax.ts';
import type { TestLanguage } from './language.ts';

export const go: TestLanguage = {
  collects: /(^|\/)[^_./][^/]*_test\.go$/,
  skipCall: /^((\w*[tT]|tb|b|f|c|\w+\.T|s|suite)\.Skip(f|Now)?|Skip|(\w+\.)?[sS]kip(If|On|Unless)\w*)$/,
  declared(node) {
    if (node.type === 'function_declaration' || node.type === 'method_declaration') {
      const name = field(node, 'name')?.text ?? '';
      const isTest = /^(Test|Fuzz)(?!\p{Ll})/u.test(name) && name !== 'TestMain';
      return { kind: isTest ? 'test' : 'function', name, body: field(node, 'body') };
    }
    if (!isCall(node)) return undefined;
    const last = chainOf(node).at(-1);
    const [title, run] = [last?.args?.[0], last?.args?.at(-1)];
    const [, prefix, word] = last?.name.match(/^([XPF]?)(Run|It|Specify|Describe|Context|When)$/) ?? [];
    // A subtest that takes its name from a table is a part of the test that holds the table.
    if (!last || !word || !title || !run || !isString(title) || !isFunction(run)) return undefined;
    return {
      kind: /Run|It|Specify/.test(word) ? 'test' : 'suite',
      name: unquoted(title.text),
      body: field(run, 'body'),
      skips: prefix === 'X' || prefix === 'P' ? [last.node] : [],
      only: prefix === 'F' ? last.node : undefined,
    };
  },
  skipsWithin: (body, comments) =>
    body.parent
      ? []
      : comments.filter(({ text }) => /^\/\/(go:build| \+build) (?!!?go1[.\d]*$)/.test(text)).slice(0, 1),
};
