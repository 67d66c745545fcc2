// Translates other agents' options that match one of ours, but in another unit or with the opposite sense.
import { fold } from './names.ts';

/** What was mended in a call, which the user is shown, and what could not be, which the model is told. */
export interface Findings {
  repairs: string[];
  faults: string[];
}

type Args = Record<string, unknown>;

interface Translation {
  to: string;
  /** They are written as `fold` gives them. */
  from: string[];
  /** Undefined when the value has no such reading. */
  value(written: unknown): number | boolean | string | undefined;
}

const amount = (value: unknown) => (/^\d+(\.\d+)?$/.test(String(value)) ? Number(value) : undefined);
const flag = (value: unknown) => (/^(true|false)$/i.test(String(value)) ? /^t/i.test(String(value)) : undefined);

function seconds(written: unknown, unit?: string): number | undefined {
  const [, digits, given = unit] = /^(\d+(?:\.\d+)?) ?(ms|s|m)?$/.exec(String(written)) ?? [];
  if (digits === undefined) return undefined;
  const time = Number(digits);
  // Agents differ on a bare `timeout`. Nobody waits for over an hour, or for a round 2,000 seconds, or for 600 ms.
  const isMs = given ? given === 'ms' : time > 3600 || (time >= 1000 && time % 500 === 0);
  return isMs ? time / 1000 : time * (given === 'm' ? 60 : 1);
}

/** The nearest folder that holds all of a list of folders or globs. An empty list is the whole project. */
function commonFolder(written: unknown): string | undefined {
  const folders = [written].flat();
  if (!folders.every((folder) => typeof folder === 'string')) return undefined;
  const [first = [], ...others] = folders.map((folder) => folder.replace(/^\.\//, '').split('/'));
  const parting = first.findIndex((name, at) => /[*?{]/.test(name) || others.some((other) => other[at] !== name));
  return (parting < 0 ? first : first.slice(0, parting)).join('/') || '.';
}

const backgroundSeconds = 2;

/** When several options set one argument, the first in this list counts. */
const translations: Translation[] = [
  {
    to: 'wait_seconds',
    from: ['runinbackground', 'isbackground', 'background'],
    value: (value) => (flag(value) ? backgroundSeconds : undefined),
  },
  {
    to: 'wait_seconds',
    from: ['yieldtimems', 'blockuntilms', 'timeoutms', 'waitms'],
    value: (time) => seconds(time, 'ms'),
  },
  {
    to: 'wait_seconds',
    from: ['timeoutseconds', 'timeoutsecs', 'timeoutsec', 'timeouts'],
    value: (time) => seconds(time, 's'),
  },
  { to: 'wait_seconds', from: ['timeout', 'wait'], value: seconds },
  {
    to: 'context',
    from: ['c', 'a', 'b', 'contextlines', 'after', 'before', 'aftercontext', 'beforecontext'],
    value: amount,
  },
  {
    to: 'ignore_case',
    from: ['casesensitive'],
    value: (value) => (flag(value) === undefined ? undefined : !flag(value)),
  },
  { to: 'path', from: ['targetdirectories'], value: commonFolder },
];

/** `known` are the tool's own arguments. */
export function translateOptions(written: Args, known: string[], { repairs }: Findings): Args {
  const args = new Map(Object.entries(written));
  for (const { to, from, value } of translations.filter(({ to }) => known.includes(to))) {
    for (const key of [...args.keys()].filter((key) => !known.includes(key) && from.includes(fold(key)))) {
      const meant = value(args.get(key));
      if (meant === undefined) continue;
      const given = args.get(to);
      // Lines before and lines after are both covered by the larger number.
      args.set(to, to === 'context' ? Math.max(Number(meant), amount(given) ?? 0) : (given ?? meant));
      args.delete(key);
      repairs.push(`read ${key} as ${to}`);
    }
  }
  return Object.fromEntries(args);
}
