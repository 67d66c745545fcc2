import './inbox.css';
import { LinkButton } from '../controls/buttons.tsx';
import { useSession } from '../state/session.ts';
import { useOpenPath } from '../state/session-list.ts';
import { showInbox, useInbox } from './state.ts';
import { WaitingItem, WaitingPrompt } from './waiting-item.tsx';

/** Shows the oldest approval or prompt from any sub-agent of the open session. */
export function AskedBelow() {
  const id = useSession((session) => session.id);
  const [oldest, ...others] = useInbox(({ waiting }) => waiting).flatMap((item) => {
    const here = item.path.findIndex((step) => step.id === id);
    return here < 0 || item.approval.sessionId === id ? [] : [{ ...item, path: item.path.slice(here + 1) }];
  });
  const prompt = useOpenPath()
    .at(-1)
    ?.prompts.find(({ sessionId }) => sessionId !== id);
  if (!oldest && !prompt) return null;
  return (
    <section className="asked-below" aria-label="A sub-agent asks">
      <div className="column">
        {oldest ? (
          <WaitingItem key={oldest.approval.approvalId} {...oldest} />
        ) : (
          prompt && <WaitingPrompt terminal={prompt} />
        )}
        {others.length > 0 && (
          <LinkButton onClick={() => showInbox(true)}>{others.length} more in the inbox</LinkButton>
        )}
      </div>
    </section>
  );
}
