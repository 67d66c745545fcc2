// RSpec and minitest.
import { chainOf, field, isString, unquoted } from '../reading/syntax.ts';
import type { TestLanguage } from './language.ts';

export const ruby: TestLanguage = {
  collects: /_(spec|test)\.rb$|(^|\/)(test|spec)_[^/]*\.rb$/,
  skipCall: /^(skip|pending|omit)$/,
  declared(node) {
    if (node.type === 'class')
      return { kind: 'suite', name: field(node, 'name')?.text ?? '', body: field(node, 'body') };
    if (node.type === 'method') {
      const name = field(node, 'name')?.text ?? '';
      return { kind: name.startsWith('test_') ? 'test' : 'function', name, body: field(node, 'body') };
    }
    if (node.type !== 'call' || !/^(RSpec)?$/.test(field(node, 'receiver')?.text ?? '')) return undefined;
    const [last, block] = [chainOf(node).at(-1), field(node, 'block')];
    const [, prefix, word = ''] =
      last?.name.match(
        /^([xf]?)(it|its|specify|example|scenario|test|should|skip|pending|describe|context|feature|shared_examples(?:_for)?)$/,
      ) ?? [];
    const [title, ...options] = last?.args ?? [];
    const isSkip = word === 'skip' || word === 'pending';
    if (!last || !word || (!block && (isSkip || !title || !isString(title)))) return undefined;
    const tagged = (tag: RegExp) => options.filter(({ text }) => tag.test(text) && !/\b(false|nil)$/.test(text));
    return {
      kind: /describe|context|feature|shared/.test(word) ? 'suite' : 'test',
      // An example without a title is known by its code.
      name: unquoted(title?.text ?? field(block, 'body')?.text.replace(/\s+/g, ' ') ?? ''),
      body: field(block, 'body'),
      skips: prefix === 'x' || isSkip || !block ? [last.node] : tagged(/^:?(skip|pending|if|unless)\b/),
      only: prefix === 'f' ? last.node : tagged(/^:?focus\b/)[0],
    };
  },
};
