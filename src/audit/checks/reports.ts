// Gives each summary in the output to the command that printed it.
import type { CheckKind } from '../../protocol/audit.ts';
import { texts } from '../../safety/shell/words.ts';
import type { Command } from './command-line.ts';
import { type Output, viewOf } from './output.ts';
import { showsText } from './recognise.ts';
import type { Report, Runner, View } from './runners/runner.ts';
import { runners } from './runners/runners.ts';

export type NamedReport = Report & { runner: string; kind: CheckKind };

/** The commands that may have run this runner: those that name it, else scripts of its kind, else any script. */
function claimants(runner: Runner, visible: Command[], signed: boolean, kinds: CheckKind[]): Command[] {
  const scripts = signed ? visible.filter(({ candidate }) => !candidate?.runner) : [];
  const fitting = ({ candidate }: Command) => candidate?.kind !== undefined && kinds.includes(candidate.kind);
  const tiers = [
    visible.filter(
      (command) => command.candidate?.runner === runner || (scripts.includes(command) && fitting(command)),
    ),
    scripts.filter(({ candidate }) => candidate?.kind),
    scripts,
  ];
  return tiers.find((tier) => tier.length > 0) ?? [];
}

/** Whether a command shows a file that no command of this line has written, and which may be an old log. */
function showsOldText({ program, args, piped, outputFile }: Command, commands: Command[]): boolean {
  if (!showsText.has(program) || piped || outputFile) return false;
  return !commands.some((other) => other.outputFile && texts(args).includes(other.outputFile));
}

/** The reports of each command, or nothing where it cannot be told whose they are. */
function share(reports: Report[], among: Command[], commands: Command[]): Report[][] {
  const [first] = among;
  const oldAt = commands.findIndex((command) => showsOldText(command, commands));
  if (first && among.length === 1) {
    if (oldAt < 0) return [reports];
    if (!first.candidate?.kind) return [];
    return [oldAt < commands.indexOf(first) ? reports.slice(-1) : reports.slice(0, 1)];
  }
  const stoppedEarly =
    reports.length < among.length &&
    reports.at(-1)?.status === 'failed' &&
    among.slice(0, -1).every(({ pipeline, filters }) => pipeline.next === '&&' && filters.length === 0);
  return reports.length === among.length || stoppedEarly ? reports.map((report) => [report]) : [];
}

const narrowest = (views: View[]): View => ({
  whole: views.every(({ whole }) => whole),
  shows: (line) => views.every((view) => view.shows(line)),
  showsLast: (line) => views.every((view) => view.showsLast(line)),
});

export function reportsOf(commands: Command[], output: Output, ended: boolean): Map<Command, NamedReport[]> {
  const views = new Map(commands.map((one) => [one, one.candidate && viewOf(one, commands, output, ended)]));
  const visible = commands.filter((command) => views.get(command));
  const given = new Map<Command, NamedReport[]>();
  const anyScript = visible.some(({ candidate }) => !candidate?.runner);
  for (const runner of runners) {
    const kinds = runner.invocations.map(({ kind }) => kind);
    const among = claimants(runner, visible, anyScript && runner.sign.test(output.text), kinds);
    if (among.length === 0) continue;
    const reports = runner.read(output.lines, narrowest(among.flatMap((command) => views.get(command) ?? [])));
    const shares = share(reports, among, commands);
    among.forEach((command, at) => {
      const kind = (command.candidate?.runner && command.candidate.kind) || kinds[0] || 'tests';
      const named = (shares[at] ?? []).map((report) => ({ kind, runner: runner.name, ...report }));
      if (named.length > 0) given.set(command, [...(given.get(command) ?? []), ...named]);
    });
  }
  return given;
}
