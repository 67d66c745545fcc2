// pytest and unittest.
import {
  ancestors,
  chainOf,
  dottedName,
  field,
  findAll,
  isCall,
  isMember,
  type Syntax,
  unwrapped,
} from '../reading/syntax.ts';
import type { TestLanguage } from './language.ts';

const fileOf = (node: Syntax) => ancestors(node).at(-1)?.text ?? '';

/** A mark that skips, or a name that the file or a convention gives to one. */
function isSkip(node: Syntax): boolean {
  const name = dottedName(node);
  if (/(^|\.)(skip\w*|xfail\w*|expectedFailure\w*)$/i.test(name)) return true;
  return (
    /^(requires?|needs|only)_\w+$/.test(name) ||
    (/^\w+$/.test(name) && fileOf(node).includes(`\n${name} = pytest.mark.skip`))
  );
}

export const python: TestLanguage = {
  collects: /(^|\/)(test[^/]*|[^/]*_test)\.py$/,
  skipCall: /^(pytest\.(skip|xfail|importorskip)|self\.skipTest|(\w+\.)?SkipTest|skip|xfail)$/,
  declared(node) {
    const isClass = node.type === 'class_definition';
    if (!isClass && node.type !== 'function_definition') return undefined;
    const [name, body] = [field(node, 'name')?.text ?? '', field(node, 'body')];
    const decorators = (node.parent?.type === 'decorated_definition' ? node.parent.children : [])
      .filter(({ type }) => type === 'decorator')
      .flatMap(({ children }) => children);
    const skips = decorators.filter(isSkip);
    if (isClass) {
      // A class without bases that others inherit from lends them its tests.
      const isInherited = new RegExp(`class \\w+\\([^)]*\\b${name}\\b`).test(fileOf(node));
      return {
        kind: 'suite',
        name,
        body,
        skips,
        hidden: !/^Test/.test(name) && !field(node, 'superclasses') && !isInherited && !/Mixin|Base/.test(name),
      };
    }
    const isNested = ancestors(node).some(({ type }) => type === 'function_definition');
    if (!name.startsWith('test') || isNested || decorators.some((one) => /fixture$/.test(dottedName(one))))
      return { kind: 'function', name, body };
    const tables = decorators
      .filter((one) => /(parametrize|expand|parameters)$/.test(dottedName(one)))
      .flatMap(
        (one) =>
          chainOf(one)
            .at(-1)
            ?.args?.filter(({ type, text }) => type !== 'string' && !/^ids\b/.test(text))
            .slice(-1) ?? [],
      );
    return { kind: 'test', name, body, skips, tables };
  },
  skipsWithin: (body) =>
    body.children.map(unwrapped).flatMap((statement) => {
      if (/^__test__\s*=\s*False/.test(statement.text)) return [statement];
      if (field(statement, 'left')?.text !== 'pytestmark') return [];
      return findAll(field(statement, 'right'), (node) => isCall(node) || isMember(node)).filter(isSkip);
    }),
};
