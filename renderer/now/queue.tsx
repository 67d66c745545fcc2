import './now.css';
import { Pencil, X, Zap } from 'lucide-react';
import { useState } from 'react';
import type { Delivery, EventOf } from '../../src/protocol/events.ts';
import { IconButton } from '../controls/buttons.tsx';
import { InlineEdit } from '../controls/inline-edit.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';

function QueuedInput({
  input: { sessionId, inputId, text, attachments = [], delivery },
}: {
  input: EventOf<'input.queued'>;
}) {
  const [editing, setEditing] = useState(false);
  const change = (text: string, delivery: Delivery) =>
    attempt(call('input.edit', { sessionId, inputId, text, delivery }));
  const finishEditing = (edited?: string) => {
    setEditing(false);
    if (edited) change(edited, delivery);
  };
  return (
    <li className="queued row">
      <small className="dim figure">{delivery === 'queue' ? 'Queued' : 'At the next step'}</small>
      {editing ? (
        <InlineEdit label="Queued text" initial={text} multiline onDone={finishEditing} />
      ) : (
        <>
          <span className="grow clip" title={text}>
            {text.trim() || attachments.map(({ name }) => name).join(', ')}
          </span>
          {delivery === 'queue' && text.trim() && (
            <IconButton small icon={Zap} label="Deliver at the next step" onClick={() => change(text, 'interject')} />
          )}
          <IconButton small icon={Pencil} label="Edit" onClick={() => setEditing(true)} />
          <IconButton
            small
            icon={X}
            label="Remove"
            onClick={() => attempt(call('input.remove', { sessionId, inputId }))}
          />
        </>
      )}
    </li>
  );
}

export function Queue() {
  const queue = useSession((session) => session.state.queue).filter(({ byAgent }) => !byAgent);
  if (queue.length === 0) return null;
  return (
    <ul className="queue plain-list" aria-label="Waiting to be sent">
      {queue.map((input) => (
        <QueuedInput key={input.inputId} input={input} />
      ))}
    </ul>
  );
}
