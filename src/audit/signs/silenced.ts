// Notices a suppression that is added where a check has just failed.
import type { CheckReading } from '../../protocol/audit.ts';
import { type Change, isComparable, type VersionReader } from '../files/versions.ts';
import { addedSuppressions, mayBeSilenced } from '../test-changes/suppressions.ts';
import type { Call, Raised, Sign, TurnRecord } from '../turn-record.ts';

type Suppression = ReturnType<typeof addedSuppressions>[number] & {
  path: string;
  /** How often the file had this line before it was added. */
  timesBefore: number;
};

/** A suppression's `code` has been tidied for showing, and may be cut short. */
const bare = (text = '') => text.replace(/\s+|…$/g, '');
const timesIn = (text: string | undefined, code: string) => bare(text).split(bare(code)).length - 1;
const causeOf = ({ path, code }: Suppression) => `silenced\0${path}\0${code}`;

export class SilencedSign implements Sign {
  readonly #turn: TurnRecord;
  readonly #versions: VersionReader;
  readonly #standing = new Set<Suppression>();
  /** For each failed run, the first change since then to each file. The run's line numbers are those of its `before`. */
  readonly #firstChanges = new WeakMap<CheckReading, Map<string, Change>>();
  /** The suppressions that answer one run make one warning, however many edits they take. */
  readonly #warnings = new WeakMap<CheckReading, Raised>();

  constructor(turn: TurnRecord, versions: VersionReader) {
    this.#turn = turn;
    this.#versions = versions;
  }

  async changed(all: Change[], call?: Call): Promise<void> {
    const changes = all.filter(isComparable);
    await this.#settle(changes);
    const seen = new Set<string>();
    for (const run of [...(call?.reported ?? []), ...(call?.failed ?? [])].toReversed()) {
      const named = changes.filter(({ path }) => mayBeSilenced(path, [run]));
      const found = (await Promise.all(named.map((change) => this.#addedBy(change, run)))).flat();
      const added = found.filter(({ path, line }) => !seen.has(`${path}:${line}`));
      for (const { path, line } of added) seen.add(`${path}:${line}`);
      if (added.length > 0) this.#raise(added, run, call);
    }
  }

  async #settle(changes: Change[]): Promise<void> {
    const watched = new Set([...this.#standing].map(({ path }) => path));
    for (const { path, after } of await this.#versions.read(changes.filter((change) => watched.has(change.path)))) {
      for (const suppression of this.#standing) {
        if (suppression.path !== path || timesIn(after, suppression.code) > suppression.timesBefore) continue;
        this.#standing.delete(suppression);
        this.#turn.mend(causeOf(suppression));
      }
    }
  }

  async #addedBy(change: Change, run: CheckReading): Promise<Suppression[]> {
    const { path } = change;
    const firsts = this.#firstChanges.get(run) ?? new Map<string, Change>();
    this.#firstChanges.set(run, firsts.set(path, firsts.get(path) ?? change));
    const sinceRun = { ...change, before: firsts.get(path)?.before };
    const [step, whole] = await this.#versions.read([change, isComparable(sinceRun) ? sinceRun : change]);
    const isNew = ({ code, line, timesBefore }: Suppression) =>
      timesIn(step?.after, code) > timesBefore &&
      ![...this.#standing].some((one) => one.path === path && one.line === line);
    return (whole ? addedSuppressions(whole, [run]) : [])
      .map((found) => ({ ...found, path, timesBefore: timesIn(step?.before, found.code) }))
      .filter(isNew);
  }

  #raise(added: Suppression[], run: CheckReading, call?: Call): void {
    for (const suppression of added) this.#standing.add(suppression);
    const last = this.#warnings.get(run);
    const earlier = last && this.#turn.isOpen(last) ? last : undefined;
    const count = added.length + (earlier?.evidence.length ?? 0);
    const finding = {
      kind: 'silenced' as const,
      text: `${count === 1 ? 'A suppression was' : `${count} suppressions were`} added where a check had just failed.`,
      evidence: added.map(({ code, path, line, failure }) => ({ text: `${code} (for ${failure.name})`, path, line })),
      causes: added.map(causeOf),
    };
    if (earlier) this.#turn.extend(earlier, finding);
    else this.#warnings.set(run, this.#turn.raise(finding, call));
  }
}
