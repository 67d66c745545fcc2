// Makes a command report the exit code of each stage of its pipelines, where that cannot change what it does.
import { commandShell } from '../../platform/shell-programs.ts';
import { bashParser, parseCommand } from '../../safety/shell/parse.ts';
import { type Pipeline, pipelinesOf } from '../../safety/shell/pipelines.ts';
import { names } from '../../safety/shell/words.ts';
import { reportingCode } from '../../workspace/shell/pipeline-marks.ts';

/** Text to put into a command, at an offset in the model's own text. */
export interface Insertion {
  at: number;
  text: string;
}

export const withInsertions = (command: string, insertions: Insertion[]): string =>
  insertions
    .toSorted((a, b) => b.at - a.at)
    .reduce((all, { at, text }) => all.slice(0, at) + text + all.slice(at), command);

/** Each report lengthens the command, which has a limit. */
const mostReports = 24;
/** A command that looks at its own text, its processes or its last pipeline would notice the reports. */
const watchesItself =
  /PIPESTATUS|BASH_(COMMAND|EXECUTION_STRING)|\/proc\/|\b(ps|pgrep|pkill|pstree|jobs|alias|coproc)\b|\btrap\b.*(DEBUG|CHLD)|\bset +-(\w*v|o +verbose)/;
/** A lone command is reported on only if it may be a check, and the line's own exit code may be another's. */
const mayBeCheck = /test|spec\b|lint|check|build|\b(tsc|mypy|ruff|jest|mocha|make|mvnw?|gradlew?|cargo|vet|tox)\b/;
/** Bash counts a command's line up to the operator after it, so a continued line stays before the report. */
const continued = /^([ \t]*\\\n)+/;
/** What may follow a pipeline. Anything else means that the grammar has ended it too soon. */
const properEnd = /^([ \t]|\\\n)*($|[\n;)]|&&|\|\||(?<=[ \t])#)/;

/** The grammar takes these for programs after `!` or `time`, and where they are out of place. */
const reserved = names('! { } if then elif else fi for while until do done case esac in select function ]]');

/** Loops, functions and background jobs are left out: they may run any number of times, or at any time. */
function reportable(list: Pipeline[], moreFollows = false): Pipeline[] {
  let chainEnd: Pipeline | undefined;
  const found = list.toReversed().map((pipeline, fromEnd) => {
    const { stages, next } = pipeline;
    const [first] = stages;
    if (next === ';' || next === '&') chainEnd = pipeline;
    if (!first || chainEnd?.next === '&' || stages.some(({ heredoc }) => heredoc !== undefined)) return [];
    // In a subshell, braces around a negated pipeline change whether an ERR trap runs.
    if (pipeline.negated) return [];
    if (stages.length > 1) return [pipeline];
    const followed = moreFollows || fromEnd > 0;
    if (first.type !== 'command') return first.type === 'loop' ? [] : reportable(first.body, followed);
    return followed && mayBeCheck.test(first.text) && !/^(source|\.|eval|exec|cd|echo) /.test(first.text)
      ? [pipeline]
      : [];
  });
  return found.reverse().flat();
}

/** No line break is added, so errors name the same lines. */
export async function pipelineReports(command: string, directory: string): Promise<Insertion[]> {
  if (process.platform === 'win32' || !commandShell().endsWith('bash')) return [];
  const worthParsing = command.includes('|') || (/[;&\n]/.test(command) && mayBeCheck.test(command));
  if (!worthParsing || watchesItself.test(command)) return [];
  const pipelines = reportable(pipelinesOf(await bashParser(), command)).slice(-mostReports);
  if (pipelines.length === 0 || pipelines.some(({ end }) => !properEnd.test(command.slice(end)))) return [];
  const parts = await parseCommand(command, { folder: directory });
  if (parts.some(({ unparsed, words }) => unparsed || reserved.has(words[0]?.text ?? ''))) return [];
  return pipelines.flatMap(({ start, end, stages }) => [
    { at: start, text: '{ ' },
    {
      at: end + (continued.exec(command.slice(end))?.[0].length ?? 0),
      text: `; ${reportingCode(start, stages.length)}; }`,
    },
  ]);
}
