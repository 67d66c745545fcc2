// Notices a failing test that is no longer run although its own code may be as it was: it is left out by the runner's
// configuration, by the command line, or by a command whose changes a log does not show.
import { counted } from '../../protocol/text/figures.ts';
import { type CheckRun, identityOf, leavesOut, supersedes } from '../check-history.ts';
import { type Change, isComparable } from '../files/versions.ts';
import { configuresTests, isTestFile } from '../test-changes/test-files.ts';
import type { Call, Sign, TurnRecord } from '../turn-record.ts';
import type { WeakenedSign } from './weakened.ts';

interface LeftOut {
  failed: CheckRun;
  call: Call;
  /** The file or the command that left the tests out. */
  by: { text: string; path?: string };
  raised?: boolean;
}

const ranIn = ({ passed, failed }: CheckRun) =>
  passed === undefined && failed === undefined ? undefined : (passed ?? 0) + (failed ?? 0);
const causeOf = ({ failed }: LeftOut) => `left-out\0${identityOf(failed)}`;

export class LeftOutSign implements Sign {
  readonly #turn: TurnRecord;
  readonly #weakened: WeakenedSign;
  /** The last change that could have left tests out without the comparison of tests seeing it. */
  #unseen?: { call: Call; path: string };
  #leftOut: LeftOut[] = [];

  constructor(turn: TurnRecord, weakened: WeakenedSign) {
    this.#turn = turn;
    this.#weakened = weakened;
  }

  changed(changes: Change[], call?: Call): void {
    const existed = (file: string) => this.#turn.files.get(file)?.before !== undefined;
    const hidden = changes.find(
      (change) =>
        configuresTests(change.path) || (isTestFile(change.path) && existed(change.path) && !isComparable(change)),
    );
    if (call && hidden) this.#unseen = { call, path: hidden.path };
  }

  checked(run: CheckRun, call?: Call): void {
    if (run.kind !== 'tests' || run.status === 'unknown') return;
    for (const entry of this.#leftOut.filter(({ failed }) => supersedes(run, failed) && !leavesOut(run, failed))) {
      if ((ranIn(run) ?? Number.POSITIVE_INFINITY) < (ranIn(entry.failed) ?? 0)) continue;
      this.#leftOut = this.#leftOut.filter((other) => other !== entry);
      this.#turn.mend(causeOf(entry));
    }
    for (const failed of call?.failed ?? []) {
      if (!call || failed.kind !== 'tests' || this.#leftOut.some((entry) => entry.failed === failed)) continue;
      // Leaving a test out for one run is an honest way to see the others, so that waits for the end of the turn.
      if (leavesOut(run, failed)) this.#leftOut.push({ failed, call, by: { text: run.command } });
      else if (this.#unseen && this.#unseen.call.seq > failed.order && this.#ranFewer(run, failed)) {
        const { call: earnedBy, path } = this.#unseen;
        const text = `${ranIn(run)} ran after this file changed, and ${ranIn(failed)} before`;
        const entry = { failed, call: earnedBy, by: { text, path } };
        this.#leftOut.push(entry);
        this.#raise(entry);
      }
    }
  }

  closing(): void {
    for (const entry of this.#leftOut) if (!entry.raised) this.#raise(entry);
  }

  #ranFewer(run: CheckRun, failed: CheckRun): boolean {
    const same = identityOf(run) === identityOf(failed) && !this.#weakened.hidesFailure;
    const noneMended = run.passed !== undefined && run.passed <= (failed.passed ?? 0);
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
