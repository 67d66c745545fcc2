import './inbox.css';
import { ArrowRight } from 'lucide-react';
import type { WaitingApproval } from '../../src/protocol/commands/permissions.ts';
import { ApprovalCard } from '../approval/approval-view.tsx';
import { Contained } from '../controls/contained.tsx';
import { showInbox } from '../state/inbox.ts';
import { openSession } from '../state/session-list.ts';
import { Sentence } from '../transcript/beat-row.tsx';

/** An approval away from its own transcript: who asks, what they said, and the card. */
export function WaitingItem({ approval, path, narration }: WaitingApproval) {
  const who = path.map(({ title }) => title || 'Untitled').join(' › ');
  const visit = () => {
    showInbox(false);
    openSession(approval.sessionId);
  };
  return (
    <article className="waiting-item" aria-label={who}>
      <div className="row waiting-who">
        <span className="dot waiting" />
        <p className="grow">
          <b>{who}</b> <span className="dim">asks</span>
        </p>
        <button type="button" className="link row" onClick={visit}>
          Open <ArrowRight />
        </button>
      </div>
      <Contained>
        {narration && <Sentence narration={narration} />}
        <ApprovalCard sessionId={approval.sessionId} approval={approval} />
      </Contained>
    </article>
  );
}
