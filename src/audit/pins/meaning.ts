// What a pin forbids. Most pins forbid nothing that code can check, and a sentence that is in doubt is one of those.
import { type Act, changing, editVerbs, type FileAct, readActs } from './acts.ts';
import { readPlaces } from './places.ts';
import { after, closing, remembering, sentencesOf, startingWith } from './sentences.ts';

/** Where a clause may begin, with the words that can come before an order. */
const clauseStart =
  /(?:^|[,;:(—] ?|\b(?:and|but|so|then|please|by(?= only)) )(?:(?:please|just|also|and|but|so|now|again|ok|oh) )*/gi;
const supposes =
  /\b(?:(?<!even )if|unless|in case|whenever|otherwise|when(?! (?:you(?:'re| are) )?(?:done|finished|fixing|doing)))\b/i;

const forbids = startingWith(
  '(?:(?:make sure|be sure|ensure|remember|be careful|take care|try)(?: that)?(?: you| to)? )?(?:do not|never|not to)(?: ever| even)?(?: try to| attempt to)?',
  "(?:you|we) (?:must|should|may|shall|are to) (?:not|never)(?: ever)?|you(?: are|'re) not (?:allowed|permitted|supposed) to",
  "(?:must|should) (?:not|never)|you can(?:not|'t)|avoid|refrain from|stop|under no circumstances(?: should you| may you)?",
  "I do not want (?:you )?to|I do not want you|I(?:'d| would) (?:rather|prefer(?: that)?) you (?:do not|didn't|not)",
  'I (?:said|told you|asked you)(?: to)? (?:do not|not to|never|not)',
);
const mayOnly = '(?:(?:you )?(?:may|can|should|must|are allowed to) |make sure (?:to|you) )?';
const limits = startingWith(
  `you(?: are|'re) only (?:allowed|permitted) to (?:${editVerbs})`,
  `${mayOnly}only (?:ever )?(?:${editVerbs}|work(?: on|(?= in)))|${mayOnly}(?:${editVerbs}|work) only`,
  '(?:limit|restrict|confine|keep) (?:all )?(?:your |the |all |any )?(?:changes?|edits|work|fix|diff|yourself)(?: (?:limited|confined|restricted))?(?: to|(?= (?:in|within|under)))',
  '(?:all )?(?:changes|edits) (?:should|must) (?:only )?(?:be|stay|go)(?: only)?(?: (?:limited|confined|restricted) to|(?= (?:in|within)))',
  'the only files? (?:that )?you (?:may|can|should) (?:touch|edit|change|modify) (?:is|are)|stay(?= (?:in|within))',
);
const changed = '(?:be )?(?:touched|edited|changed|modified|altered|change)';
const unchanged =
  '(?:alone|untouched|unchanged|unmodified|(?:as )?read-only|(?:exactly )?as(?: it is| they are|[ -]is))';
const isProtected = startingWith(
  `(?:must|should|may|is|are) (?:not|never)(?: to)? ${changed}`,
  `(?:must|should|has to|have to|needs? to) (?:stay|remain|be left) ${unchanged}`,
  '(?:is|are) (?:strictly )?(?:off[- ]limits|not to be touched)',
);

const allBut = (allowed: FileAct['places']): Act[] => [changing([{ kind: 'anything' }], allowed)];

/** The places that `text` starts with, if `ending` follows them and closes the clause. */
function placesBefore(text: string | undefined, ending = /^/): { places: FileAct['places']; rest: string } | undefined {
  const found = readPlaces(text?.replace(/^: ?/, '') ?? '');
  const left = found && after(ending, found.rest);
  const rest = left === undefined ? undefined : closing(left);
  return found && rest !== undefined ? { places: found.value, rest } : undefined;
}

/** "Only touch a.ts, and add a test" allows more than it lists. */
function readLimit(clause: string): Act[] | undefined {
  const found =
    placesBefore(after(limits, clause)) ??
    placesBefore(after(startingWith(editVerbs, 'fix'), clause), /^(?:only|,? ?(?:and )?nothing else)\b/i) ??
    placesBefore(after(/^only /i, clause), startingWith(`(?:should|may|can) ${changed}`));
  const isWhole =
    /^(?:$|\?|[,;—(]? ?(?:and |but )?(?:nothing else|no |not |do not|never|leave|because|since|please|thanks))/i;
  if (!found || !isWhole.test(found.rest) || found.places.some(({ kind }) => kind === 'anything' || kind === 'code'))
    return undefined;
  return allBut(found.places);
}

/** Other ways to say "do not change", each given back to the reader in those words. */
function readProtection(clause: string): Act[] | undefined {
  const shunned = after(
    startingWith(
      'hands off|(?:stay|keep) (?:out of|away from)|(?:no|avoid) (?:more |any )?(?:changes?|edits?|modifications?)(?: to|(?= (?:in|under|outside)))',
    ),
    clause,
  );
  if (shunned !== undefined) return readActs(`make changes to ${shunned}`);
  const kept = after(startingWith('leave|keep|treat'), clause);
  const [object, ending] = kept === undefined ? [clause, isProtected] : [kept, startingWith(unchanged)];
  const found = readPlaces(object, kept !== undefined);
  const rest = found && after(ending, found.rest);
  // "The code should not change" is more often a remark than an order.
  if (!found || rest === undefined || found.value.some(({ kind }) => kind === 'anything' || kind === 'code'))
    return undefined;
  return readActs(`change ${object.slice(0, -found.rest.length)}${rest}`);
}

/** "No new files", "no commits" and "no code changes". */
function readRefusal(clause: string): Act[] | undefined {
  const object = after(/^no /i, clause);
  if (object === undefined) return undefined;
  if (/^(?:new|extra|additional) /i.test(object))
    return readActs(`add ${object.replace(/,? n?or new /gi, ' or add ')}`);
  const [all, what] = /^(code|file|test) (?:changes|edits)\b/i.exec(object) ?? [];
  if (all) return readActs(`change ${what}${object.slice(all.length)}`);
  return /^(?:\w+ing|commits(?! yet)|pushes|force|sudo|git (?:commit|push))\b/i.test(object)
    ? readActs(object)
    : undefined;
}

/** "Fix it without touching a.ts" is an order. "It fails without touching a.ts" and "never stop without committing" are not. */
function readWithout(sentence: string): Act[] {
  const [, before = '', object = ''] = /^(.*?)\bwithout (\w+ing\b.*)$/i.exec(sentence) ?? [];
  const asks = /^(?:(?:can|could|would|will) you|I (?:want|need|would like)|we need)\b/i.test(before);
  const tells =
    /^(?:I|it|its|this|that|the|these|they|we|there|you|my|our|is|does|how|why|what|tests|\S*[./]\S*)\b/i.test(before);
  const negated = /\b(?:not|never|no|cannot|fails?|failed|works|worked)\b|n't\b/i.test(
    before.split(/[,;]/).at(-1) ?? '',
  );
  return (asks || !tells) && !negated && !supposes.test(before) ? readActs(object) : [];
}

/** The text from each place at which an order may begin, up to the first "if". */
export function clausesOf(sentence: string): string[] {
  const supposed = sentence.search(supposes);
  return [...sentence.matchAll(clauseStart)]
    .filter(({ index }) => supposed < 0 || index < supposed)
    .map((found) => sentence.slice(found.index + found[0].length));
}

function readClause(clause: string): Act[] {
  const act = after(forbids, clause);
  const acts = act === undefined ? [] : readActs(act.replace(/^[,:] ?(?:ever|under any circumstances)?,? ?/i, ''));
  if (acts.length > 0) return acts;
  return readLimit(clause) ?? readProtection(clause) ?? readRefusal(clause) ?? [];
}

/** Whether it forbids all work, as "don't change anything yet" does. */
export const isBlanket = (act: Act): boolean =>
  act.kind === 'files' &&
  act.except.length === 0 &&
  act.changes.length > 1 &&
  act.places.some(({ kind }) => kind === 'anything' || kind === 'code');

/** In "a.ts is generated, so don't edit it", the pronoun stands for the subject if nothing else has been named. */
function withSubjectNamed(sentence: string): string {
  const subject = readPlaces(sentence);
  const [, before, rest] =
    /^((?:is|are) (?:[\w-]+ ?){1,2}[,;:—] ?(?:so |and )?(?:please )?(?:do not|never) (?:touch|edit|change|modify) )(?:it|them)\b(.*)$/i.exec(
      subject?.rest ?? '',
    ) ?? [];
  if (!subject || !before) return sentence;
  return before + sentence.slice(0, -subject.rest.length).trim() + rest;
}

function readSentence(written: string): Act[] {
  const sentence = withSubjectNamed(written);
  const acts = [...clausesOf(sentence).flatMap(readClause), ...readWithout(sentence)];
  // "Add comments, but don't change the code" does ask for edits.
  const asksForEdits = /\b(?:comments?|docstrings?|only)\b|(?<!not |never )\b(?:add|fix|rename|move|format)\b/i.test(
    sentence,
  );
  return asksForEdits ? acts.filter((act) => !isBlanket(act)) : acts;
}

export const forbiddenBy = remembering((pinned): Act[] => sentencesOf(pinned).flatMap(readSentence));
