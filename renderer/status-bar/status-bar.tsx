import './status-bar.css';
import { promptTokens } from '../../src/protocol/models.ts';
import { dollars, tokens } from '../controls/figures.ts';
import { SandboxState } from '../permissions/sandbox-state.tsx';
import { useModelInfo } from '../state/models.ts';
import { useSession } from '../state/session.ts';
import { useConfig } from '../state/session-actions.ts';
import { useTreeUsage } from '../state/session-list.ts';

export function StatusBar() {
  const { calls, contextTokens, epoch } = useSession((session) => session.state);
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
      {epoch && contextTokens > 0 && (
        <span className="row status-context" title="The size of the conversation, and the model’s context window">
          <meter
            aria-label="Context used"
            value={contextTokens}
            max={epoch.contextWindow}
            low={0}
            high={epoch.contextWindow * 0.8}
            optimum={1}
          />
          Context {tokens(contextTokens)} of {tokens(epoch.contextWindow)}
        </span>
      )}
      {sent > 0 && (
        <>
          <span title="The share of input read from the provider’s cache">
            Cache {Math.round((100 * usage.cacheRead) / sent)}%
          </span>
          <span className="if-roomy" title="Tokens in this session and its sub-agents">
            {tokens(sent)} in · {tokens(usage.output)} out
          </span>
          <span>{usage.cost === undefined ? 'Price unknown' : dollars(usage.cost)}</span>
        </>
      )}
    </footer>
  );
}
