import './sidebar.css';
import { FolderOpen, GitBranch, Settings } from 'lucide-react';
import { focusComposer } from '../composer/composer.tsx';
import { Button, IconButton } from '../controls/buttons.tsx';
import { shortcut } from '../controls/keys.ts';
import { useClock } from '../controls/use-clock.ts';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useProject } from '../state/project.ts';
import { loadSessions, openSession, useSessionList } from '../state/session-list.ts';
import { openSettings } from '../state/settings.ts';
import { SessionItem } from './session-item.tsx';

export function newSession(): void {
  openSession(undefined);
  focusComposer();
}

export function Sidebar() {
  const project = useProject((state) => state.project);
  const { sessions, more } = useSessionList();
  const now = useClock(30_000);
  return (
    <nav className="sidebar" aria-label="Sessions">
      <div className="sidebar-project row">
        <b className="grow clip" title={project?.root}>
          {project?.name}
        </b>
        {project?.branch && (
          <span className="tag" title={project.branch}>
            <GitBranch />
            <span className="clip">{project.branch}</span>
          </span>
        )}
      </div>
      <Button onClick={newSession}>
        <span className="grow">New session</span>
        <kbd aria-hidden>{shortcut('N')}</kbd>
      </Button>
      <div className="sidebar-list">
        {sessions.length > 0 && <h2 className="caption">Sessions</h2>}
        <ul className="plain-list">
          {sessions.map((session) => (
            <SessionItem key={session.id} session={session} now={now} />
          ))}
        </ul>
        {more && (
          <button
            type="button"
            className="link sidebar-more"
            onClick={() => attempt(loadSessions(sessions.at(-1)?.updatedAt))}
          >
            Show older
          </button>
        )}
      </div>
      <div className="row sidebar-foot">
        <button type="button" className="row grow list-item dim" onClick={() => openSettings()}>
          <Settings /> Settings
        </button>
        <IconButton
          icon={FolderOpen}
          label="Open another folder"
          onClick={() => attempt(call('window.openProject', {}))}
        />
      </div>
    </nav>
  );
}
