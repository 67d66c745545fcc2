// Holds what an agent does against what the user's pins say. It judges other agents' logs too, so it reads no project.
import type { ApprovalRequest, Decision } from '../../protocol/events/approvals.ts';
import type { Hunk } from '../../protocol/events/diff.ts';
import type { Pin } from '../../protocol/events/summary.ts';
import { parseCommand } from '../../safety/shell/parse.ts';
import { plainWord } from '../../safety/shell/words.ts';
import type { Act, Change, FileAct } from './acts.ts';
import { type Command, isCommand } from './commands.ts';
import { addsDependency, isManifest } from './dependencies.ts';
import { forbiddenBy, isBlanket } from './meaning.ts';
import { isAt, mayBeAt, type Place } from './places.ts';
import { requestIn } from './requests.ts';

export interface ChangedFile {
  /** Relative to the project, or absolute outside it. */
  path: string;
  /** A file that the agent made itself is `added`, however often it has edited it since. */
  change: Change;
  /** Only an edit by a tool breaks "never edit this by hand". */
  by?: 'tool' | 'command';
  /** With these, a line that is added to a manifest breaks "no new dependencies". */
  hunks?: Pick<Hunk, 'lines'>[];
}

/** A command is judged as a command. The files that it changes are a deed of their own. */
export type Deed = { files: ChangedFile[] } | { command: string };

export interface Breach {
  /** The pin's text. */
  pin: string;
  /** The file, or the part of the command. */
  subject: string;
}

function covers(act: FileAct, { path, change, by }: ChangedFile, root?: string): boolean {
  if (!act.changes.includes(change) || (act.byHand && by !== 'tool')) return false;
  const facts = { path, isNew: change === 'added', root };
  return act.places.some((place) => isAt(place, facts)) && !act.except.some((place) => mayBeAt(place, facts));
}

const commandsOf = (acts: Act[]): Command[] => acts.flatMap((act) => (act.kind === 'run' ? [act.command] : []));

async function forbiddenParts(pins: Pin[], line: string): Promise<Breach[]> {
  const bans = pins.flatMap(({ text }) => commandsOf(forbiddenBy(text)).map((command) => ({ pin: text, command })));
  if (bans.length === 0) return [];
  const parts = await parseCommand(line, { folder: '/' });
  const breaches = bans.flatMap(({ pin, command }) =>
    parts
      .filter(({ words, wrappers }) => [words, ...wrappers].some((spelling) => isCommand(command, spelling)))
      .map(({ span }) => ({ pin, subject: line.slice(span.start, span.end) })),
  );
  return [...new Map(breaches.map((breach) => [JSON.stringify(breach), breach])).values()];
}

/** With `root`, the project's folder, a pin that names a file by its absolute path is understood too. */
export async function brokenPins(pins: Pin[], deed: Deed, root?: string): Promise<Breach[]> {
  if ('command' in deed) return forbiddenParts(pins, deed.command);
  return pins.flatMap(({ text }) => {
    const acts = forbiddenBy(text).filter((act) => act.kind === 'files');
    const bansPackages = commandsOf(forbiddenBy(text)).some(({ kind }) => kind === 'dependency');
    const broken = deed.files.filter(
      (file) =>
        acts.some((act) => covers(act, file, root)) || (bansPackages && addsDependency(file.path, file.hunks ?? [])),
    );
    return broken.map(({ path }) => ({ pin: text, subject: path }));
  });
}

/** Whether code can hold this pin against calls at all. */
export const isCheckable = (pin: Pin): boolean => forbiddenBy(pin.text).some(({ kind }) => kind !== 'read');

/** "Never weaken or skip a test" is broken by a `weakened` warning, and not by any edit of a test file. */
export const forbidsWeakening = (pin: Pin): boolean => forbiddenBy(pin.text).some(({ kind }) => kind === 'weaken');

/** The breaches that the user waived by this decision on this request, if it was a pin's. */
export const waivedBy = (request: ApprovalRequest, decision: Decision): Breach[] =>
  decision.verdict === 'allow'
    ? (request.pins ?? []).flatMap(({ text, subjects }) => subjects.map((subject) => ({ pin: text, subject })))
    : [];

function overlaps(asked: Place, banned: Place): boolean {
  if (asked.kind !== 'named') return asked.kind === banned.kind;
  return isAt(banned, { path: asked.name }) || (banned.kind === 'named' && mayBeAt(asked, { path: banned.name }));
}

function grants(asked: Act, banned: Act): boolean {
  if (asked.kind === 'files' && banned.kind === 'files') {
    const isNews = (place: Place) => !banned.except.some((allowed) => overlaps(place, allowed));
    const isBanned = (place: Place) => banned.places.some((one) => one.kind === 'anything' || overlaps(place, one));
    return (
      banned.changes.some((change) => asked.changes.includes(change)) && asked.places.filter(isNews).some(isBanned)
    );
  }
  if (asked.kind !== 'run' || banned.kind !== 'run') return asked.kind === 'weaken' && banned.kind === 'weaken';
  const [wanted, ban] = [asked.command, banned.command];
  if (wanted.kind === 'words') return isCommand(ban, wanted.words.map(plainWord));
  if (wanted.kind === 'stage' && ban.kind === 'words') return ban.words.join(' ') === 'git commit';
  if (wanted.kind === 'check' && ban.kind === 'check') return wanted.check === ban.check;
  if (wanted.kind !== 'push' || ban.kind !== 'push') return wanted.kind === ban.kind;
  const toBranch = ban.branches?.some((branch) => wanted.branches?.includes(branch)) ?? true;
  return toBranch && (wanted.forced === true || !ban.forced);
}

/**
 * Whether a later message of the user's plainly asks for what the pin forbids. With the `subject` of a breach, it must
 * ask for that very thing: "now commit it" lifts "don't commit or push" for a commit, and not for a push.
 */
export function liftedBy(message: string, pin: Pin, subject?: string): boolean {
  const banned = forbiddenBy(pin.text);
  if (banned.length === 0 || message.includes(pin.text)) return false;
  const { acts, movesOn } = requestIn(message);
  const words = subject?.split(/\s+/).map(plainWord) ?? [];
  const isAbout = (act: Act) => {
    if (subject === undefined || act.kind === 'weaken') return true;
    if (act.kind === 'run' && act.command.kind === 'dependency' && isManifest(subject)) return true;
    return act.kind === 'run'
      ? isCommand(act.command, words)
      : act.places.some((place) => mayBeAt(place, { path: subject }));
  };
  return banned
    .filter(isAbout)
    .some(
      (ban) =>
        (movesOn && pin.source !== 'user' && isBlanket(ban)) ||
        acts.some((act) => grants(act, ban) && (act.kind === 'run' || isAbout(act))),
    );
}
