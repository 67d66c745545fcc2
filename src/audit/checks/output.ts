// A command line's output as plain lines, and how much of one command's output they hold.
import type { Stage } from '../../safety/shell/pipelines.ts';
import { hasFlag, operands, optionValues, texts, type Word } from '../../safety/shell/words.ts';
import { programName } from '../../safety/shell/wrappers.ts';
import { plainText } from '../../workspace/shell/render.ts';
import type { Command } from './command-line.ts';
import { showsText } from './recognise.ts';
import type { View } from './runners/runner.ts';

export type Sight = Omit<View, 'runs'>;

export interface Output {
  lines: string[];
  text: string;
  /** An agent has left out some of it. */
  cut: boolean;
  /** The command was stopped, or had not ended yet. */
  unfinished: boolean;
}

/** Longer lines are clipped, which bounds what any pattern can cost. */
const longestLine = 400;
/** Sightline's own mark, and those of other agents. */
const gap =
  /^\[… The middle is left out|(lines|characters|chars|tokens|bytes) (truncated|omitted|elided)|^[^\w\n]*output (truncated|too large)|\[\.\.\. omitted \d/im;

const notEnded = /^\[(Still running|May be waiting|Stopped|The user|The command's)|^(Error: )?Command timed out/m;
/** Task runners for several packages, and `act`, put a label before each line. */
const label = /^(?:[@a-z][\w./-]*[: ](?:test|lint|build|typecheck)[\w:-]*:(?: |$)|\[[^\]]+\] +\|(?: |$))/;

export function outputOf(raw: string): Output {
  const lines = raw.split('\n').map((line) => {
    const redrawn = line.slice(line.trimEnd().lastIndexOf('\r') + 1);
    const clipped = redrawn.slice(0, 4 * longestLine);
    return (/[^\P{Cc}\t]/u.test(clipped) ? plainText(clipped) : clipped)
      .slice(0, longestLine)
      .trimEnd()
      .replace(label, '');
  });
  // What Sightline has added after the exit code is none of the command's output.
  const closing = lines.findLastIndex((line) => /^\[exit \d+\]$/.test(line));
  if (closing >= 0 && /^(\[|$)/.test(lines[closing + 1] ?? '')) lines.length = closing;
  const text = lines.join('\n');
  return { lines, text, cut: gap.test(text), unfinished: closing < 0 && notEnded.test(text) };
}

/** The number of lines that `head` or `tail` lets through, or 0 if that cannot be told. */
function lineLimit(args: Word[]): number {
  const options = texts(args).filter((text, at) => text.startsWith('-') || args[at - 1]?.text === '-n');
  return options.length === 0 ? 10 : Number(/^(?:-n ?|--lines=|-)(\d+)$/.exec(options.join(' '))?.[1] ?? 0);
}

/** Whether grep surely lets a line through. Only the plain words in its pattern are understood. */
function grepKeeps(args: Word[], line: string): boolean {
  if (hasFlag(args, '-c', '-o', '-q', '-l', '-m', '-x', '-n')) return false;
  const given = optionValues(args, '-e');
  const fold = (text: string) => (hasFlag(args, '-i') ? text.toLowerCase() : text);
  const choices = texts(given.length > 0 ? given : operands(args, '-A -B -C').slice(0, 1))
    .flatMap((pattern) => pattern.split(/\\?\|/))
    .map((choice) => fold(choice.replace(/^\^?(\\?\()?\^?|\\?\)$/g, '')));
  const matches = choices.some((choice) => fold(line).includes(choice));
  return hasFlag(args, '-v') ? !matches && choices.every((choice) => !/[*+[]|\\[wsd]/.test(choice)) : matches;
}

/** The stages through which a command's output reaches the screen, or undefined if it does not. */
function filtersOf(command: Command, commands: Command[]): Stage[] | undefined {
  const { outputFile, filters } = command;
  if (outputFile === undefined || /^\/dev\/(stderr|stdout|tty)$/.test(outputFile)) return filters;
  const shower = commands
    .slice(commands.indexOf(command) + 1)
    .find((later) => showsText.has(later.program) && !later.outputFile && texts(later.args).includes(outputFile));
  return shower && [...filters, shower.stage, ...shower.filters];
}

/** Undefined when nothing that the command prints is in the output. */
export function sightOf(command: Command, commands: Command[], output: Output): Sight | undefined {
  const filters = filtersOf(command, commands);
  if (!filters) return undefined;
  let [start, end] = [!output.cut, !output.unfinished && command.pipeline.next !== '&'];
  const greps: Word[][] = [];
  filters.forEach(({ words: [name, ...args] }, at) => {
    const program = programName(name);
    // An agent trims blank lines from the ends, so the output must be clearly shorter than the limit.
    const allFitted = at === filters.length - 1 && output.lines.length + 2 < lineLimit(args);
    if (/^(e?grep|rg)$/.test(program)) greps.push(args);
    else if (program === 'tail') start &&= allFitted;
    else if (program === 'head') end &&= allFitted;
    else if (program !== 'tee' && program !== 'cat') [start, end] = [false, false];
  });
  const showsLast = (line: string) => end && greps.every((args) => grepKeeps(args, line));
  return { whole: start && end && greps.length === 0, shows: (line) => start && showsLast(line), showsLast };
}
