import { useState } from 'react';
import type { StepReport } from '../../src/protocol/cache-report.ts';
import { counted } from '../../src/protocol/counted.ts';
import { tokens } from '../controls/figures.ts';
import { LinkButton, PanelSection, percent, ShareBar, tint, Unread } from '../side-panel/panel-parts.tsx';
import { useSession } from '../state/session.ts';
import { ContextMeter } from './context-meter.tsx';
import { RequestSheet } from './request-sheet.tsx';
import { useContextView } from './use-context-view.ts';

const pageSize = 50;

const nothingYet = (
  <p className="dim side-panel-empty">
    After the first request, this shows what fills the model’s window, how the cache fares, and exactly what was sent.
  </p>
);

function Cache({ steps }: { steps: StepReport[] }) {
  const sent = steps.reduce((sum, step) => sum + step.promptTokens, 0);
  const cached = steps.reduce((sum, step) => sum + step.cachedTokens, 0);
  const misses = steps.filter(({ miss }) => miss).length;
  return (
    <PanelSection title="Cache">
      <ShareBar whole={sent} parts={[{ size: cached, colour: tint(100) }]} />
      <p className="context-total">
        {sent > 0 ? `${percent(cached / sent)} of ${tokens(sent)} tokens cached` : 'No token counts reported'}{' '}
        <span className="dim">
          · {counted(misses, 'miss', 'misses')} in {counted(steps.length, 'step')}
        </span>
      </p>
    </PanelSection>
  );
}

function Steps({ sessionId, steps }: { sessionId: string; steps: StepReport[] }) {
  const [count, setCount] = useState(pageSize);
  const [opened, setOpened] = useState<{ seq: number; step: number }>();
  const newest = steps.slice(-count).reverse();
  return (
    <PanelSection title="Steps">
      <small className="dim">Open one to see its exact request.</small>
      <ol className="plain-list context-steps">
        {newest.map(({ seq, at, model, promptTokens, cachedTokens, miss }, back) => (
          <li key={seq}>
            <button
              type="button"
              className="list-item"
              title={`${model}, ${new Date(at).toLocaleString()}`}
              onClick={() => setOpened({ seq, step: steps.length - back })}
            >
              <span className="row">
                <span className="grow">Step {steps.length - back}</span>
                <span className="dim figure">
                  {tokens(promptTokens)} · {percent(cachedTokens / (promptTokens || 1))} cached
                </span>
              </span>
              {miss && <small className="dim">Miss: {miss}</small>}
            </button>
          </li>
        ))}
      </ol>
      {steps.length > count && <LinkButton onClick={() => setCount(count + pageSize)}>Show earlier steps</LinkButton>}
      {opened && <RequestSheet sessionId={sessionId} {...opened} onClose={() => setOpened(undefined)} />}
    </PanelSection>
  );
}

function SessionContext({ sessionId }: { sessionId: string }) {
  const { value, problem } = useContextView(sessionId);
  if (!value) return <Unread problem={problem} />;
  const { limits, parts, steps } = value;
  if (!limits) return nothingYet;
  return (
    <>
      <PanelSection title="Context window">
        <ContextMeter limits={limits} parts={parts} detailed />
      </PanelSection>
      {steps.length > 0 && (
        <>
          <Cache steps={steps} />
          <Steps sessionId={sessionId} steps={steps} />
        </>
      )}
    </>
  );
}

export function ContextPanel() {
  const sessionId = useSession((session) => session.id);
  return sessionId ? <SessionContext sessionId={sessionId} /> : nothingYet;
}
