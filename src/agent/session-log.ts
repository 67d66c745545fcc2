import { EventEmitter } from 'node:events';
import { Replay } from '../context/replay.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { EventBody, SessionEvent } from '../protocol/events.ts';
import { foldLive, type Live, type LiveUpdate, nothingLive } from '../protocol/live.ts';
import { Problem } from '../protocol/problem.ts';
import {
  emptySessionState,
  foldSessionState,
  type SessionState,
  type SessionSummary,
  summaryOf,
} from '../protocol/session-state.ts';

/** One session's events and the folds over them. An event is committed before anyone hears of it. */
export class SessionLog extends EventEmitter<{ events: [SessionEvent[]]; live: [LiveUpdate]; summarising: [] }> {
  readonly id: string;
  readonly project: string;
  state: SessionState;
  live: Live = nothingLive;
  readonly #ledger: Ledger;
  #replay: Replay;
  #release?: () => void;
  #holders = 0;

  constructor(ledger: Ledger, project: string, id: string) {
    super();
    this.id = id;
    this.project = project;
    this.#ledger = ledger;
    const events = ledger.events(id);
    this.state = events.reduce(foldSessionState, emptySessionState);
    this.#replay = new Replay(events, ledger.blobs);
  }

  get conversation() {
    return this.#replay.conversation;
  }

  get memory() {
    return this.#replay.memory;
  }

  get requests() {
    return this.#replay.requests;
  }

  /** Something waits that is worth a step of its own: an interjection, or a sub-agent's answer. */
  get hasNews(): boolean {
    const { queue, queuedNotes } = this.state;
    return (
      queue.some(({ delivery }) => delivery === 'interject') ||
      queuedNotes.some(({ topic }) => topic === 'agent-report')
    );
  }

  /** Takes in what other processes have stored. */
  catchUp(): void {
    this.#publish(this.#ledger.events(this.id, this.state.seq));
  }

  /** Makes this process the session's writer until the returned function is called. Undefined when another is. */
  tryHold(): (() => void) | undefined {
    if (this.#holders === 0) {
      this.#release = this.#ledger.claim(this.id);
      if (!this.#release) return undefined;
      this.catchUp();
    }
    this.#holders++;
    return () => {
      if (--this.#holders === 0) this.#release?.();
    };
  }

  hold(): () => void {
    const release = this.tryHold();
    if (release) return release;
    throw new Problem('session.busy', 'This session is running in another Sightline process. Stop it there, or wait.');
  }

  /** Stores the events together, or none of them. */
  append(...bodies: EventBody[]): void {
    if (bodies.length === 0) return;
    const release = this.hold();
    try {
      const at = Date.now();
      const events = bodies.map((body, index) => ({
        ...body,
        sessionId: this.id,
        seq: this.state.seq + 1 + index,
        at,
      }));
      this.#ledger.append(this.summary(events.reduce(foldSessionState, this.state)), events);
      this.#publish(events);
    } finally {
      release();
    }
  }

  summary(state = this.state): SessionSummary {
    return summaryOf(this.id, this.project, state);
  }

  show(update: LiveUpdate): void {
    this.live = foldLive(this.live, update);
    this.emit('live', update);
  }

  #publish(events: SessionEvent[]): void {
    if (events.length === 0) return;
    this.state = events.reduce(foldSessionState, this.state);
    if (events.some((event) => event.type === 'session.rewound')) {
      const all = this.#ledger.events(this.id).filter((event) => event.seq <= this.state.seq);
      this.#replay = new Replay(all, this.#ledger.blobs);
    } else for (const event of events) this.#replay.add(event);
    this.emit('events', events);
  }
}
