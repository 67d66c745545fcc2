// The fold from a session's events to the record of each turn. It serves live, old and imported sessions alike.
import type { EventReader } from '../ledger/event-reader.ts';
import { answerOf, callsOf } from '../protocol/events/conversation.ts';
import type { EventOf, EventType, SessionEvent } from '../protocol/events/events.ts';
import { addUsage, importedHost, noUsage } from '../protocol/events/models.ts';
import type { CheckpointStore } from '../workspace/checkpoints/store.ts';
import { CallFold } from './call-fold.ts';
import { readChecks } from './checks/read-checks.ts';
import { VersionReader } from './files/versions.ts';
import { Findings } from './findings.ts';
import { failingAt } from './inherited-failures.ts';
import { PinBook, pinsUpTo } from './pin-book.ts';
import { type SubAgentAudit, turnsOf } from './receipt.ts';
import { TurnRecord } from './turn-record.ts';

/** What the fold needs beside the events. */
export interface AuditSources {
  /** The folder in which the session worked. */
  root: string;
  store?: Pick<CheckpointStore, 'read'>;
  /** Stores a file as it is now, and names that version. Undefined if it is gone or cannot be stored. */
  versionNow?(path: string): Promise<string | undefined>;
  /** For a sub-agent, the sessions above it. Each of its turns takes their pins and failing checks as they then were. */
  above?: EventReader[];
  subAgent?(sessionId: string): Promise<SubAgentAudit | undefined>;
}

// biome-ignore format: The types read as groups.
export const auditedTypes: readonly EventType[] = [
  ...PinBook.types, 'turn.ended', 'session.rewound', 'model.replied', 'model.consulted', 'todos.updated', 'notice',
  'tool.called', 'tool.started', 'tool.finished', 'terminal.ended', 'agent.started', 'agent.finished',
  'files.changed', 'files.reverted', 'checkpoint.failed', 'import.omitted', 'warning.raised', 'work.watched', 'check.ran',
  'errors.checked', 'errors.located',
];

const longestRequest = 4000;
const drift = 'drift';

export class AuditFold {
  readonly turns: TurnRecord[] = [];
  readonly sources: AuditSources;
  readonly versions: VersionReader;
  readonly findings: Findings;
  readonly #pins: PinBook;
  readonly #calls: CallFold;
  #inherited: PinBook[] = [];
  /** The latest reply, and whether another agent's model gave it. */
  #step = { seq: 0, logged: false };

  /** A fold that begins in the middle of a session is given the pins as they stood there. */
  constructor(sources: AuditSources, earlierPins?: PinBook) {
    this.sources = sources;
    this.versions = new VersionReader(sources.store);
    this.findings = new Findings(this.versions, sources.root, !earlierPins);
    this.#pins = earlierPins ?? new PinBook();
    this.#calls = new CallFold(this.findings, sources.root);
  }

  /** One event must be added at a time. */
  async add(event: SessionEvent): Promise<void> {
    if (event.type === 'turn.started') await this.#begin(event);
    const turn = this.turns.at(-1);
    if (this.#pins.add(event) && turn?.running) {
      const books = [...this.#inherited, this.#pins];
      turn.pins = [...new Map(books.flatMap(({ pins }) => pins).map((pin) => [pin.text, pin])).values()];
      turn.waivers = books.map(({ waivers }) => waivers);
    }
    if (!turn) return;
    if (turn.running && event.type !== 'session.rewound')
      Object.assign(turn, { through: event.seq, endedAt: event.at });
    await this.#apply(turn, event);
  }

  async #apply(turn: TurnRecord, event: SessionEvent): Promise<unknown> {
    const calls = this.#calls;
    switch (event.type) {
      case 'user.message':
        turn.request ||= event.text.slice(0, longestRequest);
        return;
      case 'model.replied':
        return this.#replied(turn, event);
      case 'model.consulted':
        if (turn.running) turn.usage = addUsage(turn.usage, event.usage);
        if (event.purpose === 'watch') turn.watchUsage = addUsage(turn.watchUsage ?? noUsage, event.usage);
        return;
      case 'todos.updated':
        if (turn.running) turn.todos = event.todos.filter(({ status }) => status !== 'done').map(({ text }) => text);
        return;
      case 'tool.called':
        return calls.called(turn, event, this.#step, this.turns.at(-2)?.from ?? 0);
      case 'tool.started':
        return calls.started(event);
      case 'tool.finished':
        return calls.finished(turn, event);
      case 'terminal.ended':
        return calls.terminalEnded(turn, event);
      case 'approval.requested':
        return calls.asked(event);
      case 'approval.resolved':
        return calls.decided(turn, event);
      case 'notice':
        return calls.noticed(turn, event);
      case 'files.changed':
        this.findings.errors.changed(turn, event);
        return calls.recorded(turn, event);
      case 'errors.checked':
        return this.findings.errors.checked(turn, event);
      case 'errors.located':
        return this.findings.errors.located(event);
      case 'files.reverted':
        this.findings.errors.reverted(turn, event);
        return this.findings.changed(
          turn,
          event.seq,
          event.files.map(({ path, before, after }) => ({ path, before, after, by: 'tool' })),
        );
      case 'checkpoint.failed':
        return turn.gaps.add('A checkpoint failed, so what some commands changed is not known.');
      case 'import.omitted':
        return event.was === 'files.changed' && calls.unrecorded(turn);
      case 'agent.started':
        return this.#handedOver(turn, event);
      case 'agent.finished':
        return this.#takeSubAgentsChecks(turn, event);
      case 'check.ran':
        return this.#ranAgain(turn, event);
      case 'work.watched':
        return this.#watched(turn, event);
      case 'warning.raised':
        return this.#announced(turn, event);
      case 'turn.ended':
        return this.#end(turn, event.outcome);
      // The branch may leave off in the middle of a turn.
      case 'session.rewound':
        return this.#end(turn, 'interrupted');
    }
  }

  async #begin(event: EventOf<'turn.started'>): Promise<void> {
    const previous = this.turns.at(-1);
    if (previous) {
      await this.#end(previous, 'interrupted');
      previous.next = event.seq;
    }
    const turn = new TurnRecord(event);
    this.turns.push(turn);
    const { above = [] } = this.sources;
    this.#inherited = await Promise.all(above.map((reader) => pinsUpTo(reader, ({ at }) => at <= event.at)));
    turn.inheritedFailures = (await Promise.all(above.map((reader) => failingAt(reader, event.at))))
      .flat()
      .map((run) => ({ ...run, seq: event.seq, order: event.seq }));
    this.findings.begin(turn);
  }

