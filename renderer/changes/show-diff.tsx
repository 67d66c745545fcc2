import type { TurnAudit } from '../../src/protocol/audit.ts';
import { showPanel } from '../app/outer-panes.ts';
import { showBeside } from '../beside/beside.ts';
import { isNarrow } from '../narrow/screen.ts';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { DiffPane } from './diff/diff-pane.tsx';
import type { Place } from './diff/moving.ts';
import { showChanges } from './review-choice.ts';

/** Opens the diff beside the session, at a file or a line if one is given. Without a `choice` it shows the tab's scope. */
export function showDiff({ choice, ...place }: Place & { choice?: string }): void {
  if (choice) showChanges({ choice });
  showBeside('diff', <DiffPane place={place} />);
}

/** The menu of scopes knows a turn by its message, which a turn that was only continued lacks. */
export async function reviewTurn({ from, through }: TurnAudit): Promise<void> {
  const sessionId = useSession.getState().id ?? '';
  const messages = await call('session.messages', { sessionId });
  if (useSession.getState().id !== sessionId) return;
  if (!isNarrow()) showPanel('changes');
  showDiff({ choice: String(messages.find(({ seq }) => seq >= from && seq <= through)?.seq ?? from) });
}
