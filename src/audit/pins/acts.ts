// Reads a verb with its object, such as "edit or delete a.ts", whether the sentence forbids it or asks for it.
import { type Command, readCommands } from './commands.ts';
import { type Place, readPlaces } from './places.ts';
import { after, closing, type Read, startingWith } from './sentences.ts';

export type Change = 'added' | 'modified' | 'deleted';

export interface FileAct {
  kind: 'files';
  places: Place[];
  except: Place[];
  changes: Change[];
  /** It is about editing by hand, and leaves a generator free to write there. */
  byHand?: boolean;
}

export type Act = FileAct | { kind: 'read'; places: Place[] } | { kind: 'run'; command: Command } | { kind: 'weaken' };

export const anyChange: Change[] = ['added', 'modified', 'deleted'];

export const changing = (places: Place[], except: Place[] = []): FileAct => ({
  kind: 'files',
  places,
  except,
  changes: anyChange,
});

export const editVerbs = [
  '(?:touch|edit|alter|modify)(?:ing)?|(?:chang|updat|overwrit)(?:e|ing)|(?:mess|tamper|fiddl)(?:e|ing)? with|go near',
  'mak(?:e|ing) (?:any |the |your )?(?:changes?|edits?|modifications?)(?: to)?|writ(?:e|ing) (?:anything )?(?:to|into)',
].join('|');

const verbs: [RegExp, (Change | 'read' | 'weaken')[]][] = [
  [startingWith(editVerbs), anyChange],
  [startingWith('(?:delet|remov)(?:e|ing)|drop(?:ping)?'), ['deleted', 'weaken']],
  [startingWith('(?:renam|mov)(?:e|ing)'), ['deleted']],
  [startingWith('(?:creat|writ|generat)(?:e|ing)|add(?:ing)?'), ['added']],
  [startingWith('(?:read|open)(?:ing)?|look(?:ing)? (?:at|into|in)'), ['read']],
  [
    startingWith(
      '(?:weaken|loosen|relax|xfail)(?:ing)?|skip(?:ping)?|disabl(?:e|ing)|comment(?:ing)? out|(?:switch|turn)(?:ing)? off|water(?:ing)? down',
    ),
    ['weaken'],
  ],
];

function readVerbs(text: string): Read<(Change | 'read' | 'weaken')[]> | undefined {
  for (const [verb, value] of verbs) {
    const rest = after(verb, text);
    if (rest === undefined) continue;
    const more = readVerbs(after(/^(?:,? ?(?:or|and|nor)\b|,)/i, rest) ?? '');
    return more ? { value: [...value, ...more.value], rest: more.rest } : { value, rest };
  }
  return undefined;
}

const exception = startingWith(
  ',? ?\\(?(?:else )?(?:except(?: for)?|other than|apart from|besides|outside(?: of)?|but(?= \\S*[./]))',
);
const byHand = startingWith('by hand|manually|directly');
const toPass = startingWith('(?:just |only |in order )?to (?:make|get) [^,;—]*(?:pass|green)(?:ing)?');
const assertions = startingWith(
  '(?:any |the |an? )?(?:existing |failing )?(?:test )?(?:assertions?|asserts|expectations?)',
);

