import './pull-requests.css';
import { useRef } from 'react';
import { flushSync } from 'react-dom';
import type { PlacedThread } from '../../src/protocol/pull-requests.ts';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { ErrorText } from '../controls/callout.tsx';
import { age } from '../controls/figures.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { call } from '../state/bridge.ts';
import { engineNow } from '../state/link.ts';
import { useSession } from '../state/session.ts';
import { useAction } from '../state/use-action.ts';
import { draftKey, useFormDraft, useView } from '../state/view.ts';
import { HandOverButton } from './hand-over.tsx';

interface ThreadProps {
  sessionId?: string;
  /** The pull request's. */
  number: number;
  thread: PlacedThread;
}

export const replyOwner = (number: number, { id }: PlacedThread) => `reply:${number}:${id}`;

/** The text is stored at every keystroke, and cleared only once the forge has it. */
function Reply({ sessionId, number, thread }: ThreadProps) {
  const owner = replyOwner(number, thread);
  const [text, setText] = useFormDraft(owner);
  const hasAnswer = useSession(({ state }) => state.answer !== '' && !state.turn);
  const { run, busy, problem } = useAction();
  const box = useRef<HTMLTextAreaElement>(null);
  const begin = () => {
    flushSync(() => setText(''));
    box.current?.focus();
  };
  if (text === undefined)
    return (
      <div className="row pull-actions">
        <LinkButton needs="pull.reply" onClick={begin}>
          Reply
        </LinkButton>
        {thread.standing !== 'resolved' && (
          <HandOverButton label="Send this to agent" {...{ sessionId, number }} what={{ threadIds: [thread.id] }} />
        )}
      </div>
    );

  const typed = () => useView.getState()[draftKey(owner)];
  const startFromAnswer = async (sessionId: string) => {
    const { path, line } = thread.place ?? {};
    box.current?.focus();
    const drafted = await call('pull.draftReply', { sessionId, path, line });
    if (typed() === text) setText(drafted);
  };
  const post = async () => {
    await call('pull.reply', { sessionId, number, threadId: thread.id, body: text });
    setText(undefined);
    await call('pull.refresh', { sessionId }).catch(() => {});
  };
  return (
    <div className="stack pull-reply">
      <textarea
        className="field"
        aria-label="Reply"
        ref={box}
        readOnly={busy}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <ErrorText text={problem?.message} />
      <div className="row pull-actions">
        <Button primary needs="pull.reply" disabled={busy || !text.trim()} onClick={() => run(post)}>
          Post reply
        </Button>
        <LinkButton disabled={busy} onClick={() => setText(undefined)}>
          Discard
        </LinkButton>
        {sessionId && hasAnswer && !text.trim() && (
          <LinkButton onClick={() => run(() => startFromAnswer(sessionId))}>Start from the agent’s answer</LinkButton>
        )}
      </div>
    </div>
  );
}

const verdicts = { approved: 'approved', 'changes-requested': 'asked for changes' };

export function Thread(props: ThreadProps) {
  const { comments, verdict, standing, place } = props.thread;
  const remarks = [standing !== 'open' && verdict !== 'approved' && standing, place?.edited && 'line changed since'];
  return (
    <article className="stack pull-thread" aria-label={`Comment by ${comments[0]?.author}`}>
      {comments.map(({ id, author, at, body }, position) => (
        <div key={id}>
          <p className="row pull-author">
            <b className="clip">{author}</b>
            <small className="dim">
              {[
                position === 0 && verdict && verdicts[verdict],
                age(at, engineNow()),
                ...(position === 0 ? remarks : []),
              ]
                .filter(Boolean)
                .join(' · ')}
            </small>
          </p>
          <Markdown text={body} />
        </div>
      ))}
      <Reply {...props} />
    </article>
  );
}
