// What an entry in the table of runners is.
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
  /** How many of the line's commands may have run this runner. */
  runs: number;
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
