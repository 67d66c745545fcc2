import './side-panel.css';
import { Tabs } from 'radix-ui';
import { useSession } from '../state/session.ts';
import { remember, useView } from '../state/view.ts';
import { panels } from './panels.ts';

const roomyWidth = 1200;

/** Until the user decides, the pane opens when there is both something to show and room for it. */
export function useSidePanelOpen(): boolean {
  const hasContent = useSession(({ state, transcript }) => state.todos.length > 0 || transcript.plan !== undefined);
  return useView((view) => view.sidePanelOpen) ?? (hasContent && window.innerWidth >= roomyWidth);
}

export function SidePanel() {
  const chosen = useView((view) => view.sidePanelTab);
  const tab = (panels.find(({ id }) => id === chosen) ?? panels[0])?.id;
  return (
    <Tabs.Root asChild value={tab} onValueChange={(id) => remember('sidePanelTab', id)}>
      <aside className="side-panel" aria-label="Side panel">
        <Tabs.List className="side-panel-tabs">
          {panels.map(({ id, label }) => (
            <Tabs.Trigger key={id} value={id}>
              {label}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {panels.map(({ id, Content }) => (
          <Tabs.Content key={id} className="side-panel-content" value={id}>
            <Content />
          </Tabs.Content>
        ))}
      </aside>
    </Tabs.Root>
  );
}
