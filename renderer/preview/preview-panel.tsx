import './preview.css';
import { Globe } from 'lucide-react';
import { counted } from '../../src/protocol/text/figures.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { Empty } from '../controls/empty.tsx';
import { PanelSection } from '../side-panel/panel-parts.tsx';
import { attempt } from '../state/alert.ts';
import { call, onPush } from '../state/bridge.ts';
import { repeatedly } from '../state/polling.ts';
import { useEngineQuery } from '../state/use-engine-query.ts';
import { BlockedHosts, PageErrors, useBlocked } from './page-problems.tsx';
import { usePage } from './pages.ts';
import { openInPreview, showPreview } from './show-preview.tsx';

/** The engine does not watch the ports of the user's own shells. */
const nowAndThen = repeatedly(() => 3000);

export function PreviewPanel({ sessionId }: { sessionId?: string }) {
  const page = usePage(sessionId);
  const blocked = useBlocked(sessionId);
  const { value: servers, problem } = useEngineQuery(
    'preview.servers',
    { sessionId },
    { refreshOn: [(changed) => onPush('terminals', changed), nowAndThen] },
  );
  const [first] = servers ?? [];
  const show = () => (page || !first ? showPreview() : attempt(openInPreview(sessionId, first.url)));

  return (
    <>
      <div className="row panel-bar">
        <LinkButton onClick={show}>Open beside the session</LinkButton>
      </div>
      {problem && <Callout level="error" text={problem} />}
      {servers?.length === 0 && !page && (
        <Empty icon={Globe} title="No server is running">
          Ask the agent to start the dev server, or start it in the terminal. It then shows here.
        </Empty>
      )}
      {servers && first && (
        <PanelSection title="Servers">
          {servers.map(({ url, title }) => (
            <button
              key={url}
              type="button"
              className="row list-item preview-item"
              onClick={() => attempt(openInPreview(sessionId, url))}
            >
              <code>{new URL(url).host}</code>
              <span className="grow clip dim">{title}</span>
            </button>
          ))}
        </PanelSection>
      )}
      {page && (
        <PanelSection
          title="Page"
          action={
            <LinkButton title="Forget it, with its cookies" onClick={() => attempt(call('page.close', { sessionId }))}>
              Discard
            </LinkButton>
          }
        >
          <button type="button" className="list-item preview-item" onClick={show}>
            <div className="clip">{page.title}</div>
            <div className="clip mono dim">{page.url}</div>
          </button>
        </PanelSection>
      )}
      {blocked.length > 0 && (
        <PanelSection title="Blocked">
          <BlockedHosts sessionId={sessionId} blocked={blocked} />
        </PanelSection>
      )}
      {page && page.errors.length > 0 && (
        <PanelSection title={counted(page.errors.length, 'error')}>
          <PageErrors errors={page.errors} />
        </PanelSection>
      )}
    </>
  );
}
