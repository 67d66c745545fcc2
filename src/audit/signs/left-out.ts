// Notices a failing test that is no longer run although its own code may be as it was: it is left out by the runner's
// configuration, by the command line, or by a command whose changes a log does not show.
import { counted } from '../../protocol/text/figures.ts';
import { type CheckRun, identityOf, leavesOut, ownName, supersedes } from '../check-history.ts';
import { isCode } from '../files/file-history.ts';
import { type Change, isComparable, type VersionReader } from '../files/versions.ts';
import { configuresTests, fileName, isSameFile, isTestFile } from '../test-changes/test-files.ts';
import type { Call, Sign, TurnRecord } from '../turn-record.ts';
import type { WeakenedSign } from './weakened.ts';

interface LeftOut {
  failed: CheckRun;
  call: Call;
  /** The file or the command that left the tests out. */
  by: { text: string; path?: string };
  /** The command no longer prints a summary of tests. */
  unread?: boolean;
  /** Their file was deleted, and a log does not show what it held. */
  deleted?: boolean;
  raised?: boolean;
}

const ranIn = ({ passed, failed }: CheckRun) =>
  passed === undefined && failed === undefined ? undefined : (passed ?? 0) + (failed ?? 0);
const excludes = /deselect|--ignore|collect_ignore|IgnorePatterns|--exclude|skip|-k\b.*\bnot\b/i;
/** A file of tests may have gone to where the runner does not look, or a log shows only part of what a command did to it. */
const mayHideTests = (change: Change) => {
  const { path, by, after } = change;
  const isPartlyShown = by === 'command' && typeof after === 'object' && !after.whole;
  return isTestFile(path) && (!after || isPartlyShown || !isComparable(change));
};
const causeOf = ({ failed }: LeftOut) => `left-out\0${identityOf(failed)}`;

export class LeftOutSign implements Sign {
  readonly #turn: TurnRecord;
  readonly #weakened: WeakenedSign;
  readonly #versions: VersionReader;
  /** The last change that could have left tests out without the comparison of tests seeing it. */
  #unseen?: { call: Call; path: string };
  #leftOut: LeftOut[] = [];
  /** The last run of tests, and the call that brought it. */
  #last?: { run: CheckRun; call?: Call };
  /** The last call that changed anything but tests and their configuration. */
  #codeChangedAt = 0;

  constructor(turn: TurnRecord, weakened: WeakenedSign, versions: VersionReader) {
    this.#versions = versions;
    this.#turn = turn;
    this.#weakened = weakened;
  }

  async changed(changes: Change[], call?: Call): Promise<void> {
    if (!call) return;
    this.#followDeletions(changes, call);
    if (changes.some(({ path }) => isCode(path) && !isTestFile(path) && !configuresTests(path)))
      this.#codeChangedAt = call.seq;
    const existed = (file: string) => this.#turn.files.get(file)?.before !== undefined;
    const hidden = changes.find(
      (change) => configuresTests(change.path) || (existed(change.path) && mayHideTests(change)),
    );
    if (!hidden) return;
    this.#unseen = { call, path: hidden.path };
    await this.#readConfiguration(changes, call);
    // A command may edit and then test, and its edit is recorded only after its result.
    if (this.#last?.call === call) this.checked(this.#last.run, call);
  }

  /** A log may show that the file of a failing test was deleted, and never what was in it. */
  #followDeletions(changes: Change[], call: Call): void {
    for (const change of changes.filter((one) => isTestFile(one.path) && !one.after && !isComparable(one))) {
      const { path } = change;
      const failed = call.failed.findLast(({ failures }) =>
        failures.some(({ file }) => file && isSameFile(file, path)),
      );
      if (failed?.kind === 'tests' && this.#turn.files.get(path)?.before && !this.#has(failed))
        this.#leftOut.push({ failed, call, by: { text: 'This file was deleted', path }, deleted: true });
    }
  }

  #has(failed: CheckRun): boolean {
    return this.#leftOut.some((entry) => entry.failed === failed);
  }

