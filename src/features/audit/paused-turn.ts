// A turn that is paused on a warning goes on when the warning itself is answered, so that the user is not asked twice.
import type { Session } from '../../agent/session/session.ts';
import type { Warning } from '../../protocol/audit.ts';

/** The question names its warnings by their words. One that another process asks cannot be answered here. */
const pauseOn = ({ busy, log }: Session, { text }: Warning) =>
  log.state.approvals.find(({ request }) => busy && request.kind === 'warning' && request.why.includes(text));

/** The user's message reaches the model only at the next step. */
export function goOnToTell(session: Session, warning: Warning): void {
  const pause = pauseOn(session, warning);
  if (pause) session.decide(pause.approvalId, { verdict: 'allow' });
}

/** The turn stays paused while any warning that it was paused on is open. */
export async function goOnIfAnswered(session: Session): Promise<void> {
  if (!session.log.state.approvals.some(({ request }) => request.kind === 'warning')) return;
  const [turn] = await session.auditor.read();
  const asked = turn?.warnings.filter((warning) => pauseOn(session, warning)) ?? [];
  const pause = asked[0] && pauseOn(session, asked[0]);
  if (!pause || asked.some(({ standing }) => standing === 'open')) return;
  // A warning about the closing answer may be in the question before it is in the audit.
  const unanswered = asked.reduce((why, { text }) => why.replaceAll(text, ''), pause.request.why);
  if (!unanswered.trim()) session.decide(pause.approvalId, { verdict: 'allow' });
}
