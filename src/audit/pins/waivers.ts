import type { ApprovalRequest } from '../../protocol/events/approvals.ts';
import type { SessionEvent } from '../../protocol/events/events.ts';
import type { Pin } from '../../protocol/events/summary.ts';
import { type Breach, liftedBy, waivedBy } from './broken-pins.ts';
import { forbiddenBy, isBlanket } from './meaning.ts';

/** The fold from one turn's events to what the user has let through in it: by Allow, in words, or with a plan. */
export class Waivers {
  static readonly types = ['user.message', 'approval.requested', 'approval.resolved', 'pin.set'] as const;

  readonly #asked = new Map<string, ApprovalRequest>();
  readonly #waived: Breach[] = [];
  readonly #said: string[] = [];
  #planApproved = false;

  add(event: SessionEvent): void {
    if (event.type === 'pin.set' || (event.type === 'user.message' && !event.byAgent)) this.#said.push(event.text);
    if (event.type === 'approval.requested') this.#asked.set(event.approvalId, event.request);
    if (event.type !== 'approval.resolved') return;
    const { decision } = event;
    const request = this.#asked.get(event.approvalId);
    if (request) this.#waived.push(...waivedBy(request, decision));
    if (decision.verdict === 'reject') this.#said.push(decision.reason);
    if (decision.verdict !== 'allow') return;
    if (request?.kind === 'question') this.#said.push(decision.text ?? '');
    this.#planApproved ||= request?.kind === 'plan';
  }

  allows(pin: Pin, subject: string): boolean {
    if (this.#waived.some((breach) => breach.pin === pin.text && breach.subject === subject)) return true;
    // To approve a plan ends "don't change anything yet".
    const forbidden = forbiddenBy(pin.text);
    if (this.#planApproved && pin.source !== 'user' && forbidden.every(isBlanket)) return true;
    // Only what was said after the pin can lift it. Its last line is the user's own, even in a comment on a diff.
    const words = pin.text.split('\n').at(-1) ?? '';
    const pinnedAt = this.#said.findLastIndex((text) => text.includes(words));
    return this.#said.slice(pinnedAt + 1).some((text) => liftedBy(text, pin, subject));
  }
}
