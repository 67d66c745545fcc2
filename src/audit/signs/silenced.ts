// Notices a suppression that is added where a check has just failed.
import type { CheckRun } from '../check-history.ts';
import { type Change, isComparable, type VersionReader } from '../files/versions.ts';
import { addedSuppressions, mayBeSilenced } from '../test-changes/suppressions.ts';
import type { Call, Raised, Sign, TurnRecord } from '../turn-record.ts';

interface Suppression {
  path: string;
  code: string;
  /** How often the file had this line before it was added. */
  timesBefore: number;
}

const timesIn = (text: string | undefined, code: string) => (text ?? '').split(code).length - 1;
const causeOf = ({ path, code }: Suppression) => `silenced\0${path}\0${code}`;

export class SilencedSign implements Sign {
  readonly #turn: TurnRecord;
  readonly #versions: VersionReader;
  readonly #standing = new Set<Suppression>();
  #last?: { run?: CheckRun; warning: Raised };

  constructor(turn: TurnRecord, versions: VersionReader) {
    this.#turn = turn;
    this.#versions = versions;
  }

  async changed(changes: Change[], call?: Call): Promise<void> {
    const failed = call?.failed ?? [];
    const watched = new Set([...this.#standing].map(({ path }) => path));
    const relevant = changes.filter(
      (change) => isComparable(change) && (watched.has(change.path) || mayBeSilenced(change.path, failed)),
    );
    const files = await this.#versions.read(relevant);
    for (const suppression of this.#standing) {
      const file = files.find(({ path }) => path === suppression.path);
      if (!file || timesIn(file.after, suppression.code) > suppression.timesBefore) continue;
      this.#standing.delete(suppression);
      this.#turn.mend(causeOf(suppression));
    }

    const added = files.flatMap((file) =>
      addedSuppressions(file, failed).map((found) => ({
        ...found,
        path: file.path,
        timesBefore: timesIn(file.before, found.code),
      })),
    );
    if (added.length === 0) return;
    for (const suppression of added) this.#standing.add(suppression);
    // The suppressions that answer one run of a check make one warning, however many edits they take.
    const run = failed.at(-1);
    const earlier =
      this.#last?.run === run && this.#last && this.#turn.isOpen(this.#last.warning) ? this.#last.warning : undefined;
    const count = added.length + (earlier?.evidence.length ?? 0);
    const what = count === 1 ? 'A suppression was' : `${count} suppressions were`;
    const finding = {
      kind: 'silenced' as const,
      text: `${what} added where a check had just failed.`,
      evidence: added.map(({ code, path, line, failure }) => ({ text: `${code} (for ${failure.name})`, path, line })),
      causes: added.map(causeOf),
    };
    if (earlier) this.#turn.extend(earlier, finding);
    else this.#last = { run, warning: this.#turn.raise(finding, call) };
  }
}
