// What an entry in the table of runners is, and the pieces from which most readers are made.
import type { CheckKind, Failure } from '../../../protocol/audit.ts';

/** What the output says of one run. Without a `status`, as when the summary was cut off, the exit code decides. */
export interface Report {
  /** `empty` says that no test ran. */
  status?: 'passed' | 'failed' | 'empty';
  passed?: number;
  failed?: number;
  skipped?: number;
  failures: Failure[];
  /** Set where it differs from the runner's, as when the tests did not compile. */
  kind?: CheckKind;
}

/** How much of a program's output has come through the filters after it. */
export interface View {
  whole: boolean;
  /** Whether a line like this one would be there, wherever it was printed. */
  shows(line: string): boolean;
  /** Whether a line like this one would be there, had it been printed last. */
  showsLast(line: string): boolean;
}

/** A way to start a runner. */
export interface Invocation {
  /** Matches the program's name and the arguments that make it a check, joined by spaces. */
  start: RegExp;
  kind: CheckKind;
  /** Options with which it checks nothing, beside `--help` and the like. */
  idle?: string;
  /** Options that choose some of the tests. */
  choosing?: string;
  /** Other options whose value is the next word. */
  valued?: string;
  /** Its operands are goals, and so do not choose files or tests. */
  goals?: boolean;
}

export interface Runner {
  name: string;
  invocations: Invocation[];
  /** A line that only this runner prints. It is how the runner is recognised behind a script. */
  sign: RegExp;
  /** One report for each run in the output. A line has no colours and is at most a few hundred characters long. */
  read(lines: string[], view: View): Report[];
}

type Counts = Pick<Report, 'passed' | 'failed' | 'skipped'>;

/** The sum of the numbers that stand before these words, as in "2 failed, 1 error". Undefined if there is none. */
export function countOf(text: string, words: string): number | undefined {
  return sum([...text.matchAll(new RegExp(`\\b(\\d+) (?:${words})\\b`, 'g'))].map(([, count]) => Number(count)));
}

export function sum(counts: (number | undefined)[]): number | undefined {
  const given = counts.filter((count) => count !== undefined);
  return given.length > 0 ? given.reduce((total, count) => total + count) : undefined;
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
export function placeAfter(lines: string[], at: number, pattern: RegExp, stop: RegExp): Omit<Failure, 'name'> {
  for (const text of lines.slice(at + 1, at + 80)) {
    if (stop.test(text)) break;
    const { file, line } = pattern.exec(text)?.groups ?? {};
    if (file && !/node_modules|^node:/.test(file)) return { file, ...(line && { line: Number(line) }) };
  }
  return {};
}

interface Rules {
  failure(line: string, at: number, lines: string[]): Failure | undefined;
  summary(line: string, at: number, lines: string[]): Omit<Report, 'failures'> | undefined;
}

/** Reads a runner that names its failures and then ends with a summary. Failures alone still show that it failed. */
export function failuresThenSummary({ failure, summary }: Rules): Runner['read'] {
  return (lines) => {
    const reports: Report[] = [];
    let failures: Failure[] = [];
    lines.forEach((line, at) => {
      const ending = summary(line, at, lines);
      const found = ending ? undefined : failure(line, at, lines);
      if (found) failures.push(found);
      if (!ending) return;
      reports.push({ ...ending, failures: ending.status === 'failed' ? failures : [] });
      failures = [];
    });
    return failures.length > 0 && reports.length === 0 ? [{ status: 'failed', failures }] : reports;
  };
}
