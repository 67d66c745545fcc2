import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';
import type { ApprovalRequest, Decision } from '../../protocol/events/approvals.ts';
import { ifPossible, Problem } from '../../protocol/problem.ts';
import { answerWords } from '../../protocol/text/answer-words.ts';
import { faultsIn } from '../../protocol/text/form-answers.ts';
import { oneLine } from '../../protocol/text/wording.ts';
import { redactJson } from '../../safety/secrets/redact.ts';
import { proposeReason } from '../memory/proposals.ts';
import type { SessionScope, TurnScope } from '../session/scope.ts';

/** A client that reloads, or moves to a sub-agent, is gone for a moment. So it must be missed this many times. */
export const absence = { lookEveryMs: 1000, looks: 3 };

/** The questions of one turn that wait for the user. Each is stored, so that a window which reloads finds it again. */
export class Approvals {
  readonly #scope: TurnScope;
  readonly #askedAbout = new Set<string | undefined>();
  readonly #waiting = new Map<string, { request: ApprovalRequest; settle(decision: Decision): void }>();
  #closed = false;

  constructor(scope: TurnScope) {
    this.#scope = scope;
  }

  wasAskedAbout(callId: string): boolean {
    return this.#askedAbout.has(callId);
  }

  /** The question is taken back, and resolves as cancelled, when `withdrawn` aborts. */
  async ask(given: ApprovalRequest, callId?: string, withdrawn?: AbortSignal): Promise<Decision> {
    const { log, workdir } = this.#scope;
    // A server may repeat a secret in its question.
    const request = given.elicitation ? redactJson(given, await workdir.secrets.redactor()) : given;
    if (this.#closed || withdrawn?.aborted) return { verdict: 'cancelled' };
    this.#askedAbout.add(callId);
    const approvalId = randomUUID();
    const decided = new Promise<Decision>((settle) => this.#waiting.set(approvalId, { request, settle }));
    log.append({ type: 'approval.requested', approvalId, callId, request });
    if (!this.#scope.attended) this.#refuse(approvalId, request);
    const watch = this.#scope.waitsForUser ? undefined : this.#refuseOnceAlone(approvalId, request);
    const listener = withdrawn && addAbortListener(withdrawn, () => this.#withdraw(approvalId));
    const decision = await decided;
    listener?.[Symbol.dispose]();
    clearInterval(watch);
    if (decision.verdict === 'reject') await proposeReason(this.#scope, request, decision.reason, callId);
    return decision;
  }

  /** Throws a Problem, and goes on waiting, when the answers do not fit the request's form. */
  resolve(approvalId: string, decision: Decision, by?: string): void {
    const waiting = this.#waiting.get(approvalId);
    if (!waiting) throw noLongerWaiting(this.#scope, approvalId);
    const stored = { ...decision };
    if (stored.verdict === 'allow') {
      const faults = faultsIn(waiting.request.elicitation?.fields ?? [], stored.values);
      if (faults.length > 0) throw new Problem('approval.invalid', faults.join(' '));
      delete stored.values;
    }
    this.#scope.log.append({ type: 'approval.resolved', approvalId, decision: stored, ...(by && { by }) });
    this.#waiting.delete(approvalId);
    waiting.settle(decision);
  }

  /** Lets every waiting call go. The end of the turn records their requests as cancelled. */
  close(): void {
    this.#closed = true;
    for (const { settle } of this.#waiting.values()) settle({ verdict: 'cancelled' });
    this.#waiting.clear();
  }

  #refuse(approvalId: string, { elicitation, subject }: ApprovalRequest): void {
    this.resolve(approvalId, { verdict: 'unattended' });
    if (!elicitation) return;
    const text = `Nobody is there to answer, so this question of the MCP server ${elicitation.server} was declined: ${oneLine(subject, 300)}`;
    this.#scope.log.append({ type: 'notice', level: 'warning', text });
  }

  #refuseOnceAlone(approvalId: string, request: ApprovalRequest): NodeJS.Timeout {
    let missed = 0;
    return setInterval(() => {
      missed = this.#scope.attended ? 0 : missed + 1;
      if (missed >= absence.looks) ifPossible(() => this.#refuse(approvalId, request));
    }, absence.lookEveryMs);
  }

  /** The asker goes on even if the ledger cannot be written. The end of the turn then settles the request there. */
  #withdraw(approvalId: string): void {
    if (this.#scope.signal.aborted) return;
    ifPossible(() => this.resolve(approvalId, { verdict: 'cancelled' }));
    this.#waiting.get(approvalId)?.settle({ verdict: 'cancelled' });
  }
}

/** Tells whoever has answered too late who was first. */
export function noLongerWaiting({ log }: SessionScope, approvalId: string): Problem {
  const answers = [...log.reader.pages({ types: ['approval.resolved'] })].flat();
  const first = answers.find((answer) => answer.approvalId === approvalId);
  const words = first && answerWords(first);
  const message = words ? `${words} already, so your answer was not used.` : 'That request is no longer waiting here.';
  return new Problem('approval.gone', message);
}
