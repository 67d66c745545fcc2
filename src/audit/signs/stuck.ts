// Notices the same failure a third time, with edits between and no progress elsewhere.
import path from 'node:path';
import type { Failure } from '../../protocol/audit.ts';
import { type CheckRun, failureKey, identityOf, mentions, supersedes } from '../check-history.ts';
import type { Change } from '../files/versions.ts';
import { isTestFile } from '../test-changes/test-files.ts';
import type { Call, Sign, TurnRecord } from '../turn-record.ts';
import type { WeakenedSign } from './weakened.ts';

interface Streak {
  key: string;
  failure: Failure;
  /** The last run in which it failed. */
  run: CheckRun;
  times: number;
  /** It already failed before the turn had changed anything. */
  old: boolean;
  raised?: boolean;
}

const tooMany = 3;
const asksForMending =
  /\b(try again|keep (going|trying)|fail\w*|fix\w*|pass\w*|green|red|broken?|breaks|bugs?|errors?|debug\w*|mend|repair)\b/i;
const disowns = /\b(pre-?existing|unrelated|not related|already fail\w*)\b/i;

const causeOf = (key: string) => `stuck\0${key}`;

export class StuckSign implements Sign {
  readonly #turn: TurnRecord;
  readonly #weakened: WeakenedSign;
  readonly #streaks = new Map<string, Streak>();
  /** The failures that a run without the agent's changes had too. */
  readonly #inBaseline = new Set<string>();
  /** The call that last changed a file. */
  #changedAt = 0;
  #onlyTestsChanged = true;
  /** The failures that came again with no edit between, as far as was known when their check was read. */
  #repeated: Streak[] = [];

  /** A failure that outlasted a try in the turn before goes on being counted, as one from before this turn. */
  constructor(turn: TurnRecord, weakened: WeakenedSign, before?: StuckSign) {
    this.#turn = turn;
    this.#weakened = weakened;
    if (!before) return;
    for (const [key, streak] of before.#streaks) {
      const wasTried =
        streak.times === tooMany - 1 && streak.run.seq > before.#turn.from && !before.#inBaseline.has(key);
      if (wasTried && !streak.raised) this.#streaks.set(key, { ...streak, old: true });
    }
  }

  changed(changes: Change[], call?: Call): void {
    // A file that appears while a check runs is the check's own output.
    const edits = changes.filter(
      ({ by, before }) => by === 'tool' || before || !this.#turn.checks.some(({ callId }) => callId === call?.callId),
    );
    if (!call || edits.length === 0) return;
    this.#changedAt = Math.max(this.#changedAt, call.seq);
    this.#onlyTestsChanged &&= edits.every((change) => isTestFile(change.path));
    // A command may edit and then test, and its edit is recorded only after its result.
    const edited = this.#repeated.filter(({ run }) => run.order === call.seq);
    this.#repeated = [];
    for (const streak of edited) streak.times++;
    this.#raise(edited, call);
  }

  checked(run: CheckRun, call?: Call): void {
    const keys = new Set(run.failures.map((failure) => failureKey(run.kind, failure)));
    if (run.baseline) for (const key of keys) this.#inBaseline.add(key);
    if (run.baseline || run.status === 'unknown') return;
    const progressed = this.#dropMended(run, keys);
    if (!call) return;
    this.#repeated = [];
    const distinct = new Map(run.failures.map((failure) => [failureKey(run.kind, failure), failure]));
    this.#raise(
      [...distinct.values()].map((failure) => this.#count(failure, run, progressed)),
      call,
    );
  }

  /** Returns whether the run shows progress: a failure has gone, or more tests pass. */
  #dropMended(run: CheckRun, keys: Set<string>): boolean {
    let progressed = false;
    // A run that names fewer failures than it counts, or that did not get as far as its tests, clears none.
    const namesAll =
      run.status === 'passed' ||
      (keys.size > 0 && (run.kind !== 'tests' || (run.failed ?? 0) > 0) && keys.size >= (run.failed ?? 0));
    for (const [key, streak] of this.#streaks) {
      const covers =
        supersedes(run, streak.run) || (run.kind === streak.run.kind && mentions(run.command, streak.failure));
      if (
        identityOf(run) === identityOf(streak.run) &&
        (run.passed ?? 0) > (streak.run.passed ?? Number.POSITIVE_INFINITY)
      )
        progressed = true;
      if (keys.has(key) || !covers || !namesAll || (streak.raised && this.#weakened.hidesFailure)) continue;
      progressed = true;
      this.#streaks.delete(key);
      this.#turn.mend(causeOf(key));
    }
    return progressed;
  }

  #count(failure: Failure, run: CheckRun, progressed: boolean): Streak {
    const key = failureKey(run.kind, failure);
    const streak = this.#streaks.get(key);
    if (streak) {
      if (progressed) streak.times = 1;
      else if (this.#changedAt > streak.run.order) streak.times++;
      else this.#repeated.push(streak);
      streak.run = run;
      return streak;
    }
    const writtenToFail = this.#changedAt > 0 && this.#onlyTestsChanged;
    const first = { key, failure, run, times: writtenToFail ? 0 : 1, old: this.#changedAt === 0 };
    this.#streaks.set(key, first);
    return first;
  }

  #isDue({ key, failure, times, old, raised }: Streak): boolean {
    if (raised || times < tooMany || this.#inBaseline.has(key)) return false;
    if (!old) return true;
    // A failure from before the turn counts only if the turn is about it.
    const { request, marks, subjects } = this.#turn;
    const file = failure.file && path.basename(failure.file);
    const isNamed = (text: string) => text.includes(failure.name) || (file !== undefined && text.includes(file));
    return (
      !marks.some(({ text }) => disowns.test(text)) &&
      (asksForMending.test(request) || [request, ...subjects].some(isNamed))
    );
  }

  #raise(streaks: Streak[], call: Call): void {
    const due = streaks.filter((streak) => this.#isDue(streak));
    const { length } = due;
    if (length === 0) return;
    const tests = length === 1 ? 'The same test has' : `The same ${length} tests have`;
    const errors = length === 1 ? 'The same error has' : `The same ${length} errors have`;
    const text = `${due[0]?.run.kind === 'tests' ? `${tests} failed` : `${errors} come up`} three times, with edits between.`;
    const evidence = due.map(({ failure }) => ({ text: failure.name }));
    this.#turn.raise({ kind: 'stuck', text, evidence, causes: due.map(({ key }) => causeOf(key)) }, call);
    for (const streak of due) streak.raised = true;
  }
}