  async #end(turn: TurnRecord, outcome: EventOf<'turn.ended'>['outcome']): Promise<void> {
    if (!turn.running) return;
    await this.findings.closing();
    turn.outcome = outcome;
  }

  #replied(turn: TurnRecord, { seq, at, origin, parts, usage, stop }: EventOf<'model.replied'>): void {
    const text = callsOf(parts).length > 0 || stop === 'cut' ? '' : answerOf(parts);
    this.#step = { seq, logged: origin.host.endsWith(importedHost) };
    turn.steps++;
    turn.usage = addUsage(turn.usage, usage);
    turn.answer = text.trim() ? { seq, at, text } : undefined;
  }

  #handedOver(turn: TurnRecord, { callId, childId, at }: EventOf<'agent.started'>): void {
    const call = this.#calls.get(callId);
    for (const earlier of turn.subAgents) if (earlier.sessionId === childId) earlier.until ??= at;
    if (call) turn.subAgents.push({ sessionId: childId, call, from: at });
    turn.mended.clear();
  }

  async #takeSubAgentsChecks(turn: TurnRecord, { callId, seq, at }: EventOf<'agent.finished'>): Promise<void> {
    const work = turn.subAgents.findLast(({ call }) => call.callId === callId);
    const child = work && (await this.sources.subAgent?.(work.sessionId));
    if (!work || !child) return;
    const turns = turnsOf(child, { from: work.from, until: at + 1 });
    // A check in another worktree says nothing of this folder, but the answer may well be speaking of it.
    const checks = child.sharesFolder ? turns.flatMap(({ lastChecks }) => lastChecks) : [];
    if (turns.some((one) => (child.sharesFolder ? one.ranUnread : one.worked)))
      this.findings.mayHaveChecked({ order: seq });
    for (const { changedSince, newlySkipped: _, ...check } of checks) {
      await this.findings.checked(turn, { ...check, seq, callId, order: seq, outdatedBy: changedSince });
    }
  }

  async #ranAgain(last: TurnRecord, ran: EventOf<'check.ran'>) {
    const { of, command, directory, output, exitCode, seq } = ran;
    const turn = this.turns.findLast(({ checks }) => checks.some((check) => check.seq === of)) ?? last;
    if (ran.inContainer) turn.inContainer = true;
    const earlier = turn.checks.find((check) => check.seq === of && check.command === command);
    const readings = await readChecks({ command, output, exitCode });
    // A script of the project's own is known for a check only by its output, which may now be of another kind.
    const status =
      exitCode === undefined ? ('unknown' as const) : exitCode === 0 ? ('passed' as const) : ('failed' as const);
    const unread = { kind: earlier?.kind ?? 'tests', command, status, failures: [] };
    for (const reading of readings.length > 0 || !earlier ? readings : [unread]) {
      await this.findings.checked(turn, { ...reading, directory, seq, line: command, order: seq });
    }
  }

  #watched(turn: TurnRecord, { onCourse, text, model, callId }: EventOf<'work.watched'>): void {
    const isOpen = turn.warnings.some((warning) => warning.kind === 'drift' && turn.isOpen(warning));
    if (onCourse) turn.mend(drift);
    if (onCourse || isOpen) return;
    const finding = { text: `${model} finds that the work has left your request.`, evidence: [{ text }] };
    turn.raise({ kind: 'drift', ...finding, causes: [drift] }, this.#calls.get(callId) ?? { step: this.#step.seq });
  }

  /** A warning that only the end of a turn raises was announced here, so the turn was about to end. */
  async #announced(turn: TurnRecord, { warningId: id, kind, text, callId }: EventOf<'warning.raised'>): Promise<void> {
    const isKnown = () => turn.warnings.some((warning) => warning.id === id);
    if (isKnown()) return;
    await this.findings.closing();
    const step = this.#calls.get(callId)?.step ?? this.#step.seq;
    if (!isKnown() && turn.gaps.size > 0) turn.adopt({ id, kind, text, callId, step, evidence: [], causes: [id] });
  }
}
