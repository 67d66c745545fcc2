// node:test, Jest, Vitest, Mocha, Playwright, AVA and Deno.
import { chainOf, field, findAll, isCall, isFunction, isString, type Syntax, unquoted } from '../reading/syntax.ts';
import type { Declaration, TestLanguage } from './language.ts';

const starts = /^([xf]?(it|test|specify|describe|context|suite))$/;
const modifiers =
  /^(|describe|suite|test|it|skip|only|todo|fails|failing|fail|fixme|skipIf|runIf|if|each|for|concurrent|sequential|serial|parallel|ignore)$/;
const skipping =
  /^(x(it|test|specify|describe|context|suite)|skip|todo|fails|failing|fail|fixme|skipIf|runIf|if|ignore)$/;

function option(options: Syntax | undefined, name: RegExp): Syntax[] {
  return (options?.children ?? []).filter(
    (pair) =>
      name.test(unquoted((field(pair, 'key') ?? pair).text)) &&
      !/^(false|undefined|null)$/.test(field(pair, 'value')?.text ?? ''),
  );
}

function declaredByCall(node: Syntax): Declaration | undefined {
  const chain = chainOf(node);
  const links = /^(t|Deno|QUnit|tap)$/.test(chain[0]?.name ?? '') ? chain.slice(1) : chain;
  const [first, ...rest] = links;
  if (!first || !starts.test(first.name) || !rest.every(({ name }) => modifiers.test(name))) return undefined;
  const [title, ...args] = links.at(-1)?.args ?? [];
  const run =
    args.find(isFunction) ?? args.findLast(({ type }) => !/^(object|number|string|template_string)$/.test(type));
  // Playwright's `test.skip(condition, reason)` declares nothing: it skips the test that it stands in.
  if (!title || (!isString(title) && !run)) return undefined;
  const options = args.find(({ type }) => type === 'object');
  const named = (pattern: RegExp) => links.filter(({ name }) => pattern.test(name)).map((link) => link.node);
  const skips = [...named(skipping), ...option(options, /^(skip|todo|fails|ignore|expectFailure)$/)];
  return {
    kind: links.some(({ name }) => /describe|context|suite/.test(name)) ? 'suite' : 'test',
    name: unquoted(title.text),
    body: run && isFunction(run) ? field(run, 'body') : run,
    skips: run || skips.length > 0 ? skips : [title],
    only: [...named(/^(only|fit|fdescribe|ftest)$/), ...option(options, /^only$/)][0],
    tables: links.flatMap(({ name, args }) => (/^(each|for)$/.test(name) ? (args ?? []) : [])),
  };
}

export const javascript: TestLanguage = {
  collects: /[._-](test|spec|cy|e2e)\.\w+$|(^|\/)(test|__tests__)\/|(^|\/)test([._-][^/]*)?\.\w+$/,
  skipCall: /^((t|this|ctx|context|test|testInfo)\.(skip|todo|fixme)|test\.fail|skip|pending)$/,
  declared(node) {
    if (isCall(node)) return declaredByCall(node);
    const value = node.type === 'variable_declarator' ? field(node, 'value') : node;
    const name = field(node, 'name')?.text;
    if (!name || !value || !isFunction(value)) return undefined;
    // A function that declares tests is read as the code around it is.
    const declaresTests = findAll(value, (inner) => isCall(inner) && declaredByCall(inner) !== undefined).length > 0;
    return declaresTests ? undefined : { kind: 'function', name, body: field(value, 'body') };
  },
};
