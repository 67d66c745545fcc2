import './side-panel.css';
import { Tabs } from 'radix-ui';
import { ErrorBoundary } from '../controls/error-boundary.tsx';
import { useDevice } from '../state/device.ts';
import { useSession } from '../state/session.ts';
import { remember, useView } from '../state/view.ts';
import { panels } from './panels.ts';

export function SidePanel() {
  const sessionId = useSession((session) => session.id);
  const chosen = useView((view) => view.sidePanelTab ?? '');
  const offers = useDevice((device) => device.offers);
  const offered = panels.filter(({ needs }) => !needs || offers(needs));
  const tab = (offered.find(({ id, formerIds }) => id === chosen || formerIds?.includes(chosen)) ?? panels[0])?.id;
  return (
    <Tabs.Root asChild value={tab} onValueChange={(id) => remember('sidePanelTab', id)}>
      <aside className="pane side-panel" aria-label="Side panel">
        <Tabs.List className="side-panel-tabs">
          {offered.map(({ id, label, Count }) => (
            <Tabs.Trigger key={id} value={id}>
              {label}
              {Count && <Count sessionId={sessionId} />}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {offered.map(({ id, Content }) => (
          <Tabs.Content key={id} className="side-panel-content" value={id}>
            <ErrorBoundary key={sessionId}>
              <Content sessionId={sessionId} />
            </ErrorBoundary>
          </Tabs.Content>
        ))}
      </aside>
    </Tabs.Root>
  );
}
