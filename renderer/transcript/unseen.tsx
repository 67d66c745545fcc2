// Marks where the user left off in a session that went on without them.
import { History } from 'lucide-react';
import { create } from 'zustand';
import type { Row } from '../../src/protocol/views/transcript-rows.ts';
import { stepOf } from '../../src/protocol/views/transcript-rows.ts';
import { Button } from '../controls/buttons.tsx';
import { usePages } from '../state/pages.ts';
import { goTo, useSession } from '../state/session.ts';
import { remember, useView } from '../state/view.ts';

interface Unseen {
  /** The last event that the user had seen when they left. */
  after?: number;
  /** The line has been in view since they came back. */
  reached: boolean;
}

const nothingUnseen: Unseen = { after: undefined, reached: false };
const useUnseen = create<Unseen>(() => nothingUnseen);

let away = !document.hasFocus();

/** The place is saved once for each step, and not for each event. */
function noteSeen(): void {
  const { id, loading, state } = useSession.getState();
  if (!id || loading || useView.getState()[`seen:${id}`]?.steps === state.steps) return;
  remember(`seen:${id}`, { seq: state.seq, steps: state.steps });
}

function comeBack(): void {
  const { id, loading, state } = useSession.getState();
  if (!id || loading) return;
  const seen = useView.getState()[`seen:${id}`];
  const { after, reached } = useUnseen.getState();
  // A line that the user has yet to reach stays where it is.
  if (seen && state.steps > seen.steps && (after === undefined || reached))
    useUnseen.setState({ after: seen.seq, reached: false });
  if (!away) noteSeen();
}

useSession.subscribe(({ id, loading }, before) => {
  if (id !== before.id) useUnseen.setState(nothingUnseen);
  else if (before.loading && !loading) comeBack();
  else if (!away) noteSeen();
});
usePages.subscribe(({ lastSent }, before) => {
  if (lastSent !== before.lastSent && useUnseen.getState().reached) useUnseen.setState(nothingUnseen);
});
window.addEventListener('blur', () => {
  away = true;
});
window.addEventListener('focus', () => {
  away = false;
  comeBack();
});

const isStep = ({ kind }: Row) => kind === 'narration' || kind === 'answer' || kind === 'reasoning';

/** Returns the index of the first row of the first unseen step, or -1 if there is none on the loaded pages. */
export function useFirstUnseen(): number {
  const after = useUnseen((unseen) => unseen.after);
  return usePages(({ transcript: { rows, events }, earlier }) => {
    if (after === undefined || (earlier && (events[0]?.seq ?? 0) > after)) return -1;
    return rows.findIndex((row) => isStep(row) && stepOf(row) > after);
  });
}

function watchLine(line: HTMLElement | null) {
  if (!line) return;
  const watching = new IntersectionObserver((entries) => {
    if (entries.some(({ isIntersecting }) => isIntersecting)) useUnseen.setState({ reached: true });
  });
  watching.observe(line);
  return () => watching.disconnect();
}

export const unseenAnchor = 'unseen';

export const UnseenLine = () => (
  <p className="column marker unseen-line" data-anchor={unseenAnchor} tabIndex={-1} ref={watchLine}>
    New since you left
  </p>
);

/** It is offered until the line has been in view. */
export function GoToUnseen() {
  const { after, reached } = useUnseen();
  if (after === undefined || reached) return null;
  const go = () => {
    useUnseen.setState({ reached: true });
    goTo({ seq: after, anchor: unseenAnchor, takesFocus: true });
  };
  return (
    <div className="transcript-unseen">
      <Button onClick={go}>
        <History /> Go to where you left off
      </Button>
    </div>
  );
}
