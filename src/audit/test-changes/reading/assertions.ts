// Finds a test's assertions, in any library's style.
import {
  ancestors,
  chainOf,
  field,
  isBranch,
  isCall,
  isFunction,
  isMember,
  isName,
  isString,
  type Link,
  type Syntax,
  unwrapped,
  visit,
  wordsOf,
} from './syntax.ts';

/** An assertion as it is written. */
export interface Claim {
  node: Syntax;
  /** The words of its matchers' names, such as `not`, `to` and `equal`. */
  words: string[];
  /** What it compares, without its message. */
  operands: Syntax[];
}

const assertingWord = /^(assert|asserts|assertions|expect|should|must|wont|refute|verify|check|require|eqnice)$/;
const avaMatcher =
  /^(is|not|true|false|truthy|falsy|ok|notOk|like|regex|notRegex|snapshot|match|same|pass|(not)?(deep|strict)?equals?|(not)?throws(Async)?|rejects)$/i;
const failing =
  /^((t|tb|tt|b|c|\w+\.T)\.(Error|Fatal|Fail)(f|Now)?|((self|pytest|t|[aA]ssert|Assertions|expect)\.)?([fF]ail|FAIL)|flunk|panic)$/;
/** The matchers that look at one value, so that a second argument is a message. */
const takesOne = /^(assert|refute|check|require|ok|true|false|truthy|falsy|nil|null|none|empty|error|errorf)$/;

/** The index of the link at which a chain starts to assert, or -1. */
function assertingLink(links: Link[], grammar: string): number {
  const [first, second] = links;
  if (first?.name === 't' && second && grammar !== 'go' && avaMatcher.test(second.name)) return 1;
  if (
    /^(pytest|is)$/.test(first?.name ?? '') &&
    second &&
    /^(raises|warns|deprecated_call|Equal|True|NoErr)$/.test(second.name)
  )
    return 1;
  return links.findIndex(({ name, args }, i) => {
    const words = wordsOf(name);
    const [word = ''] = words;
    if (name === 'is_expected' || words.includes('assert')) return true;
    // These are also the names of a module's loader, of a result's unwrapping, and of ordinary methods.
    if (word === 'require')
      return grammar === 'cpp' || (grammar === 'go' && i < links.length - 1) || name === 'Require';
    if (word === 'expect' && grammar === 'rust') return false;
    if (word === 'must' && grammar === 'go') return false;
    if (word === 'check' || word === 'verify')
      return args !== undefined && (i === 0 || /^(self|this|c)$/.test(first?.name ?? ''));
    return assertingWord.test(word);
  });
}

/** In `if got != want { t.Fail() }`, the condition is what is asserted not to hold. */
function failureClaim(node: Syntax, body: Syntax): Claim {
  const around = ancestors(node, body).find((one) => isBranch(one) || isFunction(one));
  const condition = field(around, 'condition');
  if (!around || !condition) return { node, words: ['fail'], operands: [] };
  const holds = around.type.startsWith('unless') || ancestors(node, around).some((one) => one.field === 'alternative');
  return { node: around, words: holds ? [] : ['not'], operands: [condition] };
}

function withoutMessage({ name, args = [] }: Link, grammar: string, hasSubject: boolean): Syntax[] {
  const given = args.filter(
    (arg, i) => !(i === 0 && /^(t|tb|\w+\.T\(\))$/.test(arg.text)) && !/^(msg|message|err_msg)\s*[=:]/.test(arg.text),
  );
  const last = wordsOf(name).at(-1) ?? '';
  const isHelper = /^(check|verify)./i.test(name);
  const count = isHelper
    ? given.length
    : hasSubject || takesOne.test(last) || /^(expect|assertThat)$/.test(name)
      ? 1
      : 2;
  const isText = (arg: Syntax) => isString(unwrapped(arg));
  // JUnit 4 puts the message first.
  if (grammar === 'java' && given.length > count && given[0] && isText(given[0]) && !isText(given.at(-1) ?? given[0]))
    return given.slice(1);
  const message = /called|with/i.test(name) ? -1 : given.findIndex((arg, i) => i >= count && isText(arg));
  return message < 0 ? given : given.slice(0, message);
}

