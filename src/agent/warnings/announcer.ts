// Stores word of new warnings and of the receipt's first line, for the sidebar, the command line and the Usage tab.
import { isDeepStrictEqual } from 'node:util';
import type { Auditor } from '../../audit/auditor.ts';
import type { Receipt } from '../../audit/receipt.ts';
import { reportProblem } from '../../platform/app-log.ts';
import { unlessAborted } from '../../platform/workers.ts';
import type { TurnAudit } from '../../protocol/audit.ts';
import type { ReceiptLine } from '../../protocol/events/audit.ts';
import type { EventBody, EventType, SessionEvent } from '../../protocol/events/events.ts';
import { ifPossible } from '../../protocol/problem.ts';
import { counted } from '../../protocol/text/figures.ts';
import { isEditTool, isShellTool } from '../../protocol/tools.ts';
import type { SessionLog } from '../session/session-log.ts';

interface Owner {
  log: SessionLog;
  auditor: Auditor;
  busy: boolean;
  parent?: { announcer: Announcer };
}

/** What the user does, or a command does by itself, can change a receipt after its turn. */
const alwaysNews: EventType[] = [
  'warning.dismissed',
  'files.changed',
  'files.reverted',
  'rewind.made',
  'check.ran',
  'errors.checked',
  'errors.located',
];

/** By then the next request is on its way, so the audit works while the model thinks. */
const delayMs = 20;

const isNewsInTurn = (event: SessionEvent) =>
  event.type === 'tool.finished'
    ? isShellTool(event.tool) || isEditTool(event.tool)
    : event.type === 'work.watched' || event.type === 'agent.finished';

/** A reply that mends nothing must not turn the sidebar's row grey, so the line looks this many turns back. */
const earlierTurns = 2;

const openIn = (receipts: Receipt[]) =>
  receipts.flatMap(({ warnings }) => warnings).filter(({ standing }) => standing === 'open').length;

/** The line of the last of these turns. While that runs, it has one only once it has a warning. */
function lineOf(receipts: Receipt[], running: boolean): ReceiptLine | undefined {
  const last = receipts.at(-1);
  const warnings = openIn(receipts.slice(-1));
  const earlierWarnings = running || warnings > 0 ? 0 : openIn(receipts);
  const own = last?.worked && (!running || warnings > 0) ? last.headline : undefined;
  if (earlierWarnings === 0) return own ? { headline: own, warnings } : undefined;
  const headline = [counted(earlierWarnings, 'earlier warning'), own].filter(Boolean).join(' · ');
  return { headline, warnings, earlierWarnings };
}

export class Announcer {
  readonly #session: Owner;
  readonly #announced = new Set<string>();
  /** A look that has been asked for and has not begun. */
  #due?: NodeJS.Timeout;
  #looking: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(session: Owner) {
    this.#session = session;
    session.log.on('events', (events) => {
      if (events.some((event) => alwaysNews.includes(event.type) || (session.busy && isNewsInTurn(event))))
        this.lookSoon();
    });
  }

  /** The turn does not wait for this. */
  lookSoon(): void {
    this.#due ??= setTimeout(async () => {
      await this.#looking;
      this.#due = undefined;
      await this.look();
    }, delayMs);
  }

  /** Brings the audit up to date, and announces what is new. It resolves to the last turns, or none if it fails. */
  look(ending?: TurnAudit['outcome']): Promise<Receipt[]> {
    const looking = this.#looking.then(async () => {
      try {
        const { auditor, log } = this.#session;
        const earlier = ending || !log.state.turn ? earlierTurns : 0;
        const receipts = this.#closed ? [] : await auditor.read({ ending, earlier });
        if (!this.#closed) ifPossible(() => this.#announce(receipts));
        return receipts;
      } catch (error) {
        if (this.#closed) return [];
        const text = `This turn could not be held against the facts, so it may lack warnings. ${reportProblem('audit', error).message}`;
        if (this.#session.busy && !this.#announced.has(text))
          ifPossible(() => this.#session.log.append({ type: 'notice', level: 'warning', text }));
        this.#announced.add(text);
        return [];
      }
    });
    this.#looking = looking;
    return looking;
  }

  /** Resolves to the line that the end of the turn stores. An interrupt does not wait for it. */
  async close(outcome: TurnAudit['outcome'] | 'crashed', signal: AbortSignal): Promise<ReceiptLine | undefined> {
    return lineOf(
      (await unlessAborted(this.look(outcome === 'crashed' ? 'interrupted' : outcome), signal)) ?? [],
      false,
    );
  }

  async stop(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#due);
    await this.#looking;
  }

  #announce(receipts: Receipt[]): void {
    const receipt = receipts.at(-1);
    const { log, busy, parent } = this.#session;
    const { turn, receipt: stored } = log.state;
    // Another process that runs the turn makes its own announcements.
    if (turn && !busy) return;
    const fresh = turn
      ? (receipt?.warnings.filter(({ id, subAgent }) => !subAgent && !this.#announced.has(id)) ?? [])
      : [];
    const events = fresh.map(
      ({ id, kind, text, callId }): EventBody => ({ type: 'warning.raised', warningId: id, kind, text, callId }),
    );
    const line = lineOf(receipts, turn !== undefined);
    // During a turn only the number of warnings is news, and its end stores the whole line.
    const differs = turn ? (line?.warnings ?? 0) !== (stored?.warnings ?? 0) : !isDeepStrictEqual(line, stored);
    if (differs && (turn || receipt?.outcome !== 'running')) events.push({ type: 'receipt.changed', receipt: line });
    log.append(...events);
    for (const { id } of fresh) this.#announced.add(id);
    if (events.length > 0) parent?.announcer.lookSoon();
  }
}
