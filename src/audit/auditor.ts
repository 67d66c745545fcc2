// Keeps the audit of one stored session. It reads the ledger only when it is asked, a page at a time.
import { Mutex } from 'async-mutex';
import { type EventReader, withoutBlocking } from '../ledger/event-reader.ts';
import type { TurnAudit } from '../protocol/audit.ts';
import { AuditFold, type AuditSources, auditedTypes } from './audit-fold.ts';
import { pinsUpTo } from './pin-book.ts';
import { type Receipt, receiptOf } from './receipt.ts';

/** In events, how far a turn's audit looks back for earlier checks, and an old turn's ahead for what settles it. */
const horizon = 2000;
/** A fold is begun afresh when it holds more ended turns than this before those that are asked for. */
const mostEarlierTurns = 200;

interface Question {
  /** The turns that have an event in this stretch. Without `from`, the last turn. */
  from?: number;
  through?: number;
  /** This many turns before those are included too, as far as they are folded already. */
  earlier?: number;
  countLines?: boolean;
  /** The running turn is about to end in this way, so what waits for its end is judged now. */
  ending?: TurnAudit['outcome'];
}

interface Reading {
  fold: AuditFold;
  /** It holds the events after `after`, up to `through`. */
  after: number;
  through: number;
  /** The last rewind that it knows of. */
  rewind?: number;
}

export class Auditor {
  readonly #log: { reader: EventReader; state: { seq: number } };
  readonly #sources: AuditSources;
  readonly #busy = new Mutex();
  /** One reading follows the end of the session, and another serves a user who has scrolled far back. */
  #readings: { recent?: Reading; old?: Reading } = {};

  constructor(log: { reader: EventReader; state: { seq: number } }, sources: AuditSources) {
    this.#log = log;
    this.#sources = sources;
  }

  read(question: Question = {}): Promise<Receipt[]> {
    return this.#busy.runExclusive(async () => {
      try {
        return await this.#read(question);
      } catch (error) {
        // A fold that has taken in half an event cannot go on.
        this.forget();
        throw error;
      }
    });
  }

  forget(): void {
    this.#readings = {};
  }

  async #read({ countLines, ending, earlier = 0, ...stretch }: Question): Promise<Receipt[]> {
    const { reader, state } = this.#log;
    const { from = state.seq, through = state.seq } = stretch;
    const [[nextTurn] = []] = reader.branch({ types: ['turn.started'], after: through + horizon }, state.seq);
    const reading = await this.#readingFor(nextTurn ? 'old' : 'recent', from);
    const end = Math.max(nextTurn ? nextTurn.seq - 1 : state.seq, reading.through);
    const { fold } = reading;
    const pages = reader.branch({ types: auditedTypes, after: reading.through, through: end }, state.seq);
    for await (const event of withoutBlocking(pages)) await fold.add(event);
    reading.through = end;
    const { subAgent, versionNow } = this.#sources;
    // During a turn, a difference on disk may be a command's change that is yet to be recorded.
    if (versionNow && (ending || !fold.turns.at(-1)?.running) && end === state.seq)
      await fold.findings.lookAtDisk(versionNow);
    if (ending) await fold.findings.closing();

    const endsAfterFrom = (index: number) => (fold.turns[index + earlier]?.next ?? Number.POSITIVE_INFINITY) > from;
    const turns = fold.turns.filter((turn, index) => turn.from <= through && endsAfterFrom(index));
    const sources = {
      files: fold.findings.files,
      errors: fold.findings.errors,
      dismissed: this.#dismissed(),
      subAgent,
      versions: countLines ? fold.versions : undefined,
    };
    const receipts: Receipt[] = [];
    for (const turn of turns) receipts.push(await receiptOf(turn, sources, turn.running ? ending : undefined));
    return receipts;
  }

  async #readingFor(place: 'recent' | 'old', from: number): Promise<Reading> {
    const { reader } = this.#log;
    const [[lastRewind] = []] = reader.pages({ types: ['session.rewound'], newestFirst: true });
    const known = this.#readings[place];
    const serves = known && known.rewind === lastRewind?.seq && (known.after === 0 || known.after < from);
    const earlier = known?.fold.turns.findLastIndex((turn) => turn.from <= from) ?? 0;
    if (
      serves &&
      (place === 'recent' || from <= known.through) &&
      (earlier <= mostEarlierTurns || known.fold.turns.at(-1)?.running)
    )
      return known;

    const start = reader.last('turn.started', from)?.seq ?? 0;
    const [[first] = []] = reader.branch({ types: ['turn.started'], after: Math.max(start - horizon, 0) });
    const after = first && reader.last('turn.started', first.seq - 1) ? first.seq - 1 : 0;
    const fold = new AuditFold(
      this.#sources,
      after > 0 ? await pinsUpTo(reader, ({ seq }) => seq <= after) : undefined,
    );
    this.#readings[place] = { fold, after, through: after, rewind: lastRewind?.seq };
    return this.#readings[place];
  }

  /** A dismissal holds on every branch. */
  #dismissed(): Set<string> {
    const dismissed = new Set<string>();
    for (const { warningId, dismissed: is } of [...this.#log.reader.pages({ types: ['warning.dismissed'] })].flat()) {
      if (is) dismissed.add(warningId);
      else dismissed.delete(warningId);
    }
    return dismissed;
  }
}
