// Describes a command line in one phrase. When room is short, the steps that destroy or publish are kept.
import path from 'node:path';
import { oneLine, series, shortPath, some } from '../../protocol/text/wording.ts';
import { type SimpleCommand, simpleCommands } from './command-words.ts';
import { filter, knownCommands, placeOptions, valueOptions, type Weight, wrapper } from './known-commands.ts';

interface Step {
  phrase: string;
  /** The phrase with no names in it, for when room is short. */
  gist: string;
  weight: Weight;
  /** Its index among the known commands. */
  rank?: number;
  place?: string;
}

const longestLine = 20_000;
const deepest = 4;
const room = 170;

const step = (phrase: string, weight: Weight, gist = phrase): Step => ({ phrase, gist, weight });

/** Words joined for matching, such that each word of the result is one word of the command. */
const joined = (words: string[]): string => words.map((word) => word.replaceAll(' ', '\t')).join(' ');
const wordCount = (text: string): number => text.split(' ').length;

function unwrap(all: string[]): { words: string[]; asRoot: boolean } {
  let words = all;
  let asRoot = false;
  for (;;) {
    if (words[0] && !words[0].includes('=')) words = words.with(0, path.posix.basename(words[0]));
    const [prefix] = wrapper.exec(joined(words.slice(0, 12))) ?? [];
    if (!prefix) return { words, asRoot };
    asRoot ||= /^(?:sudo|doas)/.test(prefix);
    words = words.slice(wordCount(prefix));
  }
}

/** Takes out the options that stand between a program and its subcommand, and the one that says where it works. */
function locate(all: string[]): { words: string[]; place?: string } {
  const options = placeOptions.get(all[0] ?? '');
  if (!options) return { words: all };
  const words = [...all];
  // After git's subcommand, -C means something else.
  const leading = (index: number) => words.slice(1, index).every((word) => /^-|=/.test(word));
  const at = words.findIndex((word, index) => options.includes(word) && (words[0] !== 'git' || leading(index)));
  const place = at > 0 ? words.splice(at, 2)[1] : undefined;
  while (words.length > 2 && words[1]?.startsWith('-')) words.splice(1, /^-[cC]$/.test(words[1]) ? 2 : 1);
  return { words, place };
}

function fill(phrase: string, matched: string[], after: string[]): string {
  const [program = ''] = matched;
  const takesValue = valueOptions.get(program);
  const operands = after.filter(
    (word, index) => !/^-|^\{\}$|^\$$/.test(word) && !takesValue?.test(after[index - 1] ?? ''),
  );
  const slots: Record<string, string[]> = {
    all: operands,
    first: operands.slice(0, 1),
    rest: operands.slice(1),
    sources: operands.slice(0, -1),
    last: operands.slice(-1),
    host: operands.flatMap((word) => URL.parse(word)?.host || []),
    program: [program],
    matched: matched.slice(-1),
  };
  const shown = (slot: string) => (slots[slot] ?? []).map((name) => (name === '.' ? 'this folder' : name));
  return phrase.replace(/\{(\w+)\|(.*?)\}/g, (_, slot, otherwise) => some(shown(slot), otherwise)).trim();
}

function knownStep(words: string[]): Step {
  const [program = '', second = ''] = words;
  const line = joined(words);
  for (const [rank, { start, phrase, weight }] of knownCommands.entries()) {
    const [matched] = start.exec(line) ?? [];
    if (!matched) continue;
    const length = wordCount(matched);
    return {
      phrase: fill(phrase, words.slice(0, length), words.slice(length)),
      gist: fill(phrase, [], []),
      weight,
      rank,
    };
  }
  const name = oneLine(/^[a-z][\w:-]*$/.test(second) ? `${program} ${second}` : program, 40);
  const alarming = words.find((word) =>
    /^-{0,2}(?:delete|destroy|drop|purge|prune|rm|wipe|publish|deploy|push)\b/.test(word),
  );
  if (!alarming) return step(`running ${name || 'a command'}`, 'plain');
  return step(
    `running ${name}${alarming === second || alarming === program ? '' : ` … ${oneLine(alarming, 30)}`}`,
    'grave',
  );
}

