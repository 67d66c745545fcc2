import './sidebar.css';
import { FolderOpen, GitBranch, Import, Settings } from 'lucide-react';
import { focusComposer } from '../composer/focus.ts';
import { Button, IconButton } from '../controls/buttons.tsx';
import { shortcut } from '../controls/keys.ts';
import { useClock } from '../controls/use-clock.ts';
import { openImport } from '../exchange/importing.ts';
import { InboxButton } from '../inbox/inbox.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useProject } from '../state/project.ts';
import { loadOlderSessions, openSession, useOpenPath, useSessionList } from '../state/session-list.ts';
import { openSettings } from '../state/settings.ts';
import { TaskGroup } from '../tasks/task-list.tsx';
import { SessionBranch } from './session-branch.tsx';

export function newSession(): void {
  openSession(undefined);
  focusComposer();
}

export function Sidebar() {
  const project = useProject((state) => state.project);
  const { roots, more } = useSessionList();
  const openPath = useOpenPath();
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
      <InboxButton />
      <div className="sidebar-list">
        {roots.length > 0 && <h2 className="caption">Sessions</h2>}
        <ul className="plain-list">
          {roots.map((root) => (
            <SessionBranch key={root.session.id} node={root} openPath={openPath} now={now} />
          ))}
        </ul>
        {more && (
          <button type="button" className="link sidebar-more" onClick={() => attempt(loadOlderSessions())}>
            Show older
          </button>
        )}
      </div>
      <TaskGroup />
      <div className="row sidebar-foot">
        <button type="button" className="row grow list-item dim" onClick={() => openSettings()}>
          <Settings /> Settings
        </button>
        <IconButton icon={Import} label="Import sessions" onClick={openImport} />
        <IconButton
          icon={FolderOpen}
          label="Open another folder"
          onClick={() => attempt(call('window.openProject', {}))}
        />
      </div>
    </nav>
  );
}
