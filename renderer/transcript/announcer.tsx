import { useEffect, useState } from 'react';
import type { SessionEvent } from '../../src/protocol/events/events.ts';
import { onPush } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { useOpenPath } from '../state/session-list.ts';

/** A failure has no text here, since it is shown as an alert, which screen readers announce anyway. */
const endings = { completed: 'The answer is ready.', interrupted: 'The turn was stopped.', failed: '' };

function spokenFor(event: SessionEvent): string {
  if (event.type === 'tool.called') return event.narration.text;
  return event.type === 'turn.ended' ? endings[event.outcome] : '';
}

/** Reads each new sentence to a screen reader. The list itself cannot, since it redraws old rows as it scrolls. */
export function Announcer() {
  const id = useSession((session) => session.id);
  const node = useOpenPath().at(-1);
  const prompted = Boolean(node?.prompts.length);
  const asked = node?.status === 'waiting' && !prompted;
  const [latest, setLatest] = useState<{ sessionId: string; seq?: number; text: string }>();
  useEffect(
    () =>
      onPush('events', ({ sessionId, events }) => {
        // The calls of one reply may share a sentence.
        const text = [...new Set(events.map(spokenFor))].join(' ').trim();
        if (text) setLatest({ sessionId, seq: events[0]?.seq, text });
      }),
    [],
  );
  return (
    <div className="offscreen" aria-live="polite">
      {latest && latest.sessionId === id && <p key={latest.seq}>{latest.text}</p>}
      {prompted && <p>A command waits for you to type. The Inbox leads to its terminal.</p>}
      {asked && <p>Sightline needs your decision. Shift F6 leads to it from the message box.</p>}
    </div>
  );
}
