import { type ReactNode, useEffect, useState } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import { useBeside } from '../beside/beside.ts';
import { BesideHost, SessionAndBeside } from '../beside/beside-host.tsx';
import { ImportDialog } from '../import-export/import-dialog.tsx';
import { Inbox } from '../inbox/inbox.tsx';
import { useNarrow } from '../narrow/screen.ts';
import { Sheets } from '../narrow/sheets.tsx';
import { OtherAgentsPage } from '../other-agents/other-agents-page.tsx';
import { PaletteHost } from '../search/palette-host.tsx';
import { SessionView } from '../session/session-view.tsx';
import { SidePanel } from '../side-panel/side-panel.tsx';
import { Sidebar } from '../sidebar/sidebar.tsx';
import { useCentre } from '../state/centre.ts';
import { useSession } from '../state/session.ts';
import { useTerminalPane } from '../state/terminals.ts';
import { remember, useView } from '../state/view.ts';
import { StatusBar } from '../status-bar/status-bar.tsx';
import { TaskBoard } from '../tasks/task-board.tsx';
import { TerminalPane } from '../terminal/terminal-pane.tsx';
import { showViewedFiles } from '../viewer/file-viewer.tsx';
import { useSidebarOpen, useSidePanelOpen } from './outer-panes.ts';
import { useShortcuts } from './use-shortcuts.ts';

/** A pane that keeps its size in pixels as the window changes, and remembers it. */
function Pane({
  id,
  size,
  min,
  max,
  children,
}: {
  id: string;
  size: number;
  min: number;
  max: string;
  children: ReactNode;
}) {
  const key = `size:${id}` as const;
  const [initial] = useState(() => useView.getState()[key] ?? size);
  return (
    <Panel
      id={id}
      defaultSize={initial}
      minSize={min}
      maxSize={max}
      groupResizeBehavior="preserve-pixel-size"
      onResize={({ inPixels }, _id, before) => before && remember(key, Math.round(inPixels))}
    >
      {children}
    </Panel>
  );
}

const Page = () => (useCentre(({ shows }) => shows) === 'session' ? <SessionView /> : <OtherAgentsPage />);

function Centre() {
  const { open } = useTerminalPane();
  // While an approval waits, the session gets more height at the terminal's expense.
  const asking = useSession(({ state }) => state.approvals.length > 0);
  return (
    <section className="pane centre" aria-label="Session">
      <Group orientation="vertical">
        <Panel id="session" minSize={asking ? 420 : 240}>
          <Page />
        </Panel>
        {open && (
          <>
            <Separator className="divider" aria-label="Resize the terminal" />
            <Pane id="terminal" size={Math.min(190, innerHeight / 5)} min={90} max="70%">
              <TerminalPane />
            </Pane>
          </>
        )}
      </Group>
    </section>
  );
}

function Panes() {
  const beside = useBeside(({ kind }) => kind !== undefined);
  const sidebarOpen = useSidebarOpen();
  const sidePanelOpen = useSidePanelOpen();
  const showsSession = useCentre(({ shows }) => shows === 'session');
  return (
    <>
      {/* The landmark is on the whole group, since the dividers between the panes must lie inside one too. */}
      <Group className="panes" role="main">
        {sidebarOpen && (
          <>
            <Pane id="sidebar" size={244} min={170} max="35%">
              <Sidebar />
            </Pane>
            <Separator className="divider" aria-label="Resize the sidebar" />
          </>
        )}
        <Panel id="centre" minSize={beside ? 780 : 440}>
          <SessionAndBeside session={<Centre />} />
        </Panel>
        {sidePanelOpen && showsSession && (
          <>
            <Separator className="divider" aria-label="Resize the side panel" />
            <Pane id="side-panel" size={320} min={200} max="55%">
              <SidePanel />
            </Pane>
          </>
        )}
      </Group>
      <StatusBar />
    </>
  );
}

export function ProjectView() {
  useShortcuts();
  useEffect(showViewedFiles, []);
  return (
    <>
      {useNarrow() ? (
        <main className="narrow-centre">
          <Page />
          <Sheets />
          <BesideHost />
        </main>
      ) : (
        <Panes />
      )}
      <TaskBoard />
      <Inbox />
      <ImportDialog />
      <PaletteHost />
    </>
  );
}
