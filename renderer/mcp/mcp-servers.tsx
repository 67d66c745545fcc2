import './mcp.css';
import { Plus } from 'lucide-react';
import { useEffect } from 'react';
import { Button } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { call, onPush } from '../state/bridge.ts';
import type { Trigger } from '../state/use-engine-query.ts';
import { onFocus, useEngineQuery } from '../state/use-engine-query.ts';
import { AddServer, beginServer, useServerDraft } from './add-server.tsx';
import { ServerRow } from './server-row.tsx';

/** How often remote servers are asked whether they are there, while the list is on show. */
const checkEveryMs = 10_000;

const refreshOn: Trigger[] = [onFocus, (changed) => onPush('mcp', changed)];

export function McpServers() {
  const { value: listed, problem } = useEngineQuery('mcp.list', {}, { refreshOn, keepPrevious: true });
  const adding = useServerDraft((draft) => draft !== undefined);

  useEffect(() => {
    // A failure is ignored here, since reading the list fails for the same reason and shows it.
    const check = () => void call('mcp.check', {}).catch(() => {});
    check();
    const timer = setInterval(check, checkEveryMs);
    return () => clearInterval(timer);
  }, []);

  return (
    <section className="stack mcp" aria-label="MCP servers">
      <div className="row">
        <h4 className="caption flush grow">MCP servers</h4>
        <Button disabled={!listed || adding} onClick={beginServer}>
          <Plus /> Add server
        </Button>
      </div>
      {adding && <AddServer />}
      {problem && <Callout level="info" text={problem} />}
      {!listed && !problem && <p className="dim">Looking for servers…</p>}
      {listed?.problems.map((text) => (
        <Callout key={text} level="error" text={text} />
      ))}
      {listed?.servers.length === 0 && !adding && (
        <p className="empty-list dim">
          No servers yet. Add one to give the agent more tools. Those that you have set up for Claude Code, Codex,
          Cursor or Kimi Code appear here by themselves.
        </p>
      )}
      <ul className="plain-list">
        {listed?.servers.map((server) => (
          <ServerRow key={server.id} server={server} />
        ))}
      </ul>
    </section>
  );
}
