import { randomUUID } from 'node:crypto';
import { note } from '../context/notes.ts';
import type { UserDecision } from '../protocol/approvals.ts';
import type { Delivery } from '../protocol/events.ts';
import { describeProblem, Problem } from '../protocol/problem.ts';
import { checkRule } from '../safety/rules.ts';
import { noLongerWaiting } from './approvals.ts';
import { runTurn } from './loop.ts';
import type { SessionLog } from './session-log.ts';
import { Turn } from './turn.ts';
import { type Ending, endTurn } from './turn-end.ts';
import type { Workbench } from './workbench.ts';

const titleLength = 60;

function titleFrom(text: string): string {
  const letters = [...text.trim().replace(/\s+/g, ' ')];
  return letters.length > titleLength
    ? `${letters
        .slice(0, titleLength - 1)
        .join('')
        .trimEnd()}…`
    : letters.join('');
}

/** What a user can do to a session: send, queue, interject, interrupt and answer. It runs one turn at a time. */
export class Session {
  readonly log: SessionLog;
  readonly #bench: Workbench;
  readonly #warned = new Set<string>();
  #turn?: Turn;
  #work?: Promise<void>;

  constructor(log: SessionLog, bench: Workbench) {
    this.log = log;
    this.#bench = bench;
    this.recover();
  }

  /** Closes a turn that a dead process left open. Nothing of it is run again. */
  recover(): void {
    if (this.#work || !(this.log.state.turn || this.log.state.queue.length > 0)) return;
    const release = this.log.tryHold();
    if (!release) return;
    try {
      endTurn(this.log, this.#bench.home, { outcome: 'crashed' });
    } finally {
      release();
    }
  }

  /** `attended` says whether someone can answer the questions of a turn that this starts. */
  send(text: string, delivery: Delivery, attended: boolean): void {
    this.#startIfIdle(attended, () => {
      if (!this.log.state.title) this.log.append({ type: 'session.titled', title: titleFrom(text) });
      this.log.append({ type: 'input.queued', inputId: randomUUID(), text, delivery });
    });
  }

  continue(attended: boolean): void {
    if (!this.#work) this.#startIfIdle(attended, () => this.log.append(note('continue')));
  }

  editInput(inputId: string, text: string, delivery: Delivery): void {
    this.#expectQueued(inputId);
    this.log.append({ type: 'input.queued', inputId, text, delivery });
  }

  removeInput(inputId: string): void {
    this.#expectQueued(inputId);
    this.log.append({ type: 'input.removed', inputId, returned: false });
  }

  /** Resolves to the queued text that was not sent. */
  async interrupt(): Promise<string[]> {
    const returned = this.log.state.queue.map((input) => input.text);
    this.#turn?.stop();
    await this.#work;
    return returned;
  }

  decide(approvalId: string, decision: UserDecision): void {
    if (!this.#turn || !this.log.state.approvals.some((approval) => approval.approvalId === approvalId)) {
      throw noLongerWaiting();
    }
    if (decision.verdict === 'allow' && decision.remember) this.#remember(decision.remember);
    this.#turn.approvals.resolve(approvalId, decision);
  }

  #remember({ scope, rules }: { scope: 'session' | 'project'; rules: string[] }): void {
    for (const rule of rules) {
      const fault = checkRule(rule);
      if (fault) throw new Problem('rule.invalid', `${rule} is not a rule: ${fault}`);
    }
    if (scope === 'project') this.#bench.permissions.grant(rules);
    else this.log.append({ type: 'grants.changed', rules: [...new Set([...this.log.state.grants, ...rules])] });
  }

  #expectQueued(inputId: string): void {
    if (this.log.state.queue.some((input) => input.inputId === inputId)) return;
    throw new Problem('input.gone', 'That message has already been sent.');
  }

  #startIfIdle(attended: boolean, store: () => void): void {
    const release = this.log.hold();
    try {
      this.recover();
      store();
      this.#work ??= this.#runTurns(attended, this.log.hold());
    } finally {
      release();
    }
  }

  async #runTurns(attended: boolean, release: () => void): Promise<void> {
    try {
      do {
        const turn = new Turn(this.log, this.#bench, attended, this.#warned);
        this.#turn = turn;
        const ending = await runTurn(turn).then(
          (): Ending => ({ outcome: turn.signal.aborted ? 'interrupted' : 'completed' }),
          (error): Ending =>
            turn.signal.aborted ? { outcome: 'interrupted' } : { outcome: 'failed', problem: describeProblem(error) },
        );
        turn.approvals.close();
        endTurn(this.log, this.#bench.home, ending);
      } while (this.log.state.queue.length > 0);
    } catch (error) {
      // The ledger cannot be written, so the turn stays open there until the next message recovers it.
      this.log.show({ type: 'reset', live: { parts: [], problem: describeProblem(error) } });
    } finally {
      this.#turn = undefined;
      this.#work = undefined;
      release();
    }
  }
}
