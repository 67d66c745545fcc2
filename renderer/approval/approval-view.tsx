import './approval.css';
import { useEffect, useRef, useState } from 'react';
import type { ApprovalRequest, Decision, UserDecision } from '../../src/protocol/events/approvals.ts';
import type { Elicitation } from '../../src/protocol/events/elicitation.ts';
import { answerWords } from '../../src/protocol/text/answer-words.ts';
import { whyBesidesPins } from '../../src/protocol/text/pin-words.ts';
import type { Approval } from '../../src/protocol/views/transcript-rows.ts';
import { DiffCounts } from '../code/diff-view.tsx';
import { focusComposer } from '../composer/focus.ts';
import { ExactText } from '../controls/exact-text.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { sendTyped } from '../state/session-actions.ts';
import { LinkedText } from '../viewer/file-links.tsx';
import { ElicitationForm } from './elicitation-form.tsx';
import { PermissionForm } from './permission-form.tsx';
import { PlanForm } from './plan-form.tsx';
import { QuestionForm } from './question-form.tsx';
import { WarningForm } from './warning-form.tsx';

function elicitationWords({ server, url }: Elicitation, decision: Decision): string {
  if (decision.verdict === 'allow')
    return url ? `You agreed to visit ${new URL(url).host} for ${server}:` : `You answered ${server}:`;
  if (decision.verdict === 'unattended') return `Nobody was there to answer ${server}, so this was declined:`;
  if (decision.verdict === 'cancelled') return `This question of ${server} ended before you had answered:`;
  return `You ${decision.dismissed ? 'cancelled' : 'declined'} this question of ${server}:`;
}

function wordsFor(request: ApprovalRequest, decision: Decision): [verdict: string, words?: string] | undefined {
  const { kind, pins, elicitation } = request;
  if (elicitation) return [elicitationWords(elicitation, decision), request.subject];
  const pinned = pins?.map(({ text }) => text).join(' ');
  if (decision.verdict === 'reject' && decision.enforce && pins)
    return ['You enforced your pin:', [pinned, decision.reason].filter(Boolean).join('\n')];
  if (decision.verdict === 'reject' && kind === 'warning')
    return [decision.reason ? 'You told the agent:' : 'You stopped the turn.', decision.reason];
  if (decision.verdict === 'reject')
    return [decision.reason ? 'You rejected this:' : 'You rejected this.', decision.reason];
  if (decision.verdict === 'unattended') return ['Nobody was there to ask, so this was refused.'];
  if (decision.verdict === 'cancelled') return undefined;
  if (pins) return ['You allowed this, against your pin:', pinned];
  if (kind === 'warning') return ['You let it go on.'];
  if (kind === 'question') return ['You answered:', decision.text];
  if (kind === 'plan') return [`You approved the plan${decision.mode ? `, in ${decision.mode} mode` : ''}.`];
  if (decision.remember)
    return [`You allowed for this ${decision.remember.scope}:`, decision.remember.rules.join(', ')];
}

/** A plain "Allow" under a call leaves no line, since the call's result says as much, unless another client gave it. */
function DecisionRecord(props: { request: ApprovalRequest; decision: Decision; by?: string; standalone?: boolean }) {
  const { request, decision, standalone } = props;
  const by = useSession(({ name }) => (props.by === name ? undefined : props.by));
  const plain = decision.verdict === 'allow' ? 'You allowed this.' : 'Left unanswered.';
  const [own, words] = wordsFor(request, decision) ?? (standalone ? [plain] : []);
  const ofOther = answerWords({ decision, by });
  const isPlain = !own || own === plain || own.startsWith('You rejected this') || own === 'You answered:';
  const verdict = ofOther ? (isPlain ? `${ofOther}${words ? ':' : '.'}` : `${ofOther}. ${own}`) : own;
  if (!verdict) return null;
  return (
    <p className={`decision ${decision.verdict}`}>
      {standalone && !request.elicitation && (
        <span className="decision-subject">
          <ExactText text={request.kind === 'warning' ? request.why : request.subject || request.why} />
        </span>
      )}
      <span className="dim">{verdict}</span> {words}
    </p>
  );
}

