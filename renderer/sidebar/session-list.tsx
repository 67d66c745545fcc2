import { Archive, ChevronRight } from 'lucide-react';
import { useEffect, useState } from 'react';
import { IconButton, LinkButton } from '../controls/buttons.tsx';
import { useClock } from '../controls/use-clock.ts';
import { attempt } from '../state/alert.ts';
import { useSession } from '../state/session.ts';
import { loadSessions, type SessionFilter, useOpenPath, useSessionList } from '../state/session-list.ts';
import { isBusy, type SessionNode } from '../state/session-tree.ts';
import { SessionItem } from './session-item.tsx';

/** A session and its sub-agents. Those that have finished are folded away, unless `openPath` leads through them. */
function SessionBranch({ node, openPath, now }: { node: SessionNode; openPath: SessionNode[]; now: number }) {
  const [unfolded, setUnfolded] = useState(false);
  const finished = node.children.filter((child) => !isBusy(child) && !openPath.includes(child));
  const shown = node.children.filter((child) => unfolded || !finished.includes(child));
  const offersFold = finished.length > 0 && (shown.length > 0 || openPath.includes(node));
  return (
    <li>
      <SessionItem node={node} now={now} />
      {(shown.length > 0 || offersFold) && (
        <ul className="plain-list session-children">
          {shown.map((child) => (
            <SessionBranch key={child.session.id} node={child} openPath={openPath} now={now} />
          ))}
          {offersFold && (
            <li>
              <button
                type="button"
                className="row list-item dim session-fold"
                aria-expanded={unfolded}
                onClick={() => setUnfolded(!unfolded)}
              >
                <ChevronRight /> {finished.length} finished
              </button>
            </li>
          )}
        </ul>
      )}
    </li>
  );
}

const wording = {
  active: { heading: 'Sessions', empty: 'A session begins with your first message.' },
  archived: { heading: 'Archived', empty: 'Nothing is archived. Archive a session from its menu to put it away.' },
};

export function SessionList() {
  const [filter, setFilter] = useState<SessionFilter>('active');
  const roots = useSessionList((list) => (filter === 'active' ? list.roots : list.archived));
  const older = useSessionList((list) => list.older[filter]);
  const openPath = useOpenPath();
  const now = useClock(30_000);
  // A session that starts a turn is no longer archived, so the list goes back to the active ones.
  useEffect(
    () => useSession.subscribe(({ state }, before) => state.turn && !before.state.turn && setFilter('active')),
    [],
  );
  const toggleFilter = () => {
    const other = filter === 'active' ? 'archived' : 'active';
    setFilter(other);
    attempt(loadSessions(other));
  };
  return (
    <>
      <div className="row sidebar-heading">
        <h2 className="caption flush grow">{wording[filter].heading}</h2>
        <IconButton
          small
          icon={Archive}
          label="Archived sessions"
          aria-pressed={filter === 'archived'}
          onClick={toggleFilter}
        />
      </div>
      <div className="sidebar-list">
        <ul className="plain-list">
          {roots.map((root) => (
            <SessionBranch key={root.session.id} node={root} openPath={openPath} now={now} />
          ))}
        </ul>
        {roots.length === 0 && older === null && <p className="dim sidebar-empty">{wording[filter].empty}</p>}
        {typeof older === 'number' && (
          <LinkButton className="sidebar-more" onClick={() => attempt(loadSessions(filter, older))}>
            Show older
          </LinkButton>
        )}
      </div>
    </>
  );
}
