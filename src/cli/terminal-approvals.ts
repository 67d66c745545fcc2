import { createInterface } from 'node:readline/promises';
import type { EngineLink } from '../protocol/engine-link.ts';
import type { ApprovalRequest, UserDecision } from '../protocol/events/approvals.ts';
import type { EventOf, SessionEvent } from '../protocol/events/events.ts';
import { plainText } from './stdio.ts';

/** Puts a turn's questions to the user at the terminal, one at a time. */
export class TerminalApprovals {
  readonly #link: EngineLink;
  readonly #interrupt: () => void;
  /** Aborted when the request has been settled some other way. */
  readonly #open = new Map<string, AbortController>();
  #asked = Promise.resolve();

  constructor(link: EngineLink, interrupt: () => void) {
    this.#link = link;
    this.#interrupt = interrupt;
  }

  hear(event: SessionEvent): void {
    if (event.type === 'approval.resolved') this.#open.get(event.approvalId)?.abort();
    if (event.type !== 'approval.requested') return;
    const settled = new AbortController();
    this.#open.set(event.approvalId, settled);
    // Ctrl+C or Ctrl+D at a question stops the turn.
    this.#asked = this.#asked
      .then(() => this.#ask(event, settled.signal))
      .catch(() => void (settled.signal.aborted || this.#interrupt()));
  }

  async #ask({ sessionId, approvalId, request }: EventOf<'approval.requested'>, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    process.stderr.write(`\n${plainText(describe(request))}\n`);
    const reader = createInterface({ input: process.stdin, output: process.stderr });
    try {
      const question = request.kind === 'question' ? 'Your answer: ' : 'Type y to allow, or a reason to reject: ';
      const decision = decide(request, (await reader.question(question, { signal })).trim());
      await this.#link.call('approval.resolve', { sessionId, approvalId, decision });
    } finally {
      reader.close();
    }
  }
}

function describe({ why, subject, text, diffs = [], choices = [] }: ApprovalRequest): string {
  const changes = diffs.flatMap((diff) => [
    `--- ${diff.path}${diff.remark ? ` (${diff.remark})` : ''}`,
    ...diff.hunks.flatMap((hunk) => [`@@ line ${hunk.oldStart}`, ...hunk.lines]),
  ]);
  const numbered = choices.map((choice, index) => `  ${index + 1}. ${choice}`);
  return [why, subject, text, ...changes, ...numbered].filter(Boolean).join('\n');
}

function decide({ kind, choices }: ApprovalRequest, typed: string): UserDecision {
  if (kind === 'question' && typed) return { verdict: 'allow', text: choices?.[Number(typed) - 1] ?? typed };
  if (/^y(es)?$/i.test(typed)) return { verdict: 'allow' };
  return { verdict: 'reject', reason: /^no?$/i.test(typed) ? '' : typed };
}