const titles: Record<ApprovalRequest['kind'], string> = {
  edit: 'Allow this edit?',
  command: 'Run this command?',
  read: 'Allow this read?',
  network: 'Allow this connection?',
  search: 'Search the web?',
  tool: 'Use this tool?',
  question: 'A question for you',
  plan: 'Go ahead with this plan?',
  repeat: 'The model is repeating itself. Go on?',
  budget: 'The budget is used up. Go on?',
  warning: 'Paused on a warning. Go on?',
};

const forms: Partial<Record<ApprovalRequest['kind'], typeof PermissionForm>> = {
  question: QuestionForm,
  plan: PlanForm,
  warning: WarningForm,
};

/** A click or key that was already on its way when the card appeared must not answer it. */
export const ignoreInputMs = 500;

/** An answered card is disabled and removed, so the focus moves to the dialog around it or to the composer. */
function moveFocusOut(card: HTMLElement | null): void {
  if (!card?.contains(document.activeElement)) return;
  const dialog = card.closest<HTMLElement>('[role="dialog"]');
  if (dialog) dialog.focus();
  else focusComposer();
}

/** `project` is the root of the session's project, if that is not the window's own. */
export function ApprovalCard(props: { sessionId: string; approval: Approval; project?: string }) {
  const { sessionId, approval, project } = props;
  const { approvalId, request } = approval;
  const [listening, setListening] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setListening(true), ignoreInputMs);
    return () => clearTimeout(timer);
  }, []);

  // Paths become links only for the open session, since another session may work in another folder.
  const here = useSession(({ id }) => id === sessionId && !project);
  const card = useRef<HTMLElement>(null);
  const waiting = { sessionId, id: approvalId, project };
  const resolve = async (decision: UserDecision) => {
    moveFocusOut(card.current);
    setListening(false);
    const sent = decision.verdict === 'reject' ? decision.reason : decision.text;
    const given = { sessionId, approvalId, decision };
    const answer = () => (project ? call('overview.answer', { ...given, project }) : call('approval.resolve', given));
    await sendTyped(waiting, sent, answer).finally(() => setListening(true));
  };
  const Form = forms[request.kind] ?? PermissionForm;
  const { elicitation } = request;
  const why = request.kind === 'warning' || elicitation ? '' : whyBesidesPins(request);
  const formProps = { waiting, request, decide: (decision: UserDecision) => attempt(resolve(decision)) };
  return (
    <section ref={card} className="card approval" aria-label="Approval">
      <header className="approval-head">
        <b className="asking">{elicitation ? `The MCP server ${elicitation.server} asks you` : titles[request.kind]}</b>
        {request.kind === 'edit' && (
          <code>{here ? <LinkedText exact whole text={request.subject} /> : <ExactText text={request.subject} />}</code>
        )}
        <span className="grow" />
        {request.diffs && request.diffs.length > 0 && <DiffCounts diffs={request.diffs} />}
        {why && (
          <small className="dim">
            <ExactText text={why} />
          </small>
        )}
      </header>
      <fieldset disabled={!listening}>
        {elicitation ? <ElicitationForm {...formProps} elicitation={elicitation} /> : <Form {...formProps} />}
      </fieldset>
    </section>
  );
}

/** Shows the card until it is answered, then the decision. A `standalone` one has no call above it that names its subject. */
export function ApprovalView({ approval, standalone }: { approval: Approval; standalone?: boolean }) {
  const sessionId = useSession((session) => session.id);
  const { request, decision, by } = approval;
  if (decision)
    return (
      <>
        {request.kind === 'plan' && (
          <section className="card approval-prose decided-plan" aria-label="Proposed plan">
            <Markdown text={(decision.verdict === 'allow' && decision.text) || request.text || ''} />
          </section>
        )}
        <DecisionRecord request={request} decision={decision} by={by} standalone={standalone} />
      </>
    );
  return sessionId && <ApprovalCard sessionId={sessionId} approval={approval} />;
}
