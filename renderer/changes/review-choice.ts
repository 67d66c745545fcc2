// Which changes the panel shows. It is kept outside the panel, so that a receipt can open it on a turn.
import { create } from 'zustand';
import type { TurnAudit } from '../../src/protocol/audit.ts';
import { call } from '../state/bridge.ts';
import { onSessionChange, useSession } from '../state/session.ts';
import { showPanel } from '../state/view.ts';

interface ReviewChoice {
  /** It is `session`, `all`, `turn` for the latest turn, or the number of an event in some turn. */
  choice: string;
  /** Selects a later page of files, since the engine compares only so many at once. */
  paths?: string[];
}

const wholeSession = { choice: 'session' };

export const useReviewChoice = create<ReviewChoice>(() => wholeSession);

export const showChanges = (chosen: ReviewChoice): void => useReviewChoice.setState(chosen, true);

onSessionChange(() => showChanges(wholeSession));

/** The panel's menu knows a turn by its message, which a turn that was only continued lacks. */
export async function reviewTurn({ from, through }: TurnAudit): Promise<void> {
  const sessionId = useSession.getState().id ?? '';
  const messages = await call('session.messages', { sessionId });
  if (useSession.getState().id !== sessionId) return;
  showChanges({ choice: String(messages.find(({ seq }) => seq >= from && seq <= through)?.seq ?? from) });
  showPanel('changes');
}
