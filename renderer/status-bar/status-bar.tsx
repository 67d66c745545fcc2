import './status-bar.css';
import type { ComponentProps } from 'react';
import { promptTokens } from '../../src/protocol/events/models.ts';
import { showPanel } from '../app/outer-panes.ts';
import { BranchMenu } from '../branches/branch-menu.tsx';
import { PlanInUse, useOnPlan } from '../chatgpt/plan-usage.tsx';
import { spentIn, tokens } from '../controls/figures.ts';
import { SandboxState } from '../permissions/sandbox-state.tsx';
import { ForwardedPorts } from '../ports/forwarded-ports.tsx';
import { percent } from '../side-panel/panel-parts.tsx';
import { useSession } from '../state/session.ts';
import { useTreeUsage } from '../state/session-list.ts';
import { useContextView } from '../usage/context-meter.tsx';
import { Machine } from './machine.tsx';
import { RunningCommands } from './running-commands.tsx';

/** A figure that leads to the Usage tab, where it is explained. */
function UsageLink(props: ComponentProps<'button'>) {
  return <button type="button" onClick={() => showPanel('usage')} {...props} />;
}

function ContextUsed({ used, window }: { used: number; window: number }) {
  return (
    <UsageLink
      className={used > window * 0.8 ? 'asking' : undefined}
      title={`The conversation fills ${tokens(used)} of the model’s ${tokens(window)} tokens`}
    >
      Context {percent(Math.max(used / window, 0.01))}
    </UsageLink>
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
  const { contextTokens, contextOutdated, epoch } = useSession((session) => session.state);
  const usage = useTreeUsage();
  const onPlan = useOnPlan();
  const sent = promptTokens(usage);
  return (
    <footer className="status-bar row">
      <Machine />
      <BranchMenu sessionId={sessionId} />
      <SandboxState />
      <RunningCommands />
      <ForwardedPorts />
      <span className="grow" />
      {sessionId && contextOutdated ? (
        <EstimatedContext sessionId={sessionId} />
      ) : (
        epoch && contextTokens > 0 && <ContextUsed used={contextTokens} window={epoch.contextWindow} />
      )}
      {sent > 0 && (
        <>
          <UsageLink title="The share of input read from the provider’s cache">
            Cache {percent(usage.cacheRead / sent)}
          </UsageLink>
          {!(onPlan && usage.onPlan === sent + usage.output) && (
            <UsageLink
              title={
                usage.unpriced
                  ? `The price of ${tokens(usage.unpriced)} tokens is unknown`
                  : 'The cost of this session and its sub-agents'
              }
            >
              {spentIn(usage) ?? 'Price unknown'}
            </UsageLink>
          )}
        </>
      )}
      {onPlan && <PlanInUse />}
    </footer>
  );
}
