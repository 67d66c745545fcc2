// What an assertion demands, in terms that stay the same when it is reformatted or put into another library's words.
import type { Claim } from './assertions.ts';
import {
  chainOf,
  isCall,
  isFunction,
  isLiteral,
  isMember,
  isName,
  literalValue,
  type Syntax,
  unwrapped,
  visit,
} from './syntax.ts';
import type { Lookup } from './variables.ts';

export interface Meaning {
  /** Such as "not contain". */
  relation: string;
  /** The values that it holds the code to, with those of the variables that stand for them. */
  expected: string[];
  /** The literals that it passes to the code under test. */
  inputs: string[];
  /** The variables that it compares. */
  names: string[];
}

const noise = new Set(
  'assert asserts assertions expect expected should must require check verify to be been is does that have has a an of deep strict strictly self t ok true truthy and with exactly value eqnice equalf f debug boost'.split(
    ' ',
  ),
);
const negations = new Set('not no ne refute wont false falsy never ! != !== isnt'.split(' '));
const synonyms = new Map(
  Object.entries({
    equal: 'equals eq eql same ne == === != !== is',
    contain: 'contains include includes in containing',
    throw: 'throws raise raises thrown panic panics exception rejects',
    '>': 'greater above gt',
    '<': 'less below lt',
    length: 'len size count',
    match: 'matches regex regexp',
    instance: 'isinstance instanceof kind',
    near: 'almost close approx delta',
    null: 'nil none',
  }).flatMap(([word, others]) => others.split(' ').map((other) => [other, word] as const)),
);
/** Functions that are a part of the comparison, so that their arguments are no input to the code under test. */
const comparing =
  /^(approx|isclose|allclose|len|size|isinstance|(Deep)?Equal|equals|equalTo|is|not|eq|Is|Diff|[cC]ontains|includes|abs|Abs|\w+Containing|stringMatching|closeTo|any|of|asList|listOf|dict|list|set|tuple|from|new|[A-Z][a-z]*)$/;
const comparison = /^([=!]==?|[<>]=?|!|not|in|not in|is|is not|instanceof|\|\||or)$/;

