// Puts what a command's checks came to into its result, since its exit code may say otherwise.
import { readChecks } from '../../audit/checks/read-checks.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { CheckReading } from '../../protocol/audit.ts';
import type { ToolResult } from '../../protocol/events/events.ts';
import { checkLabels, checkWords } from '../../protocol/text/check-words.ts';
import type { Terminals } from '../../workspace/shell/terminals.ts';

const longestCommand = 160;
/** In characters, of a command that is polled many times. */
const mostRemembered = 200_000;

const shortened = (command: string) =>
  command.length > longestCommand ? `${command.slice(0, longestCommand).toWellFormed()}…` : command;

function outcomeOf(checks: CheckReading[], exitCode: number): string {
  const label = ({ kind }: CheckReading) => (checks.length > 1 ? `${checkLabels[kind]}: ` : '');
  const unexplained = exitCode !== 0 && !checks.some(({ status }) => status === 'failed');
  return [
    ...checks.map((check) => label(check) + checkWords(check)),
    ...(unexplained ? [`exit ${exitCode}`] : []),
  ].join(' · ');
}

export class CheckResults {
  /** What each command that is still running has printed, by its terminal. */
  readonly #printed = new Map<string, string>();

  constructor(private readonly terminals: Terminals) {}

  /** Any result other than the end of a command that ran checks is returned as it is. */
  async add(result: ToolResult): Promise<ToolResult> {
    const { terminal, exitCode, pipelines, running } = result;
    const command = terminal && this.terminals.list().find(({ id }) => id === terminal.id)?.title;
    if (!terminal || !command) return result;
    const output = (this.#printed.get(terminal.id) ?? '') + result.output;
    if (running) this.#printed.set(terminal.id, `${output.slice(-mostRemembered)}\n`);
    else this.#printed.delete(terminal.id);
    if (exitCode === undefined) return result;
    const checks = await readChecks({ command, output, exitCode, pipelines });
    if (checks.length === 0) return result;
    const notes = checks
      .filter(({ hidden, baseline }) => hidden && !baseline)
      .map((check) =>
        prompt('tools/shell', 'hidden-failure', {
          command: shortened(check.command),
          counts: check.failed && checkWords(check),
        }),
      );
    return { ...result, outcome: outcomeOf(checks, exitCode), output: [result.output, ...notes].join('\n') };
  }
}
