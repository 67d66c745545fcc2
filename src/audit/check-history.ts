// The standing of each check that a session has run.
import type { Check, Failure } from '../protocol/audit.ts';
import { fileName } from './test-changes/test-files.ts';

/** A check with what the signs need beyond its result. */
export interface CheckRun extends Check {
  /** The event at which it was started. It tested the code as it was then, with its own call's changes. */
  order: number;
  /** For a sub-agent's check, the code that the sub-agent changed after it. */
  outdatedBy?: string[];
  /** For a failed run in another agent's log, the end of what it printed. */
  output?: string;
}

/** Options that change only how a runner reports. */
const reporting = /\s(-[vqs]+|--(verbose|quiet|silent|no-color|no-header|tb=\w+|reporter[= ]\S+)|-count=1)(?=\s|$)/g;

export const identityOf = ({ kind, command, directory = '' }: Check): string =>
  [kind, directory, command.replace(reporting, '').replace(/\s--$/, '')].join('\0');

/** A runner prints one test's file in full, in part or not at all, as its options and the pipe have it. */
export const failureKey = (kind: Check['kind'], { name, file = '' }: Failure): string =>
  `${kind === 'tests' ? '' : fileName(file)}\0${name}`;

/** A test's name without its file, its suites and its parameters. */
export const ownName = ({ name }: Failure): string =>
  (name.split(/::| › | > /).at(-1) ?? name).replace(/\[.*| \([\w.]+\)$/, '');

/** Whether a command line names the test, or its file or folder. */
export function mentions(command: string, { name, file }: Failure): boolean {
  const own = ownName({ name });
  const selectors = command.split(/[\s='"]+/).filter((word) => /\w{3}/.test(word) && /[/._A-Z]/.test(word));
  const place = `${file ?? ''} ${name}`;
  return (
    (own.length > 3 && command.includes(own)) ||
    selectors.some((word) => place.includes(word.replace(/^\.\/|\/\.*$/g, '')))
  );
}

/** Whether a later run says how the tests or files of an earlier one now stand. */
export function supersedes(later: Check, earlier: Check): boolean {
  if (later.kind !== earlier.kind) return false;
  if (identityOf(later) === identityOf(earlier)) return true;
  const otherRunner = later.runner && earlier.runner && later.runner !== earlier.runner;
  const otherFolder = later.directory && earlier.directory && later.directory !== earlier.directory;
  // A run that failed before any test could start, such as one with a wrong option, is replaced by the next try.
  const falseStart = earlier.status !== 'passed' && earlier.failures.length === 0 && !earlier.failed;
  if (later.status === 'unknown') return false;
  return falseStart || (!later.partial && !otherRunner && !otherFolder);
}

/** Older results than this many are forgotten, so that a session of countless different commands stays quick. */
const mostKept = 50;

export class CheckHistory {
  /** The last result of each check that no later one has replaced, oldest first. The list is never changed in place. */
  latest: CheckRun[] = [];
  /** The runs whose failures, as far as is known, are not mended. */
  failing: CheckRun[] = [];

  add(run: CheckRun): void {
    if (run.baseline) return;
    this.latest = [...this.latest.filter((earlier) => !supersedes(run, earlier)), run].slice(-mostKept);
    if (run.status === 'unknown') return;
    const retried = (earlier: CheckRun) =>
      supersedes(run, earlier) ||
      (run.kind === earlier.kind &&
        earlier.failures.length > 0 &&
        earlier.failures.every((failure) => mentions(run.command, failure)) &&
        !leavesOut(run, earlier));
    this.failing = [
      ...this.failing.filter((earlier) => !retried(earlier)),
      ...(run.status === 'failed' ? [run] : []),
    ].slice(-mostKept);
  }
}

const exclusion =
  /\s(--(deselect|ignore|ignore-glob|exclude|skip|testPathIgnorePatterns|test-skip-pattern|grep-invert|invert)\b|-skip\b|-k\s*['"]?.*\bnot\b|-E\s|-Dtest=['"]?!).*/;

/** Whether a command tells its runner to leave out a test that failed in an earlier run, which did not. */
export function leavesOut(later: Check, earlier: Check): boolean {
  const [excluded] = exclusion.exec(later.command) ?? [];
  return Boolean(
    excluded && !earlier.command.includes(excluded) && earlier.failures.some((failure) => mentions(excluded, failure)),
  );
}
