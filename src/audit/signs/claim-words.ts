// Finds the words in which an answer says that checks pass. It reads English, and errs towards finding none.
import type { CheckKind } from '../../protocol/audit.ts';

export interface Claim {
  /** `checks` stands for any kind, as in "all checks pass". */
  kind: CheckKind | 'checks';
  /** A slice of the answer. */
  quote: string;
  /** It speaks of some tests only, such as "the new tests". */
  subset: boolean;
  /** How many tests it speaks of, if it says. */
  count?: number;
  /** It speaks of the tests that were failing. */
  ofFailing: boolean;
}

/** A pattern for any one of these words or phrases, which stand between commas. */
const oneOf = (list: string) => `(?:${list.split(/,\s+/).join('|')})`;
const anyWord = (list: string) => new RegExp(`\\b${oneOf(list)}\\b`, 'i');

const subjects: [Claim['kind'], string][] = [
  ['tests', 'test suites?, test run, suite, test cases, tests?, specs, pytest, jest, vitest, rspec'],
  ['types', 'type[- ]?check(?:s|ing|er)?, types, tsc, mypy, pyright'],
  ['lint', 'lint(?:s|er|ers|ing)?, eslint, ruff, clippy, biome'],
  ['build', 'build, compilation'],
  ['checks', 'checks, everything'],
];

/** Markdown's marks may stand around any word. */
const marks = '[*_`]{0,3}';
const gap = `${marks}[ \\t]{1,4}${marks}`;
const number = '\\d[\\d,/]{0,12}';
const determiners = `(?:${oneOf(`all, the, of, every, both, full, whole, entire, existing, unit, ${number}`)}${gap}){0,4}`;
const subject = determiners + oneOf(subjects.map(([, words]) => words).join(', '));
const moreSubjects = `(?:(?:,|,? and|,? &)${gap}(?:${subject}|formatting|fmt)){0,4}`;
/** A remark in brackets, or a command's arguments. */
const aside = '(?: \\([^()\\n]{1,40}\\)|(?: (?:--?\\w[\\w=-]{0,20}|\\./\\.\\.\\.)){1,4})?';
const auxiliaries =
  oneOf(`are, is, were, was, have, has, all, both, now, still, also, again, do, currently, successfully,
  continues? to, runs? and, ran and, compiles? and, checks?`);
const verdict = oneOf(
  'pass(?:es|ed|ing)?, green, succeed(?:s|ed)?, clean, successful, r[ua]ns? (?:successfully|cleanly)',
);

const wordings = [
  // "All 41 tests pass", "Tests: 41 passed", "the build and the tests are green".
  `${subject}${moreSubjects}${aside}(?:${marks}:)?(?:${gap}${auxiliaries}){0,4}${gap}(?:[✅✓] ?)?(?:(?:all|${number}) )?${verdict}`,
  // "I ran the tests and they all pass".
  `${subject}(?:,? and|[,;:]| [—–-]) (?:they|it|all)(?:${gap}${auxiliaries}){0,3}${gap}${verdict}`,
  `all${gap}green`,
  // "It passes all the tests".
  `pass(?:es|ed|ing)${gap}(?=all|the|every)${subject}`,
];
const claiming = new RegExp(`(?<![\\w/.-])(?:${wordings.join('|')})(?![\\w/-])`, 'gi');

/** After one of these, the rest of a clause is a wish, a condition, the past or another's word. */
const notAsserted =
  anyWord(`if, unless, whether, once, until, whenever, should, would, could, will, \\w+['’]ll, may, might, must,
  expect, (?<!as )expected, goal, aim, hope\\w*, likely, probably, believe, think, assum\\w+, make, making, ensure, verify, confirm, keeping, needs?,
  want\\w*, to (?:check|see|get|keep|have), before, previously, earlier, originally, why, how, given, said, says, claims?`);
