import './status-bar.css';
import { promptTokens } from '../../src/protocol/events/models.ts';
import { useContextView } from '../context/context-panel.tsx';
import { spentIn, tokens } from '../controls/figures.ts';
import { SandboxState } from '../permissions/sandbox-state.tsx';
import { useSession } from '../state/session.ts';
import { useConfig, useModelInfo } from '../state/session-actions.ts';
import { useTreeUsage } from '../state/session-list.ts';

function ContextUsed({ used, window }: { used: number; window: number }) {
  return (
    <span className="row status-context" title="The size of the conversation, and the model’s context window">
      <meter aria-label="Context used" value={used} max={window} low={0} high={window * 0.8} optimum={1} />
      Context {tokens(used)} of {tokens(window)}
    </span>
  );
}

/** After a compaction or a rewind, this estimate is shown until the provider has counted the tokens again. */
function EstimatedContext({ sessionId }: { sessionId: string }) {
  const { value } = useContextView(sessionId);
  if (!value?.limits) return null;
  return (
    <ContextUsed used={Object.values(value.parts).reduce((sum, part) => sum + part)} window={value.limits.window} />
  );
}

export function StatusBar() {
  const sessionId = useSession((session) => session.id);
  const { calls, contextTokens, contextOutdated, epoch } = useSession((session) => session.state);
  const usage = useTreeUsage();
  const routed = useModelInfo()?.dialect;
  const dialect = useConfig().dialect ?? routed;
  const sent = promptTokens(usage);
  return (
    <footer className="status-bar row">
      <SandboxState />
      {dialect && <span className="clip if-roomy">Dialect: {dialect}</span>}
      <span className="grow" />
      {calls.total > 0 && (
        <span className="clip" title="Every call gets a sentence. Sightline writes those that the model leaves out.">
          Narrated {calls.total} of {calls.total} ({calls.byModel} by the model)
        </span>
      )}
      {sessionId && contextOutdated ? (
        <EstimatedContext sessionId={sessionId} />
      ) : (
        epoch && contextTokens > 0 && <ContextUsed used={contextTokens} window={epoch.contextWindow} />
      )}
      {sent > 0 && (
        <>
          <span title="The share of input read from the provider’s cache">
            Cache {Math.round((100 * usage.cacheRead) / sent)}%
          </span>
          <span className="if-roomy" title="Tokens in this session and its sub-agents">
            {tokens(sent)} in · {tokens(usage.output)} out
          </span>
          <span
            title={usage.unpriced ? `The price of ${tokens(usage.unpriced)} of these tokens is unknown` : undefined}
          >
            {spentIn(usage) ?? 'Price unknown'}
          </span>
        </>
      )}
    </footer>
  );
}
