// The checks that a command line ran, read from its text, its output and its exit codes alone.
import type { CheckReading, Failure } from '../../protocol/audit.ts';
import type { ToolResult } from '../../protocol/events/events.ts';
import { bashParser } from '../../safety/shell/parse.ts';
import { type Command, commandLineOf } from './command-line.ts';
import { neverRan, type Outcomes, outcomesOf } from './exit-codes.ts';
import { outputOf } from './output.ts';
import { mayNameCheck } from './recognise.ts';
import { type NamedReport, reportsOf } from './reports.ts';
import { sum } from './runners/reading.ts';
import { missingCommands, tracesOf } from './traces.ts';

export interface CommandRun extends Pick<ToolResult, 'exitCode' | 'pipelines'> {
  command: string;
  output: string;
}

const mostFailures = 100;
/** Relating commands to each other takes more than linear time, so of a longer line nothing is read. */
const mostCommands = 300;
/** Every summary of tests has one of these. Looking for them costs far less than parsing the command. */
const mayHoldSummary =
  /\d (?:passed|failed|passing|examples?,|total|errors? in|tests? (?:in|completed))|(?:pass|fail|Tests run:|[Tt]otal(?: tests)?:) \d|tests passed|FAIL|ok {2}/;

/** Runners name a failure several times, and not always with its place. */
function distinct(failures: Failure[]): Failure[] {
  const placed = new Set(failures.filter(({ file }) => file).map(({ name }) => name));
  const kept = failures.filter(({ name, file }) => file || !placed.has(name));
  return [...new Map(kept.map((one) => [`${one.name}\n${one.file}\n${one.line}`, one])).values()].slice(
    0,
    mostFailures,
  );
}

function statusOf(reports: NamedReport[], outcomes: Outcomes, ofTests: boolean): CheckReading['status'] {
  const says = (status: NamedReport['status']) => reports.some((report) => report.status === status);
  const only = outcomes.length === 1 ? outcomes[0] : undefined;
  if (says('failed')) return 'failed';
  if (ofTests && says('empty') && !says('passed')) return 'unknown';
  if (only === 'failed') return 'failed';
  return says('passed') || only === 'ok' ? 'passed' : 'unknown';
}

function readingOf(
  command: Command,
  all: NamedReport[],
  outcomes: Outcomes,
  exitCode?: number,
): CheckReading | undefined {
  const { candidate, stage, directory, baseline } = command;
  const kind = all.some((report) => report.kind === 'tests') ? 'tests' : candidate?.kind;
  if (!kind || (all.length === 0 && neverRan(outcomes))) return undefined;
  // A compiler's errors are no failed tests, and its success is no pass of theirs.
  const counted = all.filter((report) => (report.kind === 'tests') === (kind === 'tests'));
  const reports = all.filter((report) => counted.includes(report) || report.status === 'failed');
  const status = statusOf(reports, outcomes, kind === 'tests');
  const total = (name: 'passed' | 'failed' | 'skipped') => sum(counted.map((report) => report[name]));
  const optional = {
    runner: (counted[0] ?? reports[0])?.runner ?? candidate?.runner?.name,
    directory,
    passed: total('passed'),
    failed: total('failed'),
    skipped: total('skipped'),
    partial: candidate?.partial,
    hidden: status === 'failed' && exitCode === 0,
    baseline,
  };
  return {
    kind,
    command: stage.text,
    status,
    failures: distinct(reports.flatMap(({ failures }) => failures)),
    ...Object.fromEntries(Object.entries(optional).filter(([, value]) => value)),
  };
}

/** The checks that the command line ran, in order. It is empty for any other command. A count of zero is left out. */
export async function readChecks(run: CommandRun): Promise<CheckReading[]> {
  const summarised = mayHoldSummary.test(run.output);
  if (!summarised && !mayNameCheck.test(run.command)) return [];
  const line = commandLineOf(await bashParser(), run.command);
  const { commands } = line;
  if (commands.length > mostCommands || !commands.some(({ candidate }) => candidate?.kind ?? (candidate && summarised)))
    return [];
  const output = outputOf(run.output);
  const reports = reportsOf(commands, output);
  const shown = tracesOf(line, output);
  const missing = missingCommands(commands, output).filter((command) => !reports.has(command));
  for (const { stage } of missing) shown.set(stage, ['failed', 'skipped']);
  for (const [{ stage, candidate }, own] of reports) {
    // A home-made script may exit with 0 whatever its tests came to.
    const failed = candidate?.kind && own.some(({ status }) => status === 'failed');
    const traced = shown.get(stage)?.filter((one) => one !== 'skipped') ?? [];
    shown.set(stage, failed ? ['failed'] : traced.length > 0 ? traced : ['ok', 'failed']);
  }
  const outcomes = outcomesOf(line, { ...run, shown });
  return commands
    .filter((command) => command.candidate && !missing.includes(command))
    .flatMap(
      (command) =>
        readingOf(command, reports.get(command) ?? [], outcomes.get(command.stage) ?? [], run.exitCode) ?? [],
    );
}
