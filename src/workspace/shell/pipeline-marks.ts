// A command reports its pipelines' exit codes through its terminal, which is the one way out of every sandbox.
import type { ToolResult } from '../../protocol/events/events.ts';

const name = 'sightline-pipeline:';
/** Starts with a control character that programs do not print, so real output is never held back. */
const opening = `\x1c${name}`;
const mark = new RegExp(`${opening}([\\d,]+);`, 'g');
const unfinished = new RegExp(`^${opening}[\\d,]{0,400}$`);
const mostKept = 100;

/**
 * Bash that reports on the pipeline before it, and leaves `$?` as that had it. The subshell keeps the shell's
 * variables as they are, `&&` keeps `set -e` and an ERR trap from acting twice, and the redirect hides it from a trace.
 */
export const reportingCode = (start: number, stages: number): string =>
  `{ (set -- "$?" "\${PIPESTATUS[@]}"; IFS=,; printf '\\034${name}${start},${stages},%s;' "$*" >/dev/tty; exit "$1") && ((1)); } 2>/dev/null`;

/** Takes those reports out of a command's output, wherever the chunks happen to break. */
export class PipelineMarks {
  readonly pipelines: NonNullable<ToolResult['pipelines']> = [];
  #held = '';

  scan(chunk: string): string {
    if (this.#held === '' && !chunk.includes('\x1c')) return chunk;
    const text = (this.#held + chunk).replace(mark, (_, numbers: string) => {
      const [start = 0, stages, status = 0, ...each] = numbers.split(',').map(Number);
      // In Bash 3.2 an ERR trap overwrites the stages' codes.
      const exitCodes = stages === 1 ? [status] : each;
      if (exitCodes.length === stages && this.pipelines.length < mostKept) this.pipelines.push({ start, exitCodes });
      return '';
    });
    const last = text.slice(Math.max(text.lastIndexOf('\x1c'), 0));
    this.#held = opening.startsWith(last) || unfinished.test(last) ? last : '';
    return text.slice(0, text.length - this.#held.length);
  }
}
