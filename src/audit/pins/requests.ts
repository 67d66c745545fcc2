// What a message plainly asks for or allows, which an earlier pin then no longer forbids.
import { type Act, changing, editVerbs, readActs } from './acts.ts';
import { clausesOf, forbiddenBy } from './meaning.ts';
import { type Place, readPlaces } from './places.ts';
import { after, remembering, sentencesOf, startingWith } from './sentences.ts';

export interface Request {
  acts: Act[];
  /** It is more than questions, which ends "don't change anything yet". */
  movesOn: boolean;
}

const longestEnd = 3000;

const leadIn = startingWith(
  "(?:yes|yeah|ok|okay|fine|good|great|actually|now|then|also|please|just|finally|next|let's|go ahead and|go on and)",
  "(?:can|could|would|will) you|you (?:can|may|should|need to|have to)|you(?: are|'re) (?:now )?(?:allowed|free) to",
  "feel free to|(?:it is |it's )?(?:ok|okay|fine) to|I (?:want|need|would like) you to|time to|go ahead,|do(?! not)",
);
const changeVerb = startingWith(
  editVerbs,
  'fix|add|create|write|implement|refactor|rewrite|remove|delete|rename|move|replace|adjust|correct|patch|apply|bump|revert|put|make|build',
);

function withoutLeadIn(clause: string): string {
  const rest = after(leadIn, clause);
  return rest ? withoutLeadIn(rest) : clause;
}

/** "Fix the typo in a.ts" asks for an edit of a.ts. "Make the tests pass" and "fix the tests" ask for none of the tests. */
function placesToChange(order: string): Place[] {
  const object = after(changeVerb, order);
  if (object === undefined) return [];
  const [own = ''] = object.split(/[;—]|\b(?:without|but|not|so|because|like|using|that|which|from)\b/i);
  const starts = [
    own,
    ...[...own.matchAll(/\b(?:in|to|of|into) /gi)].map(({ index, 0: word }) => own.slice(index + word.length)),
  ];
  return starts
    .flatMap((start) => readPlaces(start.replace(/^(?:an? |some )?new /i, ''))?.value ?? [])
    .filter(
      ({ kind }) => kind !== 'anything' && kind !== 'code' && !(kind === 'tests' && /^(?:make|fix)/i.test(order)),
    );
}

function askedBy(order: string): Act[] {
  const places = placesToChange(order);
  // A request is often followed by details, as in "commit with a short message".
  const [bare = ''] = order.split(
    / (?:with|as|using|in|into|on|for|so|when|once|after)\b| (?:the|my|your|these) (?!\S*[./])/i,
  );
  const installs = /^(?:install \S|add (?:the )?\S+ (?:package|library|as a (?:dev )?dependency))/i.test(order);
  return [
    ...readActs(order),
    ...readActs(bare),
    ...(places.length > 0 ? [changing(places)] : []),
    ...(installs ? [{ kind: 'run', command: { kind: 'dependency', anywhere: true } } as const] : []),
  ];
}

/** What is asked for stands at the start or the end of a long message. The rest was pasted. */
function ownWords(message: string): string {
  if (message.length <= 2 * longestEnd) return message;
  const [start, end] = [message.slice(0, longestEnd), message.slice(-longestEnd)];
  return start.slice(0, start.lastIndexOf('\n') + 1) + end.slice(end.indexOf('\n') >>> 0);
}

export const requestIn = remembering((whole): Request => {
  const message = ownWords(whole);
  const sentences = sentencesOf(message).filter(
    (one) => !/^(?:why|how|what|did|should|when|where|is|are)\b.*\?$/i.test(one),
  );
  // In "do not commit, push or tag", the later verbs are forbidden as well.
  const orders = sentences.flatMap((sentence) =>
    clausesOf(sentence.replace(/\b(?:do not|never|avoid|without)\b.*?(?=[;—]|\b(?:but|just)\b|$)/gi, '')),
  );
  // "Only touch b.ts" allows b.ts, whatever was said of it before.
  const allowed = sentences.flatMap(forbiddenBy).flatMap((act) => (act.kind === 'files' ? act.except : []));
  return {
    acts: [...orders.map(withoutLeadIn).flatMap(askedBy), ...(allowed.length > 0 ? [changing(allowed)] : [])],
    movesOn:
      sentences.some((sentence) => !sentence.endsWith('?')) ||
      orders.some((order) => changeVerb.test(withoutLeadIn(order))),
  };
});
