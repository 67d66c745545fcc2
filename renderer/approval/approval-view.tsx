import { focusComposer } from '../composer/focus.ts';
import { LinkedText } from '../viewer/file-links.tsx';
import './approval.css';
import { useEffect, useRef, useState } from 'react';
import type { ApprovalRequest, UserDecision } from '../../src/protocol/events/approvals.ts';
import type { Approval } from '../../src/protocol/views/transcript-rows.ts';
import { DiffCounts } from '../code/diff-view.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { sendTyped } from '../state/session-actions.ts';
import { DecisionRecord } from './decision-record.tsx';
import { PermissionForm } from './permission-form.tsx';
import { PlanForm } from './plan-form.tsx';
import { QuestionForm } from './question-form.tsx';

const titles: Record<ApprovalRequest['kind'], string> = {
  edit: 'Allow this edit?',
  command: 'Run this command?',
  read: 'Allow this read?',
  network: 'Allow this connection?',
  tool: 'Use this tool?',
  question: 'A question for you',
  plan: 'Go ahead with this plan?',
  repeat: 'The model is repeating itself. Go on?',
  budget: 'The budget is used up. Go on?',
};

/** A click or key that was already on its way when the card appeared must not answer it. */
const deafMs = 500;

/** An answered card is disabled and then removed, so the keyboard goes to the dialog around it or to the message box. */
function handKeyboardOn(card: HTMLElement | null): void {
  if (!card?.contains(document.activeElement)) return;
  const dialog = card.closest<HTMLElement>('[role="dialog"]');
  if (dialog) dialog.focus();
  else focusComposer();
}

export function ApprovalCard({ sessionId, approval }: { sessionId: string; approval: Approval }) {
  const { approvalId, request } = approval;
  const [listening, setListening] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setListening(true), deafMs);
    return () => clearTimeout(timer);
  }, []);

  // Another session may work in another folder.
  const here = useSession(({ id }) => id === sessionId);
  const card = useRef<HTMLElement>(null);
  const waiting = { sessionId, id: approvalId };
  const resolve = async (decision: UserDecision) => {
    handKeyboardOn(card.current);
    setListening(false);
    const sent = decision.verdict === 'reject' ? decision.reason : decision.text;
    const answer = () => call('approval.resolve', { sessionId, approvalId, decision });
    await sendTyped(waiting, sent, answer).finally(() => setListening(true));
  };
  const Form = request.kind === 'question' ? QuestionForm : request.kind === 'plan' ? PlanForm : PermissionForm;
  return (
    <section ref={card} className="card approval" aria-label="Approval">
      <header className="approval-head">
        <b className="asking">{titles[request.kind]}</b>
        {request.kind === 'edit' && (
          <code>{here ? <LinkedText exact whole text={request.subject} /> : <ExactText text={request.subject} />}</code>
        )}
        <span className="grow" />
        {request.diffs && request.diffs.length > 0 && <DiffCounts diffs={request.diffs} />}
        {request.why && (
          <small className="dim">
            <ExactText text={request.why} />
          </small>
        )}
      </header>
      <fieldset disabled={!listening}>
        <Form waiting={waiting} request={request} decide={(decision) => attempt(resolve(decision))} />
      </fieldset>
    </section>
  );
}

/** The card while it waits, then a line that says what was decided. `standalone` has no call above it to name it. */
export function ApprovalView({ approval, standalone }: { approval: Approval; standalone?: boolean }) {
  const sessionId = useSession((session) => session.id);
  const { request, decision } = approval;
  if (decision) return <DecisionRecord request={request} decision={decision} standalone={standalone} />;
  return sessionId && <ApprovalCard sessionId={sessionId} approval={approval} />;
}
