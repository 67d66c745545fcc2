import './sub-agents.css';
import { ChevronLeft, ChevronRight } from 'lucide-react';
import { IconButton, LinkButton } from '../controls/buttons.tsx';
import { openSession, openSibling, useOpenPath } from '../state/session-list.ts';

/** Inside a sub-agent, it links to the sessions above and to the sub-agent's siblings. */
export function Breadcrumb() {
  const path = useOpenPath();
  const [parent, here] = path.slice(-2);
  if (!parent || !here) return null;
  return (
    <nav className="breadcrumb row" aria-label="Breadcrumb">
      {path.slice(0, -1).map(({ session: { id, title } }) => (
        <span key={id} className="row breadcrumb-step">
          <LinkButton className="clip" title={title} onClick={() => openSession(id)}>
            {title || 'Untitled'}
          </LinkButton>
          <ChevronRight />
        </span>
      ))}
      <span className="clip" aria-current="page">
        {here.session.title}
      </span>
      <span className="tag">{here.session.kind}</span>
      <span className="grow" />
      {parent.children.length > 1 && (
        <>
          <IconButton
            small
            icon={ChevronLeft}
            label="Previous sub-agent"
            data-repeats
            onClick={() => openSibling(-1)}
          />
          <small className="figure">
            {parent.children.indexOf(here) + 1} of {parent.children.length}
          </small>
          <IconButton small icon={ChevronRight} label="Next sub-agent" data-repeats onClick={() => openSibling(1)} />
        </>
      )}
    </nav>
  );
}
