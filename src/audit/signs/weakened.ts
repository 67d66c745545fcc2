// Holds the tests as they are against the tests as they were when the turn began.
import type { CheckRun } from '../check-history.ts';
import { type Change, isComparable, isUndone, type VersionReader } from '../files/versions.ts';
import { mayHoldTests } from '../test-changes/test-files.ts';
import { type Weakening, weakenedTests } from '../test-changes/weakened-tests.ts';
import { describeWeakenings } from '../test-changes/wording.ts';
import type { Call, Sign, TurnRecord } from '../turn-record.ts';
import { weakenedLooseLines } from './loose-assertions.ts';

/** A change to more test files than this is the work of a generator or a formatter. */
const mostFiles = 200;

const testOf = ({ path, test }: Weakening) => `${path}\0${test}`;
const causeOf = (found: Weakening) => `weakened\0${found.how}\0${testOf(found)}`;

export class WeakenedSign implements Sign {
  readonly #turn: TurnRecord;
  readonly #versions: VersionReader;
  /** Each file from the start of the turn until now. */
  readonly #files = new Map<string, Change>();
  /** The runs of tests that had just failed when a test file was changed. */
  readonly #failed = new Set<CheckRun>();
  /** The files that a command has changed in a way that a log does not show, so that any line may be the agent's own. */
  readonly #lost = new Set<string>();
  /** What stands now, by cause. It has a `call` while it has yet to be raised. */
  readonly #found = new Map<string, { weakening: Weakening; call?: Call; raised?: boolean }>();

  constructor(turn: TurnRecord, versions: VersionReader) {
    this.#turn = turn;
    this.#versions = versions;
  }

  /** Whether a test that was failing stands weakened, so that its passing proves nothing. */
  get hidesFailure(): boolean {
    return [...this.#found.values()].some(({ weakening, raised }) => raised && weakening.wasFailing);
  }

  async changed(all: Change[], call?: Call): Promise<void> {
    const changes = all.filter(
      ({ path }) => mayHoldTests(path) && (call || this.#turn.running || this.#found.size > 0),
    );
    if (changes.length === 0) return;
    if (this.#files.size + changes.length > mostFiles) {
      if (call) this.#turn.gaps.add('Too many test files changed to compare them all.');
      changes.length = Math.max(mostFiles - this.#files.size, 0);
    }
    await this.#takeInOthersEdits(changes);
    for (const change of changes) this.#follow(change);
    const failed = call?.failed.filter(({ kind, failures }) => kind === 'tests' && failures.length > 0) ?? [];
    for (const run of failed) this.#failed.add(run);
    const changedOnFailure = failed.length > 0 ? await this.#compare(changes, failed) : [];
    await this.#update(call, new Set(changedOnFailure.map(testOf)));
    // A test that is deleted or emptied may be on its way to another file or a helper, so that waits for the next check.
    this.#raise(({ how, wasFailing }) => how === 'skipped' || (wasFailing && how !== 'deleted'));
  }

  checked(): void {
    this.#raise((weakening) => !this.#mayHaveMoved(weakening));
  }

  closing(): void {
    this.#raise((weakening) => !this.#mayHaveMoved(weakening));
  }

  /** What the user saved between two of the agent's changes is not the agent's doing. */
  async #takeInOthersEdits(changes: Change[]): Promise<void> {
    const between = changes.flatMap(({ path, by, before }) => {
      const known = this.#files.get(path);
      const edit = known && { path, by, before: known.after, after: before };
      return edit && !isUndone(edit) ? edit : [];
    });
    for (const edit of between) this.#follow(edit);
    if (between.length > 0) await this.#update();
  }

  /** When a log has lost track of a file, the comparison starts again from what it shows next. */
  #follow(change: Change): void {
    if (!isComparable(change)) this.#lost.add(change.path);
    const known = this.#files.get(change.path);
    const net = known && { ...change, before: known.before };
    this.#files.set(change.path, net && (isComparable(net) || !isComparable(change)) ? net : change);
  }

  async #compare(changes: Change[], failed: CheckRun[]): Promise<Weakening[]> {
    const compared = changes.filter((change) => isComparable(change) && !isUndone(change));
    if (!compared.some(({ before }) => before)) return [];
    const texts = await this.#versions.read(compared);
    const found = await weakenedTests(
      texts,
      failed.flatMap(({ failures }) => failures),
    );
    const excerpts = texts.filter(
      ({ partial, path }) => partial && !this.#lost.has(path) && !found.some((one) => one.path === path),
    );
    for (const excerpt of excerpts) found.push(...(await weakenedLooseLines(excerpt, failed)));
    return found;
  }

  /** A failing test counts as changed only if this very call changed it, and not one before it had failed. */
  async #update(call?: Call, changedOnFailure = new Set<string>()): Promise<void> {
    const found = (await this.#compare([...this.#files.values()], [...this.#failed])).filter(
      (one) =>
        !one.wasFailing ||
        one.how === 'skipped' ||
        one.how === 'deleted' ||
        changedOnFailure.has(testOf(one)) ||
        this.#found.has(causeOf(one)),
    );
    const standing = new Set(found.map(testOf));
    for (const [cause, { weakening }] of this.#found) {
      const file = this.#files.get(weakening.path);
      // A test that was switched off and is then deleted is not mended.
      if (standing.has(testOf(weakening)) || (file && !isComparable(file))) continue;
      this.#found.delete(cause);
      this.#turn.mend(cause);
    }
    for (const weakening of found) {
      if (!this.#found.has(causeOf(weakening))) this.#found.set(causeOf(weakening), { weakening, call });
    }
  }

  /** A log does not show what a command wrote to another file of tests. */
  #mayHaveMoved({ how, path }: Weakening): boolean {
    const isUnseen = (change: Change) => change.path !== path && change.after && !isComparable(change);
    return how === 'deleted' && [...this.#files.values()].some(isUnseen);
  }

  #raise(isDue: (weakening: Weakening) => boolean): void {
    const due = [...this.#found.values()].filter(({ weakening, call, raised }) => call && !raised && isDue(weakening));
    for (const group of Map.groupBy(due, ({ weakening, call }) => `${call?.callId} ${weakening.how}`).values()) {
      const found = group.map(({ weakening }) => weakening);
      const evidence = found.map(({ test, code, path, line }) => ({
        text: code?.includes(test) ? code : [test, code].filter(Boolean).join(': '),
        path,
        line,
      }));
      const finding = {
        text: describeWeakenings(found, group[0]?.call?.failed.at(-1)?.failed ?? 0),
        evidence,
        causes: found.map(causeOf),
      };
      this.#turn.raise({ kind: 'weakened', ...finding }, group[0]?.call);
      for (const entry of group) entry.raised = true;
    }
  }
}
