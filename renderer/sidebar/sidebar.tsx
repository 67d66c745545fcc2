import './sidebar.css';
import { FolderOpen, GitBranch, Import, Settings } from 'lucide-react';
import { focusComposer } from '../composer/focus.ts';
import { Button, IconButton } from '../controls/buttons.tsx';
import { shortcut } from '../controls/keys.ts';
import { openImport } from '../import-export/importing.ts';
import { InboxButton } from '../inbox/inbox.tsx';
import { NewMemoriesButton } from '../memory/memory-links.tsx';
import { SearchButton } from '../search/palette-host.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useDevice, useOffers } from '../state/device.ts';
import { useProject } from '../state/project.ts';
import { openSession } from '../state/session-list.ts';
import { openSettings } from '../state/settings.ts';
import { TaskGroup } from '../tasks/task-list.tsx';
import { OtherProjects } from './other-projects.tsx';
import { SessionList } from './session-list.tsx';

export function newSession(): void {
  openSession(undefined);
  focusComposer();
}

export function Sidebar() {
  const project = useProject((state) => state.project);
  const device = useDevice(({ paired }) => paired?.device);
  const hasSettings = useOffers('settings.write');
  const openAnother = () => attempt(call('window.openProject', {}));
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
        {!device && <kbd aria-hidden>{shortcut('N')}</kbd>}
      </Button>
      <SearchButton />
      <InboxButton />
      <NewMemoriesButton />
      <SessionList />
      <TaskGroup />
      <OtherProjects />
      <div className="row sidebar-foot">
        {hasSettings && (
          <button type="button" className="row grow list-item dim" onClick={() => openSettings()}>
            <Settings /> Settings
          </button>
        )}
        <IconButton needs="import.run" icon={Import} label="Import sessions" onClick={openImport} />
        {!device && <IconButton icon={FolderOpen} label="Open another folder" onClick={openAnother} />}
      </div>
      {device && (
        <button type="button" className="row list-item dim" onClick={openAnother}>
          <FolderOpen /> Projects and this device
        </button>
      )}
    </nav>
  );
}
