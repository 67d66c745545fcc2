import { useEffect, useState } from 'react';
import type { SessionEvent } from '../../src/protocol/events/events.ts';
import { proposalWords } from '../../src/protocol/text/memory-words.ts';
import { useAudits } from '../audit/turn-audits.ts';
import { onPush } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { useOpenPath } from '../state/session-list.ts';

/** A failure has no text here, since it is shown as an alert, which screen readers announce anyway. */
const endings = { completed: 'The answer is ready.', interrupted: 'The turn was stopped.', failed: '' };

function spokenFor(event: SessionEvent): string {
  if (event.type === 'tool.called') return event.narration.text;
  if (event.type === 'memory.proposed') return proposalWords(event);
  return event.type === 'turn.ended' ? endings[event.outcome] : '';
}

/** Reads each new sentence to a screen reader. The list itself cannot, since it redraws old rows as it scrolls. */
export function Announcer() {
  const id = useSession((session) => session.id);
  const node = useOpenPath().at(-1);
  const prompted = Boolean(node?.prompts.length);
  const asked = node?.status === 'waiting' && !prompted;
  const [latest, setLatest] = useState<{ sessionId: string; seq?: number; text: string }>();
  // A warning has a place of its own, or the next sentence would replace it before it was read out.
  const [warned, setWarned] = useState<typeof latest>();
  useEffect(
    () =>
      onPush('events', ({ sessionId, events }) => {
        // The calls of one reply may share a sentence.
        const text = [...new Set(events.map(spokenFor))].join(' ').trim();
        const seq = events[0]?.seq;
        if (text) setLatest({ sessionId, seq, text });
        const warnings = events.flatMap((event) => (event.type === 'warning.raised' ? `Warning: ${event.text}` : []));
        if (warnings.length > 0) setWarned({ sessionId, seq, text: warnings.join(' ') });
      }),
    [],
  );
  // A sub-agent's warning is no event of this session, and shows only as a change in the audit.
  useEffect(
    () =>
      useAudits.subscribe(({ turns }, before) => {
        const turn = turns?.at(-1);
        const known = before.turns?.find(({ from }) => from === turn?.from)?.warnings.map((warning) => warning.id);
        const fresh = turn?.warnings.filter((warning) => warning.subAgent && known?.includes(warning.id) === false);
        const text = fresh?.map((warning) => `Warning for a sub-agent: ${warning.text}`).join(' ');
        if (id && text) setWarned({ sessionId: id, seq: turn?.through, text });
      }),
    [id],
  );
  return (
    <div className="offscreen" aria-live="polite">
      {latest && latest.sessionId === id && <p key={latest.seq}>{latest.text}</p>}
      {warned && warned.sessionId === id && <p key={`warning ${warned.seq}`}>{warned.text}</p>}
      {prompted && <p>A command waits for you to type. The Inbox leads to its terminal.</p>}
      {asked && <p>Sightline needs your decision. Shift F6 leads to it from the message box.</p>}
    </div>
  );
}
