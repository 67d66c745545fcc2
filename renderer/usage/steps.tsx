import { BadgeCheck, TriangleAlert } from 'lucide-react';
import { useState } from 'react';
import { counted } from '../../src/protocol/text/figures.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { tokens } from '../controls/figures.ts';
import { PanelSection, percent } from '../side-panel/panel-parts.tsx';
import { TextSheet } from '../side-panel/text-sheet.tsx';
import { onEvents, useEngineQuery } from '../state/use-engine-query.ts';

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

const firstPage = 8;
const pageSize = 50;

const whenReplied = [onEvents('model.replied', 'session.rewound')];

/** The session's requests, newest first, with how the cache served each. */
export function Steps({ sessionId }: { sessionId: string }) {
  const [count, setCount] = useState(firstPage);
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
    <PanelSection title="Steps">
      <small className="dim">
        {counted(totals.misses, 'cache miss', 'cache misses')} in {counted(totals.steps, 'step')}. Open one to see its
        exact request.
      </small>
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
  );
}
