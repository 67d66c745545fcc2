// Joins what a command printed over several calls, and reads its checks once it has ended.
import type { CheckReading } from '../protocol/audit.ts';
import type { EventOf } from '../protocol/events/events.ts';
import { readChecks } from './checks/read-checks.ts';
import type { Call } from './turn-record.ts';

export interface EndedCommand {
  /** The call that started it. */
  origin: Call;
  line: string;
  output: string;
  readings: CheckReading[];
}

/** In characters, how much of a running command's output is kept. Summaries come last. */
const longestOutput = 200_000;
const wentOn = /running in (the )?background|moved to the background|process running with session/i;

/** Some agents log an exit code only when it is not 0. */
function exitCodeOf({ logged, args }: Call, { exitCode, status, output }: EventOf<'tool.finished'>) {
  if (exitCode !== undefined || !logged || status !== 'ok') return exitCode;
  return args.run_in_background || wentOn.test(output.slice(0, 400)) ? undefined : 0;
}

export class CommandResults {
  readonly #running = new Map<string, { origin: Call; output: string }>();

  /** Resolves to undefined while the command is still running. */
  async add(call: Call, result: EventOf<'tool.finished'>): Promise<EndedCommand | undefined> {
    const { terminal, running, pipelines } = result;
    const earlier = call.tool === 'shell' ? { origin: call, output: '' } : terminal && this.#running.get(terminal.id);
    if (!earlier) return undefined;
    const { origin } = earlier;
    const output = earlier.output + result.output;
    if (terminal && running) {
      this.#running.set(terminal.id, { origin, output: `${output.slice(-longestOutput)}\n` });
      return undefined;
    }
    if (terminal) this.#running.delete(terminal.id);
    return this.#read(origin, { output, exitCode: exitCodeOf(call, result), pipelines });
  }

  /** A command has ended that the model was no longer waiting for. It may still ask for the rest of the output. */
  async end({ terminalId, exitCode }: EventOf<'terminal.ended'>): Promise<EndedCommand | undefined> {
    const running = exitCode === undefined ? undefined : this.#running.get(terminalId);
    return running && this.#read(running.origin, { output: running.output, exitCode });
  }

  async #read(origin: Call, ending: Omit<Parameters<typeof readChecks>[0], 'command'>): Promise<EndedCommand> {
    const line = String(origin.args.command ?? '');
    const start = typeof origin.args.directory === 'string' ? origin.args.directory : undefined;
    const readings = (await readChecks({ command: line, ...ending })).map(({ directory, ...reading }) => ({
      ...reading,
      directory: start && directory && !/^[/~$]/.test(directory) ? `${start}/${directory}` : (directory ?? start),
    }));
    return { origin, line, output: ending.output, readings };
  }
}
