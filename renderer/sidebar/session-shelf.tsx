import { Archive } from 'lucide-react';
import { useEffect, useState } from 'react';
import { IconButton } from '../controls/buttons.tsx';
import { useClock } from '../controls/use-clock.ts';
import { attempt } from '../state/alert.ts';
import { useSession } from '../state/session.ts';
import { loadSessions, type Shelf, useOpenPath, useSessionList } from '../state/session-list.ts';
import { SessionBranch } from './session-branch.tsx';

const wording = {
  active: { heading: 'Sessions', empty: 'A session begins with your first message.' },
  archived: { heading: 'Archived', empty: 'Nothing is archived. Archive a session from its menu to put it away.' },
};

/** The project's sessions, or its archived ones. */
export function SessionShelf() {
  const [shelf, setShelf] = useState<Shelf>('active');
  const roots = useSessionList((list) => (shelf === 'active' ? list.roots : list.archived));
  const older = useSessionList((list) => list.older[shelf]);
  const openPath = useOpenPath();
  const now = useClock(30_000);
  // A session that starts to work is among the active ones.
  useEffect(
    () => useSession.subscribe(({ state }, before) => state.turn && !before.state.turn && setShelf('active')),
    [],
  );
  const turnOver = () => {
    const other = shelf === 'active' ? 'archived' : 'active';
    setShelf(other);
    attempt(loadSessions(other));
  };
  return (
    <>
      <div className="row sidebar-shelf">
        <h2 className="caption grow">{wording[shelf].heading}</h2>
        <IconButton
          small
          icon={Archive}
          label="Archived sessions"
          aria-pressed={shelf === 'archived'}
          onClick={turnOver}
        />
      </div>
      <div className="sidebar-list">
        <ul className="plain-list">
          {roots.map((root) => (
            <SessionBranch key={root.session.id} node={root} openPath={openPath} now={now} />
          ))}
        </ul>
        {roots.length === 0 && older === null && <p className="dim sidebar-empty">{wording[shelf].empty}</p>}
        {typeof older === 'number' && (
          <button type="button" className="link sidebar-more" onClick={() => attempt(loadSessions(shelf, older))}>
            Show older
          </button>
        )}
      </div>
    </>
  );
}
