import './sidebar.css';
import { FolderOpen, GitBranch, Import, Settings } from 'lucide-react';
import { focusComposer } from '../composer/focus.ts';
import { Button, IconButton } from '../controls/buttons.tsx';
import { shortcut } from '../controls/keys.ts';
import { openImport } from '../import-export/importing.ts';
import { InboxButton } from '../inbox/inbox.tsx';
import { SearchButton } from '../search/palette-host.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useProject } from '../state/project.ts';
import { openSession } from '../state/session-list.ts';
import { openSettings } from '../state/settings.ts';
import { TaskGroup } from '../tasks/task-list.tsx';
import { SessionList } from './session-list.tsx';

export function newSession(): void {
  openSession(undefined);
  focusComposer();
}

export function Sidebar() {
  const project = useProject((state) => state.project);
  return (
    <nav className="pane sidebar" aria-label="Sessions">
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
      <SearchButton />
      <InboxButton />
      <SessionList />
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
