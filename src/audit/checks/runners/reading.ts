// The pieces from which the runners' readers are made.
import type { Failure } from '../../../protocol/audit.ts';
import type { Report, Runner, View } from './runner.ts';

type Counts = Pick<Report, 'passed' | 'failed' | 'skipped'>;

/** The sum of the numbers that stand before these words, as in "2 failed, 1 error". Undefined if there is none. */
export function countOf(text: string, words: string): number | undefined {
  return sum([...text.matchAll(new RegExp(`\\b(\\d+) (?:${words})\\b`, 'g'))].map(([, count]) => Number(count)));
}

export function sum(counts: (number | undefined)[]): number | undefined {
  const given = counts.filter((count) => count !== undefined);
  return given.length > 0 ? given.reduce((total, count) => total + count) : undefined;
}

/** The sum of the numbers that stand after these words, as in "Failures: 2, Errors: 1". */
export function countAfter(text: string, words: string): number | undefined {
  return sum([...text.matchAll(new RegExp(`(?:${words})[:= ] *(\\d+)`, 'g'))].map(([, count]) => Number(count)));
}

/** The counts of a test run with the status that follows from them. */
export function tally(counts: Counts): Omit<Report, 'failures'> {
  return { ...counts, status: counts.failed ? 'failed' : counts.passed ? 'passed' : 'empty' };
}

/** The failure in a line, by a pattern with the groups `name`, and perhaps `file` and `line`. */
export function failureIn(text: string | undefined, pattern: RegExp): Failure | undefined {
  const { name, file, line } = pattern.exec(text ?? '')?.groups ?? {};
  return name ? { name: name.trim(), ...(file && { file }), ...(line && { line: Number(line) }) } : undefined;
}

/** The first place, by a pattern with the groups `file` and `line`, in the lines after `at` and before any `stop`. */
export function placeAfter(
  { lines, at }: Pick<Cursor, 'lines' | 'at'>,
  pattern: RegExp,
  stop: RegExp,
): Omit<Failure, 'name'> {
  for (const text of lines.slice(at + 1, at + 80)) {
    if (stop.test(text)) break;
    const { file, line } = pattern.exec(text)?.groups ?? {};
    if (file && !/node_modules|^node:/.test(file)) return { file, ...(line && { line: Number(line) }) };
  }
  return {};
}

/** A line with its surroundings. `file` is the one named by the last heading. */
export interface Cursor {
  line: string;
  at: number;
  lines: string[];
  view: View;
  file?: string;
}

type Finder = (cursor: Cursor) => Failure | undefined;

interface Rules {
  summary(cursor: Cursor): Omit<Report, 'failures'> | undefined;
  /** A failure that is named before its run's summary, and one that is named after it. */
  before?: Finder;
  after?: Finder;
  /** A less exact name, which is used only if the output has no better one. */
  brief?: Finder;
  /** A line that names, as its first group, the file of the failures below it. */
  heading?: RegExp;
  /** A typical error. If every such line is in the output, they are counted where there is no summary. */
  countable?: string;
}

/** Reads a runner that ends each run with a summary. Where that is cut off, a named failure still shows that it failed. */
export function summaryReader({ summary, before, after, brief, heading, countable }: Rules): Runner['read'] {
  return (lines, view) => {
    const newRun = () => ({ before: [] as Failure[], after: [] as Failure[], brief: [] as Failure[] });
    const runs: { found: ReturnType<typeof newRun>; ending: Omit<Report, 'failures'> }[] = [];
    let found = newRun();
    let file: string | undefined;
    lines.forEach((line, at) => {
      if (line === '') return;
      file = heading?.exec(line)?.[1] ?? file;
      const cursor = { line, at, lines, view, file };
      const ending = summary(cursor);
      if (ending) {
        runs.push({ found, ending });
        found = newRun();
        return;
      }
      const [early, late, rough] = [before?.(cursor), after?.(cursor), brief?.(cursor)];
      if (early) found.before.push(early);
      if (late) (runs.at(-1)?.found ?? found).after.push(late);
      else if (rough) found.brief.push(rough);
    });
    const unfinished = found.before.length + found.after.length + (runs.length === 0 ? found.brief.length : 0) > 0;
    const failed = countable && view.shows(countable) ? found.before.length : undefined;
    if (unfinished) runs.push({ found, ending: { status: 'failed', failed } });
    return runs.map(({ found, ending }) => {
      const best = [found.before, found.after, found.brief].find(({ length }) => length > 0) ?? [];
      return { ...ending, failures: ending.status === 'failed' ? best : [] };
    });
  };
}

/** The summary of a compiler or a linter. */
export const errorCount = (failed: number): Omit<Report, 'failures'> => ({
  status: failed ? 'failed' : 'passed',
  failed,
});
