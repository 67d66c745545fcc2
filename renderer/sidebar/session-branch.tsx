import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import { isBusy, type SessionNode } from '../state/session-tree.ts';
import { SessionItem } from './session-item.tsx';

/** A session and its sub-agents. Those that have finished are folded away, unless `openPath` leads through them. */
export function SessionBranch({ node, openPath, now }: { node: SessionNode; openPath: SessionNode[]; now: number }) {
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
