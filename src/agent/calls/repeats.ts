// Notices a model that is going round in circles.
import { hash } from 'node:crypto';
import type { ToolResult } from '../../protocol/events/events.ts';

type Args = Record<string, unknown>;

const longestCycle = 5;

const sortKeys = (_key: string, value: unknown): unknown =>
  value && typeof value === 'object' && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

const fingerprint = (...values: unknown[]): string => hash('sha1', JSON.stringify(values, sortKeys));

const isPoll = (tool: string, args: Args): boolean => tool === 'shell_input' && !args.text;

export class Repeats {
  #recent: { tool: string; call: string; result: string }[] = [];

  /** The reason to pause, for the user, if this call would be a third in a row or would end a cycle's third round. */
  wouldRepeat(tool: string, args: Args): string | undefined {
    const call = fingerprint(tool, args);
    const recent = this.#recent;
    // The same click may rightly be made again and again, as long as it changes the page.
    const getsOn = tool === 'browser' && recent.at(-1)?.result !== recent.at(-2)?.result;
    if (recent.at(-1)?.call === call && recent.at(-2)?.call === call && !getsOn) {
      return `This is the third identical ${tool} call in a row.`;
    }
    for (let length = 2; length <= longestCycle; length++) {
      const rounds = recent.slice(1 - 3 * length);
      if (rounds.length < 3 * length - 1 || rounds.at(-length)?.call !== call) continue;
      const echoes = rounds
        .slice(length)
        .every((step, index) => step.call === rounds[index]?.call && step.result === rounds[index]?.result);
      if (!echoes) continue;
      const tools = rounds.slice(0, length).map((step) => step.tool);
      return `The same ${length} calls (${tools.join(', ')}) are going round a third time, with the same results.`;
    }
    return undefined;
  }

  record(tool: string, args: Args, result: ToolResult): void {
    // Time passes while a command runs, so what is checked between two polls may rightly be checked again.
    if (isPoll(tool, args) && result.running) {
      this.reset();
      return;
    }
    const step = { tool, call: fingerprint(tool, args), result: fingerprint(result.status, result.output) };
    this.#recent = [...this.#recent, step].slice(-3 * longestCycle);
  }

  reset(): void {
    this.#recent = [];
  }
}