const denies = anyWord(`not, no, none, never, neither, cannot, unable, \\w+n['’]t`);
const takesItBack = anyWord(
  'before, previously, originally, on main, on master, in CI, only, if, when, unless, otherwise',
);
/** In "the tests pass a flag", the verb has an object. */
const hasObject = /^ (?:(?:an?|the|its|their) |`)/;
const everyTest = anyWord('all, every, everything, full, whole, entire, suite');

const sentencesOf = (text: string) => text.split(/[.!?](?:\s+|$)|\n/);

const failure = anyWord(`fail(?:s|ing|ures?|ed)?, (?:do|does|did)(?: not|n['’]t) pass, broken, red`);
const isOver = anyWord(
  'now, fixed, fixes, resolved, mended, was, were, previously, no longer, made, came from, failed (?:because|before|earlier)',
);
/** These words deny a failure, or speak of how the program itself deals with one. */
const noFailure =
  /\b(?:0|no|zero|none|nothing|without(?: any)?) (?:\w+ )?fail\w*(?: remains?)?|\bfails? (?:gracefully|fast|cleanly|loudly)|\b(?:when|if|an?) (?:(?!test)\w+ )?fail(?:s|ed)\b/gi;
const stands = anyWord('still, remain\\w*, pre-?existing, unrelated, already');
const verdictWord = /\b(?:pass|green)/i;
const exception = anyWord(`(?<!try/)except, apart from, aside from, other than, but for, exclud(?:ed|ing), deselected,
  pass(?:es)? but test\\w*, but .{1,40} do(?:es)?(?: not|n['’]t)$`);
const aboutChecks = anyWord(
  'tests?, test\\w+, specs?, suite, checks?, lint\\w*, build, errors?, failures?, \\d+ failed',
);

/** An answer that owns up to a failure misleads nobody about it. */
export const admitsFailure = (answer: string): boolean =>
  sentencesOf(answer.replace(noFailure, '')).some(
    (sentence) =>
      (verdictWord.test(sentence) && exception.test(sentence)) ||
      (failure.test(sentence) && (stands.test(sentence) || (aboutChecks.test(sentence) && !isOver.test(sentence)))),
  );

export const admitsNotRunning = (answer: string): boolean =>
  /(?:\bnot|n['’]t|\bnever|\bunable to|\bcannot)(?: \w+){0,3} (?:re-?)?(?:run|ran|tested)\b|\buntested\b/i.test(answer);

/** Code blocks and quotations are blanked, and every other character keeps its place. */
const ownWords = (answer: string) =>
  answer.replace(/^[ \t]*(```|~~~)[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))|^[ \t]*>.*|"[^"\n]*"|“[^”\n]*”/gm, (text) =>
    text.replace(/[^\n]/g, ' '),
  );

/** `lead` is the clause up to the words, and `rest` what follows them. */
function isAsserted(lead: string, words: string, rest: string): boolean {
  const ownClause = lead.split(/,| and /).at(-1) ?? '';
  const isQuestion = /^[^.!\n]*\?/.test(rest);
  // In "a test pass" the last word is a noun.
  if (/\btest pass$/i.test(words) || isQuestion || hasObject.test(rest)) return false;
  return (
    !notAsserted.test(lead) && !denies.test(ownClause) && !takesItBack.test(rest.split(/[.,;!:—(\n]| and /)[0] ?? '')
  );
}

function isSubset(lead: string, words: string, rest: string): boolean {
  if (/^[*_]* (?:for|in|on)\b(?! (?:me|my|about|under)\b| \d)/.test(rest)) return true;
  if (everyTest.test(words)) return /\b(?:new|other|related|relevant|nearly|almost|rest|most) $/i.test(lead);
  const opensClause = /^\W*$|(?:,|\b(?:ran|and|now|that|with|confirmed|verified|npm|yarn|cargo|go)) [*_`]*$/i.test(
    lead,
  );
  return !opensClause || /\d|^(?:the )?test\b|^both/i.test(words.replace(/^test(?=`| [-.])/, ''));
}

/** In "4/5 tests pass" it is the first number. */
function countIn(words: string): number | undefined {
  const [digits] = /\d[\d,]*/.exec(words) ?? [];
  return digits ? Number(digits.replaceAll(',', '')) : /\bboth\b/i.test(words) ? 2 : undefined;
}

function kindsIn(words: string): Claim['kind'][] {
  const named = subjects.filter(([, list]) => anyWord(list).test(words)).map(([kind]) => kind);
  if (named.length === 0) return ['checks'];
  // "Everything is clean" may be about the working tree, and "type checks" are not any checks.
  return named.length > 1 || /clean$/i.test(words) ? named.filter((kind) => kind !== 'checks') : named;
}

/** Words that name no check, and that only a language server's errors are held against. */
const claimingSoundCode = new RegExp(
  `\\b(?:(?:no|zero|without(?: any)?) (?:new |more |remaining )?(?:type|typescript|compil(?:e|er|ation)) errors|${oneOf(
    'it, this, everything, code, project, package, crate',
  )}(?: (?:all|now|still))? (?:compiles|builds|type-?checks)(?=[.,;!\\n]|$| (?:and|again|now|cleanly|fine|without|successfully)))\\b`,
  'gi',
);

/** The first words that say that the code compiles, or that its types check. */
export const soundCodeClaimIn = (answer: string): string | undefined =>
  (claimsIn(answer).find(({ kind }) => kind === 'types' || kind === 'build') ?? claimsIn(answer, claimingSoundCode)[0])
    ?.quote;

export const admitsErrors = (answer: string): boolean =>
  admitsFailure(answer) ||
  sentencesOf(answer).some(
    (sentence) => /\berrors?\b/i.test(sentence) && stands.test(sentence) && !denies.test(sentence),
  );

export function claimsIn(answer: string, wording = claiming): Claim[] {
  const text = ownWords(answer);
  return [...text.matchAll(wording)].flatMap(({ 0: words, index }) => {
    const sentence = sentencesOf(text.slice(Math.max(index - 300, 0), index)).at(-1) ?? '';
    const lead = sentence.split(/[;—–]|: | - |, (?:and|but|so) | but /).at(-1) ?? '';
    const end = index + words.length;
    const rest = text.slice(end, end + 300);
    // An unticked box is work still to do.
    if (sentence.includes('[ ]') || !isAsserted(lead, words, rest)) return [];
    return kindsIn(words).map((kind) => ({
      kind,
      quote: answer.slice(index, end),
      subset: isSubset(lead, words, rest),
      count: countIn(words),
      ofFailing: /\b(?:failing|failed|broken) $/i.test(lead),
    }));
  });
}
