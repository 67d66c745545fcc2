// node:test, Jest, Vitest, Mocha, Playwright, AVA and Deno.
import {
  ancestors,
  chainOf,
  field,
  findAll,
  isCall,
  isFunction,
  isString,
  type Link,
  type Syntax,
  unquoted,
} from '../reading/syntax.ts';
import type { Declaration, TestLanguage } from './language.ts';

const starts = /^([xf]?(it|test|specify|describe|context|suite))$/;
/** The members of `test` that declare nothing. */
const otherMembers = /^(before|after|step|use|extend|configure|setTimeout|info|slow|on$|meta|macro)/;
/** A project's own variety of `test`, such as `itOnLinux` or `dbTest`. */
const variety = /^(it|test|describe)[A-Z]|[a-z](Test|It|Describe)$/;
const skipping =
  /^(x(it|test|specify|describe|context|suite)|skip|todo|fails|failing|fail|fixme|skipIf|runIf|if|ignore)$/;

function option(options: Syntax | undefined, name: RegExp): Syntax[] {
  return (options?.children ?? []).filter(
    (pair) =>
      name.test(unquoted((field(pair, 'key') ?? pair).text)) &&
      !/^(false|undefined|null)$/.test(field(pair, 'value')?.text ?? ''),
  );
}

/** `(isWindows ? it.skip : it)(…)`, or a name that the file gives to such a choice. */
function isChoice({ name, node }: Link): boolean {
  const skips = /\b((it|test|describe)\.skip|xit|xdescribe)\b/;
  if (!name) return node.type === 'ternary_expression' && skips.test(node.text);
  const file = ancestors(node).at(-1)?.text ?? '';
  const at = file.indexOf(`const ${name} =`);
  return at >= 0 && skips.test(file.slice(at, file.indexOf('\n', at)));
}

function declaredByCall(node: Syntax): Declaration | undefined {
  const chain = chainOf(node);
  const links = /^(t|Deno|QUnit|tap)$/.test(chain[0]?.name ?? '') ? chain.slice(1) : chain;
  const [first, ...rest] = links;
  const [title, ...args] = links.at(-1)?.args ?? [];
  if (!first || !title || rest.some(({ name }) => otherMembers.test(name))) return undefined;
  const looksLikeOne = isString(title) && args.some(isFunction);
  const isKnown =
    starts.test(first.name) &&
    (looksLikeOne || rest.every(({ name }) => skipping.test(name) || /^(|only|each|for)$/.test(name)));
  const isChosen = !isKnown && looksLikeOne && rest.length === 0 && isChoice(first);
  if (!isKnown && !isChosen && !(looksLikeOne && variety.test(first.name))) return undefined;
  const run =
    args.find(isFunction) ?? args.findLast(({ type }) => !/^(object|number|string|template_string)$/.test(type));
  // Playwright's `test.skip(condition, reason)` declares nothing: it skips the test that it stands in.
  if (!isString(title) && !run) return undefined;
  const options = args.find(({ type }) => type === 'object');
  const named = (pattern: RegExp) => links.filter(({ name }) => pattern.test(name)).map((link) => link.node);
  const skips = [
    ...named(skipping),
    ...(isChosen || /[a-z](If|Skip|Unless)/.test(first.name) ? [first.node] : []),
    ...option(options, /^(skip|todo|fails|ignore|expectFailure)$/),
  ];
  return {
    kind: links.some((link) => /describe|context|suite/i.test(link.name || (link === first ? link.node.text : '')))
      ? 'suite'
      : 'test',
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