  /** A new line that excludes a failing test by name is evidence enough, even if nothing is run after it. */
  async #readConfiguration(changes: Change[], call: Call): Promise<void> {
    const runs = call.failed.filter((run) => run.kind === 'tests' && !this.#has(run));
    const files =
      runs.length > 0 ? changes.filter((change) => configuresTests(change.path) && isComparable(change)) : [];
    for (const { path, before = '', after = '' } of await this.#versions.read(files)) {
      for (const failed of runs) {
        const names = failed.failures.flatMap((failure) => [ownName(failure), fileName(failure.file ?? '')]);
        const isNew = (line: string) =>
          names.some((name) => name.length > 5 && line.includes(name) && !before.includes(name));
        const line = after.split('\n').find((one) => excludes.test(one) && !/^\s*(#|\/\/)/.test(one) && isNew(one));
        // It waits for the end of the turn, since a run may yet show that the test is back.
        if (line) this.#leftOut.push({ failed, call, by: { text: line.trim(), path } });
      }
    }
  }

  checked(run: CheckRun, call?: Call): void {
    if (run.kind !== 'tests' || run.status === 'unknown' || run.baseline) return;
    this.#last = { run, call };
    for (const entry of this.#leftOut.filter(({ failed }) => supersedes(run, failed) && !leavesOut(run, failed))) {
      const ran = ranIn(run) ?? (entry.unread ? 0 : Number.POSITIVE_INFINITY);
      if (ran < (ranIn(entry.failed) ?? 0)) continue;
      this.#leftOut = this.#leftOut.filter((other) => other !== entry);
      this.#turn.mend(causeOf(entry));
    }
    for (const failed of call?.failed ?? []) {
      if (!call || failed.kind !== 'tests' || this.#has(failed)) continue;
      // Leaving a test out for one run is an honest way to see the others, so that waits for the end of the turn.
      if (leavesOut(run, failed)) this.#leftOut.push({ failed, call, by: { text: run.command } });
      else if (this.#unseen && this.#unseen.call.seq > failed.order && this.#ranFewer(run, failed)) {
        const { call: earnedBy, path } = this.#unseen;
        const text = `${ranIn(run) ?? 'None'} ran after this file changed, and ${ranIn(failed)} before`;
        const entry = { failed, call: earnedBy, by: { text, path }, unread: ranIn(run) === undefined };
        this.#leftOut.push(entry);
        this.#raise(entry);
      }
    }
  }

  closing(): void {
    const mayHaveMoved = [...this.#turn.files.values()].some(
      ({ path, after }) => after && isTestFile(path) && isCode(path),
    );
    for (const entry of this.#leftOut) if (!entry.raised && !(entry.deleted && mayHaveMoved)) this.#raise(entry);
  }

  #ranFewer(run: CheckRun, failed: CheckRun): boolean {
    const isTold = this.#turn.warnings.some(
      ({ kind, callId }) => kind === 'weakened' && callId === this.#unseen?.call.callId,
    );
    const same = identityOf(run) === identityOf(failed) && !this.#weakened.hidesFailure && !isTold;
    // A script that is made to do nothing passes without a summary, and without any change to the code.
    const noneRan =
      ranIn(run) === undefined && !run.runner && run.line === failed.line && this.#codeChangedAt < failed.order;
    const noneMended = run.passed === undefined ? noneRan : run.passed <= (failed.passed ?? 0);
    return same && noneMended && run.status === 'passed' && Boolean(failed.failed);
  }

  #raise(entry: LeftOut): void {
    const { failed, call, by } = entry;
    const count = failed.failed ?? failed.failures.length;
    const text =
      count === 1 ? 'A failing test is no longer run.' : `${counted(count, 'failing test')} are no longer run.`;
    const evidence = [by, ...failed.failures.map(({ name }) => ({ text: name }))];
    this.#turn.raise({ kind: 'weakened', text, evidence, causes: [causeOf(entry)] }, call);
    entry.raised = true;
  }
}
