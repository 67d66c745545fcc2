import type { Narration } from '../../src/protocol/events/events.ts';
import { promptTokens } from '../../src/protocol/events/models.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import type { InsightRow } from '../../src/protocol/views/insights.ts';
import { spentIn, tokens } from '../controls/figures.ts';
import { Figure, percent, ShareBar, tint } from '../side-panel/panel-parts.tsx';

/** Where a call's sentence can come from, in the order in which they are tried. */
export const sources: { source: Narration['source']; label: string; hint: string; colour: string }[] = [
  { source: 'channel', label: 'Channel', hint: 'The provider’s own channel for progress notes.', colour: tint(100) },
  { source: 'text', label: 'Text', hint: 'What the model said before the call.', colour: tint(68) },
  {
    source: 'intent',
    label: 'Intent',
    hint: 'The sentence that every tool asks for as its first argument.',
    colour: tint(38),
  },
  {
    source: 'derived',
    label: 'Derived',
    hint: 'Written by Sightline, when the model gave none.',
    colour: 'var(--dim)',
  },
];

function Rate({ share, ...described }: { label: string; hint: string; share: number | null }) {
  return (
    <Figure {...described}>
      {share !== null && <ShareBar whole={1} parts={[{ size: share, colour: tint(100) }]} />}
      <span className="insight-rate">{share === null ? '–' : percent(share)}</span>
    </Figure>
  );
}

export function ModelInsights({ row }: { row: InsightRow }) {
  const { model, host, calls, bySource, rates, usage } = row;
  const narrated = sources.reduce((sum, { source }) => sum + bySource[source], 0);
  return (
    <section className="insight" aria-label={`${model} on ${host}`}>
      <h2>{model}</h2>
      <small className="dim">
        {host} · {counted(row.requests, 'request')} · {counted(calls, 'call')}
      </small>
      {narrated > 0 && (
        <>
          <h3 className="caption">Who narrated</h3>
          <ShareBar
            whole={narrated}
            parts={sources.map(({ source, colour }) => ({ size: bySource[source], colour }))}
          />
          <dl className="figures">
            {sources.map(({ source, ...described }) => (
              <Figure key={source} {...described}>
                <span className="dim">{bySource[source]}</span>
                <span className="insight-rate">{percent(bySource[source] / narrated)}</span>
              </Figure>
            ))}
          </dl>
          <h3 className="caption">Habits</h3>
          <dl className="figures">
            <Rate
              label="Strict rate"
              hint={`${row.callsAfterText} of ${row.mainCalls} calls came directly after text`}
              share={rates.strictText}
            />
            <Rate
              label="Strict, with thinking"
              hint={`${row.callsAfterTextOrThinking} of ${row.mainCalls} calls came directly after text or thinking`}
              share={rates.strictTextOrThinking}
            />
            <Rate
              label="Spoke before acting"
              hint={`${row.turnsThatSpokeFirst} of ${row.turnsWithCalls} turns with a call`}
              share={rates.spokeFirst}
            />
            <Rate label="Edit failures" hint={`${row.editFailures} of ${row.edits} edits`} share={rates.editFailure} />
            <Figure label="Calls per sentence">{rates.callsPerSentence?.toFixed(1) ?? '–'}</Figure>
            <Figure label="Malformed calls">{row.malformedCalls}</Figure>
            <Figure label="Repaired calls">{row.repairedCalls}</Figure>
          </dl>
        </>
      )}
      <h3 className="caption">Usage</h3>
      <dl className="figures">
        <Rate label="Cache hits" hint="The share of input read from the provider’s cache" share={rates.cacheHit} />
        <Figure label="Tokens">
          {tokens(promptTokens(usage))} in · {tokens(usage.output)} out
        </Figure>
        <Figure label="Cost">{spentIn(usage) ?? 'Price unknown'}</Figure>
      </dl>
    </section>
  );
}
