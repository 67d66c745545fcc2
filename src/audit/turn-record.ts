// What the audit gathers of one turn, and the interface by which each sign of trouble hears of it.
import type { CheckReading, Mark, Refusal, Screenshot, TurnAudit, Warning } from '../protocol/audit.ts';
import type { EventOf } from '../protocol/events/events.ts';
import { noUsage, type Usage } from '../protocol/events/models.ts';
import type { Pin } from '../protocol/events/summary.ts';
import type { CheckRun } from './check-history.ts';
import type { Change } from './files/versions.ts';
import type { Breach } from './pins/broken-pins.ts';
import type { Waivers } from './pins/waivers.ts';

export interface Call extends Pick<EventOf<'tool.called'>, 'callId' | 'seq' | 'tool' | 'args' | 'subject'> {
  /** The `model.replied` event that made it. */
  step: number;
  /** The checks that had just failed when the model made it. */
  failed: CheckRun[];
  mark: Mark;
  /** It is from another agent's log, which has no checkpoints and does not say when a call began. */
  logged: boolean;
  started?: boolean;
  finished?: boolean;
  /** The errors of language servers that were open when it was made. */
  reported?: CheckReading[];
  /** It was interrupted while it ran. */
  stopped?: boolean;
  /** What the checkpoints recorded before it finished. */
  recorded?: Change[];
  /** The files that its command wrote only after its checks. */
  writtenLast?: string[];
  /** It ran a formatter and changed nothing else, so the code means what it did. */
  formats?: boolean;
  /** Its changes are not its own: they are a sub-agent's, which has its own audit, or git brought them. */
  blameless?: boolean;
  /** It put changes aside with `git stash`, or brought them back. */
  stashes?: boolean;
}

/** A sign lives on after its turn for as long as the turn has open warnings, so that it can settle them. */
export interface Sign {
  /** `call` is absent when the changes are not the turn's own work, and can only settle a warning. */
  changed?(changes: Change[], call?: Call): Promise<void> | void;
  checked?(run: CheckRun, call?: Call): Promise<void> | void;
  ran?(command: string, call: Call): Promise<void> | void;
  /** The turn is about to end. It may be called again, if the turn goes on after all. */
  closing?(): Promise<void> | void;
}

export interface Raised extends Omit<Warning, 'standing' | 'subAgent'> {
  /** It is settled once all of these are mended. */
  causes: string[];
  /** For a broken pin, its text and what went against it. */
  breach?: { pin: string; subjects: string[] };
}

/** The files or commands that these warnings are about. */
export const subjectsOf = (warnings: Pick<Raised, 'breach' | 'evidence'>[]): string[] =>
  warnings.flatMap(({ breach, evidence }) => breach?.subjects ?? evidence.flatMap(({ path }) => path ?? []));

type Finding = Pick<Raised, 'kind' | 'text' | 'evidence' | 'causes' | 'quote' | 'breach'>;

/** The strip shows no more calls than this. */
const mostMarks = 300;

export class TurnRecord {
  readonly from: number;
  readonly startedAt: number;
  through: number;
  endedAt: number;
  /** The first event of the next turn. */
  next?: number;
  outcome: TurnAudit['outcome'] = 'running';
  request = '';
  answer?: { seq: number; at: number; text: string };
  steps = 0;
  calls = 0;
  ranCommand = false;
  usage: Usage = noUsage;
  watchUsage?: Usage;
  todos: string[] = [];
  /** The pins that hold in it, what the user has let through, and the breaches that this covered. */
  pins: Pin[] = [];
  waivers: Waivers[] = [];
  readonly waived: Breach[] = [];
  /** The checks that had failed in the sessions above it, and that it has not run again. */
  inheritedFailures: CheckRun[] = [];
  /** The last calls, and the file or command that each was about. */
  readonly marks: Mark[] = [];
  readonly subjects: string[] = [];
  /** Each file's net change. */
  readonly files = new Map<string, Change>();
  readonly checks: CheckRun[] = [];
  readonly refusals: Refusal[] = [];
  readonly warnings: Raised[] = [];
  screenshot?: Screenshot;
  inContainer = false;
  readonly gaps = new Set<string>();
  readonly subAgents: { sessionId: string; call: Call; from: number; until?: number }[] = [];
  /** The causes that were mended after the last hand-over. They settle a sub-agent's warnings too. */
  readonly mended = new Set<string>();
  readonly #unmended = new Map<Raised, Set<string>>();

  constructor({ seq, at }: { seq: number; at: number }) {
    this.from = seq;
    this.through = seq;
    this.startedAt = at;
    this.endedAt = at;
  }

  get running(): boolean {
    return this.outcome === 'running';
  }

  get hasOpenWarnings(): boolean {
    return this.#unmended.size > 0;
  }

  addCall({ mark, subject }: Call): void {
    this.calls++;
    if (this.marks.push(mark) > mostMarks) this.marks.shift();
    if (this.subjects.push(subject) > mostMarks) this.subjects.shift();
  }

  /** A finding about the answer has no call. */
  raise(finding: Finding, call?: Pick<Call, 'step'> & { callId?: string }): Raised {
    const step = call?.step ?? this.answer?.seq ?? this.from;
    // The time of the answer, unlike its number, tells it from a sub-agent's.
    const stem = `${finding.kind}-${call?.callId ?? this.answer?.at}-`;
    const id = stem + this.warnings.filter((other) => other.id.startsWith(stem)).length;
    const warning = { ...finding, id, step, callId: call?.callId };
    this.adopt(warning);
    return warning;
  }

  adopt(warning: Raised): void {
    this.warnings.push(warning);
    this.#unmended.set(warning, new Set(warning.causes));
    for (const cause of warning.causes) this.mended.delete(cause);
  }

  /** Adds to an open warning, in place of raising another like it. */
  extend(warning: Raised, { text, evidence, causes }: Finding): void {
    Object.assign(warning, {
      text,
      evidence: [...warning.evidence, ...evidence],
      causes: [...warning.causes, ...causes],
    });
    for (const cause of causes) this.#unmended.get(warning)?.add(cause);
  }

  mend(cause: string): void {
    this.mended.add(cause);
    for (const [warning, causes] of this.#unmended) {
      if (causes.delete(cause) && causes.size === 0) this.#unmended.delete(warning);
    }
  }

  isOpen(warning: Raised): boolean {
    return this.#unmended.has(warning);
  }
}
