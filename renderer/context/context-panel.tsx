import { BadgeCheck, Layers, TriangleAlert } from 'lucide-react';
import { useState } from 'react';
import { counted } from '../../src/protocol/text/figures.ts';
import type { CacheTotals } from '../../src/protocol/views/cache-report.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { LoadingOrError } from '../controls/callout.tsx';
import { Empty } from '../controls/empty.tsx';
import { tokens } from '../controls/figures.ts';
import { PanelSection, percent, ShareBar, tint } from '../side-panel/panel-parts.tsx';
import { TextSheet } from '../side-panel/text-sheet.tsx';
import { onEvents, onStale, useEngineQuery } from '../state/use-engine-query.ts';
import { ContextMeter } from './context-meter.tsx';

const refreshOn = [
  onEvents(
    'user.message',
    'epoch.started',
    'model.replied',
    'tool.finished',
    'context.pruned',
    'context.compacted',
    'session.rewound',
  ),
  onStale,
];

export const useContextView = (sessionId: string) => useEngineQuery('context.read', { sessionId }, { refreshOn });

function RequestSheet({
  sessionId,
  seq,
  step,
  onClose,
}: {
  sessionId: string;
  seq: number;
  step: number;
  onClose(): void;
}) {
  const { value, problem } = useEngineQuery('context.request', { sessionId, seq });
  return (
    <TextSheet title={`The request of step ${step}`} text={value?.body} problem={problem} onClose={onClose}>
      {value && (
        <p className={`row request-check ${value.verified ? 'good' : 'bad'}`}>
          {value.verified ? <BadgeCheck /> : <TriangleAlert />}
          {value.verified
            ? 'Verified: rebuilt from the ledger, and it matches the hash stored when it was sent.'
            : 'Not verified: what was sent had another hash, so it differed from this.'}
          <code className="dim">{value.hash}</code>
        </p>
      )}
    </TextSheet>
  );
}

const pageSize = 50;

const nothingYet = (
  <Empty icon={Layers} title="Nothing sent yet">
    After the first request, this shows what fills the model’s window, how the cache fares, and exactly what was sent.
  </Empty>
);

function Cache({ totals: { steps, misses, promptTokens: sent, cachedTokens: cached } }: { totals: CacheTotals }) {
  return (
    <PanelSection title="Cache">
      <ShareBar whole={sent} parts={[{ size: cached, colour: tint(100) }]} />
      <p className="context-total">
        {sent > 0 ? `${percent(cached / sent)} of ${tokens(sent)} tokens cached` : 'No token counts reported'}{' '}
        <span className="dim">
          · {counted(misses, 'miss', 'misses')} in {counted(steps, 'step')}
        </span>
      </p>
    </PanelSection>
  );
}

const whenReplied = [onEvents('model.replied', 'session.rewound')];

function Steps({ sessionId }: { sessionId: string }) {
  const [count, setCount] = useState(pageSize);
  const [opened, setOpened] = useState<{ seq: number; step: number }>();
  const { value } = useEngineQuery(
    'context.steps',
    { sessionId, count },
    { refreshOn: whenReplied, keepPrevious: true },
  );
  if (!value?.totals.steps) return null;
  const { totals } = value;
  const newest = value.steps.toReversed();
  return (
    <>
      <Cache totals={totals} />
      <PanelSection title="Steps">
        <small className="dim">Open one to see its exact request.</small>
        <ol className="plain-list context-steps">
          {newest.map(({ seq, at, model, promptTokens, cachedTokens, miss }, back) => (
            <li key={seq}>
              <button
                type="button"
                className="list-item"
                title={`${model}, ${new Date(at).toLocaleString()}`}
                onClick={() => setOpened({ seq, step: totals.steps - back })}
              >
                <span className="row">
                  <span className="grow">Step {totals.steps - back}</span>
                  <span className="dim figure">
                    {tokens(promptTokens)} · {percent(cachedTokens / (promptTokens || 1))} cached
                  </span>
                </span>
                {miss && <small className="dim">Miss: {miss}</small>}
              </button>
            </li>
          ))}
        </ol>
        {totals.steps > count && (
          <LinkButton data-repeats onClick={() => setCount(count + pageSize)}>
            Show earlier steps
          </LinkButton>
        )}
        {opened && <RequestSheet sessionId={sessionId} {...opened} onClose={() => setOpened(undefined)} />}
      </PanelSection>
    </>
  );
}

function SessionContext({ sessionId }: { sessionId: string }) {
  const { value, problem } = useContextView(sessionId);
  if (!value) return <LoadingOrError problem={problem} />;
  const { limits, parts } = value;
  if (!limits) return nothingYet;
  return (
    <>
      <PanelSection title="Context window">
        <ContextMeter limits={limits} parts={parts} detailed />
      </PanelSection>
      <Steps sessionId={sessionId} />
    </>
  );
}

export function ContextPanel({ sessionId }: { sessionId?: string }) {
  return sessionId ? <SessionContext sessionId={sessionId} /> : nothingYet;
}
