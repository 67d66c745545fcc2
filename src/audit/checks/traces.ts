// What the output shows of single commands, apart from a runner's summary.
import type { Pipeline, Stage } from '../../safety/shell/pipelines.ts';
import { texts } from '../../safety/shell/words.ts';
import type { Command, CommandLine } from './command-line.ts';
import type { Outcomes } from './exit-codes.ts';
import type { Output } from './output.ts';

const notFound = [
  /^(?:\S*sh|\(eval\)|env|timeout)(?:: line \d+|: ?\d+)?: (?:failed to run command )?['‘]?([^\s'’]+)['’]?: (?:command not found|not found|No such file or directory|Permission denied)$/,
  /^\S+ command not found: (\S+)$/,
  /^\S*python[\d.]*: (?:No module named |can't open file ')([^\s']+)/,
  /^(?:npm (?:error|ERR!)|.*ERR_PNPM_NO_SCRIPT.?) +Missing script: "?([^\s"]+)/,
  /^g?make: \*\*\* No rule to make target [`']([^']+)'\. +Stop/,
  /^Error: no (test) specified$/,
];
const noFolder = /^\S*sh: (?:line \d+: )?cd: .*: No such file or directory$|^\S*cd:\d+: no such file/m;
const scriptFailed =
  /^g?make: \*\*\* \[.*\] Error \d+$|^error: Recipe `.*` failed|ELIFECYCLE|^npm error Lifecycle script|^error Command failed with exit code|^\[\S+\] ERROR task failed$/m;

/** The commands whose program, module, script or target does not exist. They have checked nothing. */
export function missingCommands(commands: Command[], { lines }: Output): Command[] {
  const suspects = lines.filter((line) => /not found|No (such|module|rule)|Missing script|no test|denied/.test(line));
  const missing = suspects.slice(0, 20).flatMap((line) => notFound.flatMap((pattern) => pattern.exec(line)?.[1] ?? []));
  const isMissing = (word: string) =>
    missing.some((name) => name === word || (word.includes('.') && name.endsWith(`/${word}`)));
  return commands.filter(({ stage }) => texts(stage.words).some(isMissing));
}

/** The code that a command such as `echo "exit: $?"` has printed, with the stage of the pipeline before it that it is about. */
function echoedCode({ program, args }: Command, before: Pipeline, { lines }: Output) {
  const [start, variable, index, end] = texts(args)
    .join(' ')
    .split(/(\$\?|\$\{PIPESTATUS\[(\d)\]\})/);
  if (program !== 'echo' || !variable || end === undefined || start === undefined) return undefined;
  const codes = lines
    .filter((line) => line.startsWith(start) && line.endsWith(end))
    .map((line) => line.slice(start.length, line.length - end.length))
    .filter((code) => /^\d{1,3}$/.test(code));
  const stage = before.stages.at(index === undefined ? -1 : Number(index));
  return codes.length === 1 && stage ? { stage, code: Number(codes[0]), whole: index === undefined } : undefined;
}

/** An echoed code is that of the last pipeline that ran, which is only sure to be the one before it if it is 0. */
function echoedOutcomes({ list, commands }: CommandLine, output: Output): [Stage, Outcomes][] {
  return commands.flatMap((command): [Stage, Outcomes][] => {
    const at = command.program === 'echo' ? list.indexOf(command.pipeline) : -1;
    const [before, operator] = [list[at - 1], list[at - 2]?.next];
    const echoed = before?.next === ';' && !before.negated && operator !== '||' && echoedCode(command, before, output);
    if (!echoed || (echoed.whole && command.pipefail) || echoed.code === 141) return [];
    const entered =
      commands.some(({ pipeline, program }) => pipeline === list[at - 2] && program === 'cd') &&
      list[at - 3]?.next !== '&&';
    return [
      [echoed.stage, echoed.code === 0 ? ['ok'] : operator === '&&' && !entered ? ['failed', 'skipped'] : ['failed']],
    ];
  });
}

/** npm names each script as it starts it. So once one is named, a script that is not did not run. */
function announcedScripts(commands: Command[], { text, cut }: Output): [Stage, Outcomes][] {
  const announced = new Set([...text.matchAll(/^> (?:\S+@\S+ )?(?:pre)?([\w:-]+)\n> /gm)].map(([, name]) => name));
  if (announced.size === 0 || cut) return [];
  return commands.flatMap(({ program, args, stage, filters, outputFile }): [Stage, Outcomes][] => {
    const name = /^(?:run (?!pre)|(?=test$))([\w:-]+)$/.exec(texts(args).join(' '))?.[1];
    if (program !== 'npm' || !name || filters.length > 0 || outputFile) return [];
    return [[stage, announced.has(name) ? ['ok', 'failed'] : ['skipped']]];
  });
}

export function tracesOf(line: CommandLine, output: Output): Map<Stage, Outcomes> {
  const traces = new Map([...announcedScripts(line.commands, output), ...echoedOutcomes(line, output)]);
  const blame = (suspects: Command[]) => {
    for (const { stage } of suspects)
      traces.set(stage, suspects.length === 1 ? ['failed'] : (traces.get(stage) ?? ['ok', 'failed', 'skipped']));
  };
  if (noFolder.test(output.text)) blame(line.commands.filter(({ program }) => program === 'cd'));
  if (scriptFailed.test(output.text))
    blame(line.commands.filter(({ program }) => /^(g?make|just|p?npm|yarn|mise)$/.test(program)));
  return traces;
}
