import './inbox.css';
import { ArrowRight, SquareTerminal } from 'lucide-react';
import { useShallow } from 'zustand/react/shallow';
import type { WaitingApproval } from '../../src/protocol/commands/permissions.ts';
import type { TerminalInfo } from '../../src/protocol/terminals.ts';
import { ApprovalCard } from '../approval/approval-view.tsx';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { ErrorBoundary } from '../controls/error-boundary.tsx';
import { ExactCode } from '../controls/exact-text.tsx';
import { openSession, useSessionList } from '../state/session-list.ts';
import { pathTo } from '../state/session-tree.ts';
import { showTerminal } from '../state/terminals.ts';
import { Sentence } from '../transcript/narration-row.tsx';
import { showInbox } from './state.ts';

/** The commands that wait for the user to type, in all of the project's sessions. */
export const usePrompts = (): TerminalInfo[] =>
  useSessionList(
    useShallow(({ nodes }) => [...nodes.values()].flatMap(({ session, prompts }) => (session.parentId ? [] : prompts))),
  );

/** Shows a command that waits for input, outside its own session, with a button that opens its terminal. */
export function WaitingPrompt({ terminal: { id, sessionId, title } }: { terminal: TerminalInfo }) {
  const who = useSessionList(({ nodes }) =>
    pathTo(nodes, sessionId)
      .map(({ session }) => session.title || 'Untitled')
      .join(' › '),
  );
  const answer = () => {
    showInbox(false);
    openSession(sessionId);
    showTerminal(id);
  };
  return (
    <article className="waiting-item" aria-label={who}>
      <div className="row waiting-who">
        <span className="dot waiting" />
        <p className="grow">
          <b>{who}</b> <span className="dim">has a command that waits for you to type</span>
        </p>
      </div>
      <div className="row">
        <ExactCode className="grow clip" title={title} text={title} />
        <Button onClick={answer}>
          <SquareTerminal /> Answer in the terminal
        </Button>
      </div>
    </article>
  );
}

/** Shows an approval outside its own transcript, with the session that asks and its narration. */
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
        <LinkButton className="row" onClick={visit}>
          Open <ArrowRight />
        </LinkButton>
      </div>
      <ErrorBoundary>
        {narration && <Sentence narration={narration} />}
        <ApprovalCard sessionId={approval.sessionId} approval={approval} />
      </ErrorBoundary>
    </article>
  );
}