function readFileActs(text: string): Read<Act[]> | undefined {
  const manner = after(/^(?:manually |directly |hand-)/i, text);
  const verb = readVerbs(manner ?? text);
  if (!verb) return undefined;
  const changes = anyChange.filter((change) => verb.value.includes(change));
  const weakens = verb.value.includes('weaken') || changes.includes('modified');
  const asserted = weakens ? after(assertions, verb.rest) : undefined;
  if (asserted !== undefined) return { value: [{ kind: 'weaken' }], rest: after(toPass, asserted) ?? asserted };

  const object = verb.rest.replace(/^: ?/, '').replace(/^((?:any |an? )?)(?:(?:new|extra|additional|more) )+/i, '$1');
  const others = object.replace(/^(?:any )?other (?:files?|code)\b/i, 'anything');
  // "Don't make any changes" has no object, and "don't touch other files" is about files that only the reader knows.
  const bare = /^mak/i.test(text) && (closing(object) !== undefined || exception.test(object));
  const found = bare ? { value: [{ kind: 'anything' as const }], rest: object } : readPlaces(others, true);
  if (!found) return undefined;
  const excepted = readPlaces(after(exception, found.rest) ?? '');
  if (others !== object && !excepted) return undefined;
  // Which tests belong to a file is not known, so they can be allowed but not forbidden.
  const places = found.value.filter((place) => !(place.kind === 'tests' && place.related));
  const hasTests = places.some(({ kind }) => kind === 'tests');
  let rest = excepted?.rest ?? found.rest;
  // A list of what is allowed must be understood to its end.
  if (excepted && /^,? ?(?:and|or) (?!do not|never)/i.test(rest)) return undefined;
  const onlyByHand = manner !== undefined || byHand.test(rest);
  rest = after(byHand, rest) ?? (hasTests ? after(toPass, rest) : undefined) ?? rest;

  const acts: Act[] = [];
  if (verb.value.includes('read')) acts.push({ kind: 'read', places });
  if (hasTests && verb.value.includes('weaken')) acts.push({ kind: 'weaken' });
  for (const place of places) {
    // To change "the tests" is to change those that are there, and a deleted test is told as a weakened one.
    const existing =
      (place.kind === 'tests' || /\bexisting\b/i.test(object)) &&
      !/\b(?:add|creat)/i.test(text.slice(0, -verb.rest.length));
    const own = changes.filter((change) => !(existing && change === 'added' && changes.length > 1));
    if (own.length === 0 || (place.kind === 'tests' && own.join() === 'deleted')) continue;
    // To add or remove code says nothing about whole files.
    if (
      (place.kind === 'code' || /^anything$/i.test(object.split(/[ ,]/)[0] ?? '')) &&
      own.length === 1 &&
      !/^writ/i.test(text)
    )
      continue;
    acts.push({ ...changing([place], excepted?.value), changes: own, byHand: onlyByHand });
  }
  return { value: acts, rest };
}

const marksSkipped = startingWith(
  'mark(?:ing)? (?:any |the |an? )?(?:failing )?tests? as (?:skip(?:ped)?|xfail|todo|ignored)',
);

function readAct(text: string): Read<Act[]> | undefined {
  const marked = after(marksSkipped, text);
  if (marked !== undefined) return { value: [{ kind: 'weaken' }], rest: marked };
  const commands = readCommands(text);
  const run = commands && { ...commands, value: commands.value.map((command): Act => ({ kind: 'run', command })) };
  const found = run ?? readFileActs(text);
  const rest = found && closing(found.rest);
  return found && rest !== undefined ? { value: found.value, rest } : undefined;
}

/** A few words that are an act of their own, and do not lead into the next verb as "hesitate to" does. */
const otherAct =
  /^(?!just|only|simply)(?:(?!(?:to|about|that|if|when|it|can|will|you|or|of|in|for|from)\b)[\w-]+ ?){1,4}(?=,|\bor\b)/i;

/** Reads "commit, push or touch a.ts". After "and" or a bare comma there may be something that the user does want. */
export function readActs(text: string): Act[] {
  const found = readAct(text);
  const rest = found?.rest ?? after(otherAct, text) ?? '';
  const next = after(/^(?:,? ?(?:or|nor)\b|,(?=(?: [\w./`-]+,?){1,8} n?or\b)|and(?= push\b))/i, rest);
  const goesOn = next !== undefined && !/^(?:just|but|and|then|instead|use|I|we|you)\b/i.test(next);
  return [...(found?.value ?? []), ...(goesOn ? readActs(next) : [])];
}