export function meaningOf(claim: Claim, lookUp: Lookup, grammar: string): Meaning {
  const meaning: Meaning = { relation: '', expected: [], inputs: [], names: [] };
  const words = claim.words.filter((word) => !noise.has(word));
  const seen = new Set<string>();
  // In Go and C#, a capital marks neither a constant nor a constructor.
  const capitalises = grammar === 'go' || grammar === 'c-sharp';
  // `NoError(err)` says what `err == nil` says.
  if (grammar === 'go' && words.at(-1) === 'error') words.push('not', 'nil');

  /** `origin` says whether the node stands in the assertion itself, or in what a variable of it was given. */
  function read(wrapped: Syntax, origin: 'assertion' | 'variable'): void {
    const node = unwrapped(wrapped);
    if (isLiteral(node)) meaning.expected.push(literalValue(node));
    else if (isName(node)) readName(node);
    else if (isFunction(node)) return;
    else if (isCall(node)) readCall(node, origin);
    else if (isMember(node)) {
      const last = chainOf(node).at(-1)?.name ?? '';
      if (last === 'length') words.push(last);
      const isConstant =
        /^[A-Z]/.test(last) && (!capitalises || /^([A-Z]\w*|http|os|io|time)\.\w+$|\.Err/.test(node.text));
      if (isConstant) meaning.expected.push(last);
      else if (node.children[0] && !isName(node.children[0])) meaning.inputs.push(...literalsOf(node));
    } else if (/subscript|index_expression|element_(reference|access)|array_access/.test(node.type))
      meaning.inputs.push(...literalsOf(node));
    else {
      if (origin === 'assertion')
        words.push(
          ...node.signs
            .filter((sign) => comparison.test(sign) && !/type|jsx/.test(node.type))
            .flatMap((sign) => sign.split(' ')),
        );
      if (/unary/.test(node.type) && node.text.startsWith('-')) meaning.expected.push('-');
      for (const child of node.children) {
        const isKey = child.field === 'key' || (child.field === 'name' && node.type === 'keyword_argument');
        if (isKey && isName(unwrapped(child))) meaning.expected.push(`"${child.text}`);
        else if (child.field !== 'type') read(child, origin);
      }
    }
  }

  function readName(node: Syntax): void {
    const values = seen.has(node.text) ? [] : lookUp(node.text);
    seen.add(node.text);
    for (const value of values) read(value, 'variable');
    if (values.length > 0) return;
    if (/^[A-Z]/.test(node.text)) meaning.expected.push(node.text === 'None' ? 'null' : node.text);
    else meaning.names.push(node.text);
  }

  function readCall(node: Syntax, origin: 'assertion' | 'variable'): void {
    const links = chainOf(node);
    for (const [i, { name, args = [], node: part }] of links.entries()) {
      if (i === 0 && !name) read(part === node ? (args[0] ?? part.children[0] ?? part) : part, origin);
      const isOrdinary = capitalises && /^[A-Z]/.test(name) && !/^(Equals?|Is|Diff|Contains|Abs|DeepEqual)$/.test(name);
      if (origin === 'variable' || (comparing.test(name) && !isOrdinary)) {
        if (origin === 'assertion' && (synonyms.has(name.toLowerCase()) || name === 'not'))
          words.push(name.toLowerCase());
        if (/^(Some|Ok|Err)$/.test(name)) meaning.expected.push(name);
        for (const arg of args) read(arg, origin);
      } else meaning.inputs.push(...args.flatMap(literalsOf));
    }
  }

  for (const operand of claim.operands) read(operand, 'assertion');
  if (words.some((word) => synonyms.get(word) === 'null' || word === 'null')) meaning.expected.push('null');
  // `equal(x, false)` says what `isFalse(x)` says.
  const truth =
    claim.operands.length + words.length <= 3 && meaning.expected.length === 1 ? meaning.expected[0] : undefined;
  if (truth === 'true' || truth === 'false') meaning.expected = [];
  const isNegated = [...words, truth].filter((word) => word && negations.has(word)).length % 2 === 1;
  const terms = new Set(
    words
      .map((word) => synonyms.get(word) ?? word)
      .filter((word) => !negations.has(word) && !/^(equal|null|than|error)$/.test(word)),
  );
  meaning.relation = [isNegated ? 'not' : '', ...[...terms].sort()].join(' ').trim();
  if (
    claim.operands.length < 2 &&
    meaning.expected.length === 0 &&
    !truth &&
    !words.some((word) => word === 'equal' || synonyms.get(word) === 'equal')
  )
    meaning.relation += ' holds';
  else if (truth === 'true' || truth === 'false') meaning.relation += ' holds';
  return meaning;
}

function literalsOf(root: Syntax): string[] {
  const found: string[] = [];
  visit(root, (node) => {
    if (/unary|negative/.test(node.type) && node.text.startsWith('-')) found.push('-');
    return !(isLiteral(node) && found.push(literalValue(node)));
  });
  return found;
}

/** Whether it would pass whatever the code did: `assert True`, `expect(x).toBe(x)`, `assert ok or True`. */
export function isVacuous({ words, operands }: Claim): boolean {
  if (operands.length === 0) return words.at(-1) === 'pass';
  const [first, second] = operands.map(unwrapped);
  if (!first) return false;
  const sides = second ? [first, second] : first.signs.some((sign) => comparison.test(sign)) ? first.children : [first];
  const isTrue = (node: Syntax) => /^(true|1)$/i.test(node.text);
  if (first.signs.some((sign) => sign === '||' || sign === 'or') && !words.includes('not'))
    return first.children.some(isTrue);
  if (sides.every(isLiteral))
    return (
      !words.some((word) => /check|verify/.test(word)) &&
      words.every((word) => noise.has(word) || negations.has(word) || word === 'equal' || synonyms.has(word))
    );
  return sides.length === 2 && sides[0]?.text === sides[1]?.text;
}
