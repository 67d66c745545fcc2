// Gives each summary in the output to the command that printed it.
import type { CheckKind } from '../../protocol/audit.ts';
import { texts } from '../../safety/shell/words.ts';
import type { Command } from './command-line.ts';
import { type Output, type Sight, sightOf } from './output.ts';
import { showsText } from './recognise.ts';
import type { Report, Runner, View } from './runners/runner.ts';
import { runners } from './runners/runners.ts';

export type NamedReport = Report & { runner: string; kind: CheckKind };

const kindsOf = ({ invocations }: Runner) => invocations.map(({ kind }) => kind);

/** The commands that may have run this runner: those that name it or its kind, else other checks' scripts, else any script. */
function claimants(runner: Runner, visible: Command[], output: Output): Command[] {
  const kinds = kindsOf(runner);
  const unnamed = visible.filter(({ candidate }) => !candidate?.runner);
  const scripts = unnamed.length > 0 && runner.sign.test(output.text) ? unnamed : [];
  const named = scripts.filter(({ candidate }) => candidate?.kind);
  const fitting = named.filter(({ candidate }) => kinds.some((kind) => kind === candidate?.kind));
  const likely = visible.filter((command) => command.candidate?.runner === runner || fitting.includes(command));
  if (likely.length > 0) return likely;
  if (kinds.includes('tests')) return named.length > 0 ? named : scripts.filter(({ piped }) => !piped);
  const notTests = named.filter(({ candidate }) => candidate?.kind !== 'tests');
  return notTests.length > 0 ? notTests : named;
}

/** Whether a command shows a file that no command of this line has written, and which may be an old log. */
function showsOldText({ program, args, piped, outputFile, stage }: Command, commands: Command[]): boolean {
  if (!showsText.has(program) || piped || outputFile || stage.heredoc !== undefined) return false;
  if (program === 'sed' && texts(args).some((arg) => arg.startsWith('-i'))) return false;
  return !commands.some((other) => other.outputFile && texts(args).includes(other.outputFile));
}

/** The reports of each command. It is empty where it cannot be told whose they are. */
function share(reports: Report[], among: Command[], commands: Command[]): Report[][] {
  const [first] = among;
  if (first && among.length === 1) {
    const oldAt = commands.findIndex((command) => showsOldText(command, commands));
    if (oldAt >= 0 && !first.candidate?.kind) return [];
    if (oldAt > commands.indexOf(first) && reports.length > 1) return [];
    // A runner's own summary comes after any that its tests printed.
    return [oldAt >= 0 || (first.candidate?.runner && !first.repeated) ? reports.slice(-1) : reports];
  }
  if (reports.length === among.length) return reports.map((report) => [report]);
  const owners = reports.map(({ kind }) => among.filter(({ candidate }) => candidate?.kind === kind));
  if (owners.every(({ length }) => length === 1))
    return among.map((one) => reports.filter((_, at) => owners[at]?.[0] === one));
  // Under `&&`, those before the one that failed have passed, and they must all have said so.
  const stoppedEarly =
    reports.length < among.length &&
    reports.at(-1)?.status === 'failed' &&
    among
      .slice(0, -1)
      .every(
        ({ pipeline, filters, candidate }) =>
          pipeline.next === '&&' && filters.length === 0 && candidate?.kind === 'tests',
      );
  return stoppedEarly ? reports.map((report) => [report]) : [];
}

const narrowest = (sights: Sight[]): View => ({
  runs: sights.length,
  whole: sights.every(({ whole }) => whole),
  shows: (line) => sights.every((sight) => sight.shows(line)),
  showsLast: (line) => sights.every((sight) => sight.showsLast(line)),
});

export function reportsOf(commands: Command[], output: Output): Map<Command, NamedReport[]> {
  const sights = new Map(commands.map((one) => [one, one.candidate && sightOf(one, commands, output)]));
  const visible = commands.filter((command) => sights.get(command));
  const given = new Map<Command, NamedReport[]>();
  for (const runner of runners) {
    const among = claimants(runner, visible, output);
    if (among.length === 0) continue;
    const reports = runner.read(output.lines, narrowest(among.flatMap((command) => sights.get(command) ?? [])));
    const shares = share(reports, among, commands);
    const kinds = kindsOf(runner);
    among.forEach((command, at) => {
      const usual = kinds.find((kind) => kind === command.candidate?.kind) ?? kinds.at(-1) ?? 'tests';
      const named = (shares[at] ?? []).map((report) => ({
        ...report,
        kind: report.kind ?? usual,
        runner: runner.name,
      }));
      if (named.length > 0) given.set(command, [...(given.get(command) ?? []), ...named]);
    });
  }
  return given;
}
