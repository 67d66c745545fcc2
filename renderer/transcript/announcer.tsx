import type { Row } from '../../src/protocol/transcript-rows.ts';
import { usePages } from '../state/pages.ts';
import { useSession } from '../state/session.ts';
import { useOpenPath } from '../state/session-list.ts';

function spokenFor(row: Row | undefined): string {
  if (row?.kind === 'beat') return row.narration.text;
  return row?.kind === 'answer' ? 'The answer is ready.' : '';
}

/** Reads each new sentence to a screen reader. The list itself cannot, since it redraws old rows as it scrolls. */
export function Announcer() {
  const asked = useOpenPath().at(-1)?.status === 'waiting';
  const running = useSession(({ state }) => state.turn !== undefined);
  const text = usePages(({ transcript, later }) => {
    if (asked) return 'Sightline needs your decision.';
    const last = later ? undefined : transcript.rows.at(-1);
    return running || last?.kind === 'answer' ? spokenFor(last) : '';
  });
  return (
    <div className="offscreen" aria-live="polite" aria-atomic>
      {text}
    </div>
  );
}
