import type { ApprovalRequest, Decision } from '../../src/protocol/events/approvals.ts';
import { ExactText } from '../controls/exact-text.tsx';

function wordsFor({ kind }: ApprovalRequest, decision: Decision): [verdict: string, words?: string] | undefined {
  if (decision.verdict === 'reject')
    return [decision.reason ? 'You rejected this:' : 'You rejected this.', decision.reason];
  if (decision.verdict === 'unattended') return ['Nobody was there to ask, so this was refused.'];
  if (decision.verdict === 'cancelled') return undefined;
  if (kind === 'question') return ['You answered:', decision.text];
  if (kind === 'plan') return [`You approved the plan${decision.mode ? `, in ${decision.mode} mode` : ''}.`];
  if (decision.remember)
    return [`You allowed for this ${decision.remember.scope}:`, decision.remember.rules.join(', ')];
}

/** A plain "Allow" under a call leaves no line, since the call's result says as much. */
export function DecisionRecord(props: { request: ApprovalRequest; decision: Decision; standalone?: boolean }) {
  const { request, decision, standalone } = props;
  const plain = decision.verdict === 'allow' ? 'You allowed this.' : 'Left unanswered.';
  const [verdict, words] = wordsFor(request, decision) ?? (standalone ? [plain] : []);
  if (!verdict) return null;
  return (
    <p className={`decision ${decision.verdict}`}>
      {standalone && (
        <span className="decision-subject">
          <ExactText text={request.subject || request.why} />
        </span>
      )}
      <span className="dim">{verdict}</span> {words}
    </p>
  );
}
