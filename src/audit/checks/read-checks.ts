// The checks that a command line ran, read from its text, its output and its exit codes alone.
import type { CheckReading, Failure } from '../../protocol/audit.ts';
import type { ToolResult } from '../../protocol/events/events.ts';
import { bashParser } from '../../safety/shell/parse.ts';
import type { Stage } from '../../safety/shell/pipelines.ts';
import { type Command, commandLineOf } from './command-line.ts';
import { neverRan, type Outcomes, outcomesOf } from './exit-codes.ts';
import { outputOf } from './output.ts';
import { type NamedReport, reportsOf } from './reports.ts';
import { sum } from './runners/runner.ts';

export interface CommandRun extends Pick<ToolResult, 'exitCode' | 'pipelines'> {
  command: string;
  output: string;
}

const mostFailures = 100;

/** Runners name a failure several times, and not always with its place. */
function distinct(failures: Failure[]): Failure[] {
  const placed = new Set(failures.filter(({ file }) => file).map(({ name }) => name));
  const kept = failures.filter(({ name, file }) => file || !placed.has(name));
  return [...new Map(kept.map((one) => [`${one.name}\n${one.file}\n${one.line}`, one])).values()].slice(
    0,
    mostFailures,
  );
}

function statusOf(reports: NamedReport[], outcomes: Outcomes): CheckReading['status'] {
  const says = (status: NamedReport['status']) => reports.some((report) => report.status === status);
  const only = outcomes.length === 1 ? outcomes[0] : undefined;
  if (says('failed')) return 'failed';
  if (says('empty') && !reports.some(({ status, kind }) => status === 'passed' && kind === 'tests')) return 'unknown';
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
  const kind = all.some((report) => report.kind === 'tests') ? 'tests' : (candidate?.kind ?? all[0]?.kind);
  if (!kind || (all.length === 0 && neverRan(outcomes))) return undefined;
  // A compiler's errors are no failed tests, and its success is no pass of theirs.
  const counted = all.filter((report) => (report.kind === 'tests') === (kind === 'tests'));
  const reports = all.filter((report) => counted.includes(report) || report.status === 'failed');
  const status = statusOf(reports, outcomes);
  const total = (name: 'passed' | 'failed' | 'skipped') => sum(counted.map((report) => report[name])) || undefined;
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

/** The checks that the command line ran, in order. It is empty for any other command. */
export async function readChecks(run: CommandRun): Promise<CheckReading[]> {
  const line = commandLineOf(await bashParser(), run.command);
  const candidates = line.commands.filter(({ candidate }) => candidate);
  if (candidates.length === 0) return [];
  const reports = reportsOf(line.commands, outputOf(run.output), true);
  const shown = new Map<Stage, Outcomes>();
  for (const [{ stage, candidate }, own] of reports) {
    const failed = candidate?.kind && own.some(({ status }) => status === 'failed');
    shown.set(stage, failed ? ['failed'] : ['ok', 'failed']);
  }
  const outcomes = outcomesOf(line, { ...run, shown });
  return candidates.flatMap(
    (one) => readingOf(one, reports.get(one) ?? [], outcomes.get(one.stage) ?? [], run.exitCode) ?? [],
  );
}