function chainClaim(node: Syntax, body: Syntax, grammar: string): Claim | undefined {
  const links = chainOf(node);
  if (isCall(node) && failing.test(links.map(({ name }) => name).join('.'))) return failureClaim(node, body);
  const start = assertingLink(links, grammar);
  if (start < 0 || (!isCall(node) && node.parent?.type !== 'expression_statement')) return undefined;
  const claim: Claim = { node, words: [], operands: [] };
  const subject = start > 0 ? links[start]?.node.parent?.children[0] : undefined;
  if (subject && /^(should|must|wont)/i.test(links[start]?.name ?? '')) claim.operands.push(subject);
  for (const link of links.slice(start)) {
    if (/^(as|describedAs|withMessage|withFailMessage|because)$/.test(link.name)) continue;
    // RSpec, Hamcrest and Gomega pass the matcher as an argument.
    const matcher = /^(to|not_to|to_not|should|should_not|ToNot|NotTo)$/i.test(link.name) ? link.args?.[0] : undefined;
    const inner = matcher && (isCall(matcher) || isName(matcher)) ? chainOf(matcher) : undefined;
    if (inner) claim.words.push(...wordsOf(link.name));
    for (const one of inner ?? [link]) {
      claim.words.push(...wordsOf(one.name));
      claim.operands.push(...withoutMessage(one, grammar, claim.operands.length > 0 && !inner));
    }
  }
  // Ruby's `total.should == 3`.
  if (node.parent?.type === 'binary' && node.field === 'left') claim.operands = [node.parent];
  return claim;
}

export function claimsIn(body: Syntax, grammar: string): Claim[] {
  const claims: Claim[] = [];
  visit(body, (node) => {
    if (node.type === 'assert_statement') claims.push({ node, words: [], operands: node.children.slice(0, 1) });
    else if (/^(throw|raise)_statement$/.test(node.type)) {
      const isOwn = !ancestors(node, body).some(isFunction) && !/Skip/.test(node.text);
      if (isOwn && ancestors(node, body).some(isBranch)) claims.push(failureClaim(node, body));
    } else if (isCall(node) || isMember(node)) {
      const isInChain =
        node.parent && (isCall(node.parent) || isMember(node.parent)) && node.parent.children[0] === node;
      const claim = isInChain ? undefined : chainClaim(node, body, grammar);
      if (claim) claims.push(claim);
    }
  });
  return claims;
}

const isHandler = ({ type }: Syntax) => /^(catch_clause|except_clause|rescue)$/.test(type);

/** Whether a handler around the assertion catches its failure and carries on. */
export function isSwallowed({ node }: Claim, body: Syntax, grammar: string): boolean {
  const swallows = (handler: Syntax) => {
    const caught = handler.children
      .filter((child) => !/block|then|compound/.test(child.type))
      .map(({ text }) => text)
      .join(' ');
    const catchesAll =
      {
        java: /Throwable|Assertion|\bError\b/,
        python: /^$|Assertion|\b(Base)?Exception\b/,
        ruby: /\bException|Assertion|Expectation/,
        'c-sharp': /^$|\bException\b|Assert|Xunit/,
      }[grammar] ?? /^/;
    const passesOn = /\b(throw|raise|reject|done\(\w)/.test(handler.text) || claimsIn(handler, grammar).length > 0;
    return catchesAll.test(caught) && !passesOn;
  };
  return [node, ...ancestors(node, body)].some((inner) => {
    const { parent } = inner;
    if (!parent || inner === body || isHandler(inner) || /finally|else|ensure/.test(inner.type)) return false;
    if (parent.type === 'with_statement')
      return /suppress\(.*(AssertionError|\bException)/.test(parent.children[0]?.text ?? '');
    return parent.children.some((sibling) => isHandler(sibling) && swallows(sibling));
  });
}

/** The names of the functions that some code calls. */
export function callsIn(body: Syntax | undefined): string[] {
  const names = new Set<string>();
  if (body) visit(body, (node) => !isCall(node) || names.add(chainOf(node).at(-1)?.name ?? ''));
  return [...names];
}
