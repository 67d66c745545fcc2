import { randomUUID } from 'node:crypto';
import type { ApprovalRequest, Decision } from '../../protocol/events/approvals.ts';
import { Problem } from '../../protocol/problem.ts';
import type { TurnScope } from '../session/scope.ts';

/** The questions of one turn that wait for the user. Each is stored, so that a window which reloads finds it again. */
export class Approvals {
  readonly #scope: TurnScope;
  readonly #askedAbout = new Set<string | undefined>();
  readonly #waiting = new Map<string, (decision: Decision) => void>();
  #closed = false;

  constructor(scope: TurnScope) {
    this.#scope = scope;
  }

  wasAskedAbout(callId: string): boolean {
    return this.#askedAbout.has(callId);
  }

  async ask(request: ApprovalRequest, callId?: string): Promise<Decision> {
    if (this.#closed) return { verdict: 'cancelled' };
    this.#askedAbout.add(callId);
    const approvalId = randomUUID();
    const decided = new Promise<Decision>((resolve) => this.#waiting.set(approvalId, resolve));
    this.#scope.log.append({ type: 'approval.requested', approvalId, callId, request });
    if (!this.#scope.attended) this.resolve(approvalId, { verdict: 'unattended' });
    return decided;
  }

  resolve(approvalId: string, decision: Decision): void {
    const settle = this.#waiting.get(approvalId);
    if (!settle) throw noLongerWaiting();
    this.#scope.log.append({ type: 'approval.resolved', approvalId, decision });
    this.#waiting.delete(approvalId);
    settle(decision);
  }

  /** Lets every waiting call go. The end of the turn records their requests as cancelled. */
  close(): void {
    this.#closed = true;
    for (const settle of this.#waiting.values()) settle({ verdict: 'cancelled' });
    this.#waiting.clear();
  }
}

export const noLongerWaiting = () => new Problem('approval.gone', 'That request is no longer waiting here.');
