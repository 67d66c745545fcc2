import './now.css';
import { Pencil, X, Zap } from 'lucide-react';
import { useEffect, useRef } from 'react';
import type { EventOf } from '../../src/protocol/events/events.ts';
import { dueInputs } from '../../src/protocol/views/queue.ts';
import { focusComposer } from '../composer/focus.ts';
import { Button, IconButton } from '../controls/buttons.tsx';
import { onChords } from '../controls/keys.ts';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { sendTyped } from '../state/session-actions.ts';
import { useTyped } from '../state/unsent-text.ts';

type Input = EventOf<'input.queued'>;

/** The engine holds the message back until a button or Enter ends the edit, so looking elsewhere never sends half an edit. */
function QueuedEdit({ input: { sessionId, inputId, text, delivery } }: { input: Input }) {
  const waiting = { sessionId, id: inputId };
  const [typed, setTyped] = useTyped(waiting, 'words');
  const edited = typed ?? text;
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    box.current?.focus();
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length);
  }, []);
  const finish = (send: () => Promise<void>) => {
    focusComposer();
    attempt(sendTyped(waiting, typed, send));
  };
  const release = (text?: string) => finish(() => call('input.edit', { sessionId, inputId, text, delivery }));
  const save = () => edited.trim() && release(edited);
  return (
    <li className="queued stack queued-edit">
      <textarea
        ref={box}
        className="field"
        aria-label="Queued text"
        value={edited}
        onChange={(event) => setTyped(event.target.value)}
        onKeyDown={onChords({ Enter: save })}
      />
      <div className="row">
        <small className="grow dim">It is not sent while you edit it.</small>
        <Button onClick={() => finish(() => call('input.remove', { sessionId, inputId }))}>Remove</Button>
        <Button onClick={() => release()}>Leave as it was</Button>
        <Button primary disabled={!edited.trim()} onClick={save}>
          Save
        </Button>
      </div>
    </li>
  );
}

function QueuedInput({ input, due }: { input: Input; due: boolean }) {
  const { sessionId, inputId, text, attachments = [], delivery } = input;
  const it = { sessionId, inputId };
  const interject = () => attempt(call('input.edit', { ...it, delivery: 'interject' }));
  return (
    <li className="queued row">
      <small className="dim figure">
        {delivery === 'interject' ? 'At the next step' : due ? 'Queued' : 'After your edit'}
      </small>
      <span className="grow clip" title={text}>
        {text.trim() || attachments.map(({ name }) => name).join(', ')}
      </span>
      {delivery === 'queue' && <IconButton small icon={Zap} label="Deliver at the next step" onClick={interject} />}
      <IconButton small icon={Pencil} label="Edit" onClick={() => attempt(call('input.hold', it))} />
      <IconButton small icon={X} label="Remove" onClick={() => attempt(call('input.remove', it))} />
    </li>
  );
}

/** It is too late to change this one. Stopping the turn hands it back. */
const BegunInput = ({ input: { text } }: { input: Input }) => (
  <li className="queued row">
    <small className="dim figure">Under way</small>
    <span className="grow clip" title={text}>
      {text}
    </span>
  </li>
);

export function Queue() {
  const queue = useSession((session) => session.state.queue).filter(({ byAgent }) => !byAgent);
  if (queue.length === 0) return null;
  const due = dueInputs(queue);
  return (
    <ul className="queue plain-list" aria-label="Waiting to be sent">
      {queue.map((input) =>
        input.held ? (
          <QueuedEdit key={input.inputId} input={input} />
        ) : input.begun ? (
          <BegunInput key={input.inputId} input={input} />
        ) : (
          <QueuedInput key={input.inputId} input={input} due={due.includes(input)} />
        ),
      )}
    </ul>
  );
}