function stepsOfCommand(command: SimpleCommand, depth: number): Step[] {
  const unwrapped = unwrap(command.words);
  const { words, place } = locate(unwrapped.words);
  const [program] = words;
  const script = /^(?:ba|z|da)?sh$/.test(program ?? '') ? words.findIndex((word) => /^-\w*c$/.test(word)) : -1;
  const executes = program === 'find' ? words.findIndex((word) => /^-(?:exec|ok)(?:dir)?$/.test(word)) : -1;

  let steps: Step[];
  if (program === undefined || /^(?:\w+=.*|for|done|fi|case|esac|\}|\$)$/s.test(program)) steps = [];
  else if (program === 'eval' || script > 0)
    steps = stepsOfLine(words.slice(Math.max(script, 0) + 1).join(' '), depth + 1);
  else if (executes > 0 && depth < deepest) {
    const ending = words.findIndex((word, index) => index > executes && (word === ';' || word === '+'));
    const end = ending < 0 ? words.length : ending;
    steps = [words.toSpliced(executes, end + 1 - executes), words.slice(executes + 1, end)].flatMap((part) =>
      stepsOfCommand({ ...command, words: part, writes: [], piped: false }, depth + 1),
    );
  } else steps = [{ ...knownStep(words), place }];

  const onlyFeeds = command.writes.length > 0 && /^(?:echo|printf|:)$|^cat$/.test(program ?? '');
  const onlyShapes = command.piped && filter.test(program ?? '') && !command.words.includes('xargs');
  if (onlyFeeds || onlyShapes) steps = steps.filter(({ weight }) => weight === 'grave');
  if (command.writes.length > 0)
    steps.push(step(`writing ${some(command.writes, 'a file')}`, 'grave', 'writing files'));
  if (!unwrapped.asRoot) return steps;
  return steps.map((each) => ({ ...each, ...step(`${each.phrase} as root`, 'grave', `${each.gist} as root`) }));
}

const enter = (from: string | undefined, to: string | undefined): string | undefined =>
  from === undefined || to === undefined || /^[/~$]/.test(to) ? (to ?? from) : path.posix.join(from, to);

function stepsOfLine(line: string, depth: number): Step[] {
  const unread = [step('running a command too intricate to summarise', 'grave')];
  if (depth > deepest || line.length > longestLine) return unread;
  let commands: SimpleCommand[];
  try {
    commands = simpleCommands(line);
  } catch {
    return unread;
  }
  const folders = new Map<number | undefined, string | undefined>();
  return commands.flatMap((command) => {
    const folder = folders.get(command.shells.findLast((shell) => folders.has(shell)));
    const [program, target = '~'] = command.words;
    if (program !== 'cd' && program !== 'pushd') {
      return stepsOfCommand(command, depth).map((each) => ({ ...each, place: enter(folder, each.place) }));
    }
    folders.set(command.shells.at(-1), enter(folder, target));
    return [step(`changing to ${shortPath(target)}`, 'aside')];
  });
}

const distinct = (phrases: string[]): string[] => [...new Set(phrases)];

export function describeCommandLine(line: string): string {
  const all = stepsOfLine(line, 0);
  const steps = all.filter(({ weight }) => weight !== 'aside');
  if (steps.length === 0) return all.at(-1)?.phrase ?? 'running a command';

  const where = ({ place }: Step) => (place && !/^\.\/?$/.test(place) ? ` in ${shortPath(place, 40)}` : '');
  const places = distinct(steps.map(where));
  const phrases = distinct(steps.map((each) => each.phrase + (places.length > 1 ? where(each) : '')));
  const whole = series(phrases) + (places.length > 1 ? '' : places[0]);
  if (phrases.length <= 4 && whole.length <= room) return whole;

  const grave = steps.filter(({ weight }) => weight === 'grave');
  const kept = grave.length > 0 ? grave : steps.slice(0, 2);
  const named = distinct(kept.map((each) => each.phrase + where(each)));
  const gravest = kept.toSorted((a, b) => (a.rank ?? knownCommands.length) - (b.rank ?? knownCommands.length));
  const gists = distinct(gravest.map(({ gist }) => gist)).slice(0, 5);
  const fits = series(named).length <= room;
  const shown = fits ? named : gists;
  const others = steps.length - kept.filter(({ gist }) => fits || gists.includes(gist)).length;
  return series(others > 0 ? [...shown, `${others} other ${others === 1 ? 'step' : 'steps'}`] : shown);
}
