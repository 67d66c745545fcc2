import { ArchiveRestore, PanelLeft, PanelRight, SquareTerminal } from 'lucide-react';
import type { Detail } from '../../src/protocol/views/transcript-rows.ts';
import { setSidebarOpen, setSidePanelOpen, useSidebarOpen, useSidePanelOpen } from '../app/outer-panes.ts';
import { Button, IconButton } from '../controls/buttons.tsx';
import { type Choice, Segments } from '../controls/choices.tsx';
import { ExportMenu } from '../import-export/export-menu.tsx';
import { SessionMenu, SessionsButton, WaitingButton } from '../narrow/header-buttons.tsx';
import { useNarrow } from '../narrow/screen.ts';
import { archiveCurrentSession } from '../sidebar/manage-session.tsx';
import { attempt } from '../state/alert.ts';
import { useSession } from '../state/session.ts';
import { toggleTerminal } from '../state/terminals.ts';
import { remember, useDetail } from '../state/view.ts';
import { Timeline } from '../sub-agents/timeline.tsx';

const levels: Choice<Detail>[] = [
  { value: 'narration', label: 'Narration', hint: 'The sentences, with files, checks and whatever went wrong' },
  { value: 'actions', label: 'Actions', hint: 'Each call under its sentence' },
  { value: 'everything', label: 'Everything', hint: 'Also reasoning, full output and notes to the model' },
];

export function SessionHeader() {
  const title = useSession(({ id, state }) => (id ? state.title : 'New session'));
  const archived = useSession(({ state }) => state.archived);
  const detail = useDetail();
  const sidebarOpen = useSidebarOpen();
  const sidePanelOpen = useSidePanelOpen();
  if (useNarrow())
    return (
      <header className="session-header row">
        <SessionsButton />
        <h1 className="grow clip">{title}</h1>
        <WaitingButton />
        <IconButton
          icon={PanelRight}
          label="Summary, changes and usage"
          onClick={() => remember('sidePanelOpen', true)}
        />
        <SessionMenu levels={levels} />
      </header>
    );
  return (
    <header className="session-header row">
      <IconButton
        icon={PanelLeft}
        label="Sidebar"
        aria-pressed={sidebarOpen}
        onClick={() => setSidebarOpen(!sidebarOpen)}
      />
      <h1 className="grow clip">{title}</h1>
      {archived && (
        <Button title="This session is archived. Sending a message restores it too." onClick={archiveCurrentSession}>
          <ArchiveRestore /> Restore
        </Button>
      )}
      <Segments
        label="Level of detail"
        value={detail}
        choices={levels}
        onChange={(level) => remember('detail', level)}
      />
      <Timeline />
      <ExportMenu />
      <IconButton
        needs="terminal.attach"
        icon={SquareTerminal}
        label="Show or hide the terminal"
        onClick={() => attempt(toggleTerminal())}
      />
      <IconButton
        icon={PanelRight}
        label="Side panel"
        aria-pressed={sidePanelOpen}
        onClick={() => setSidePanelOpen(!sidePanelOpen)}
      />
    </header>
  );
}
