import type { WarningKind } from '../../src/protocol/events/audit.ts';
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
      <span className="usage-rate">{share === null ? '–' : percent(share)}</span>
    </Figure>
  );
}

const warningLabels: Record<WarningKind, string> = {
  pin: 'Broke a pin',
  weakened: 'Weakened a test',
  stuck: 'Stuck on a failure',
  silenced: 'Silenced a check',
  claim: 'Claimed too much',
  drift: 'Left the request',
};

export const warningsOf = ({ warnings }: InsightRow): number => Object.values(warnings).reduce((sum, n) => sum + n);

function Habits({ row }: { row: InsightRow }) {
  const { bySource, rates } = row;
  const narrated = sources.reduce((sum, { source }) => sum + bySource[source], 0);
  if (narrated === 0) return null;
  return (
    <details className="usage-more">
      <summary>Narration and habits</summary>
      <h4 className="caption">Who narrated</h4>
      <ShareBar whole={narrated} parts={sources.map(({ source, colour }) => ({ size: bySource[source], colour }))} />
      <dl className="figures">
        {sources.map(({ source, ...described }) => (
          <Figure key={source} {...described}>
            <span className="dim">{bySource[source]}</span>
            <span className="usage-rate">{percent(bySource[source] / narrated)}</span>
          </Figure>
        ))}
      </dl>
      <h4 className="caption">Habits</h4>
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
    </details>
  );
}

/** What one model on one host has cost, and how it has behaved. */
export function ModelUsage({ row }: { row: InsightRow }) {
  const { model, host, calls, rates, usage, watching, warnings } = row;
  const total = warningsOf(row);
  return (
    <section className="model-usage" aria-label={`${model} on ${host}`}>
      <div className="row">
        <h3 className="grow">{model}</h3>
        <span className="figure">{spentIn(usage) ?? 'Price unknown'}</span>
      </div>
      <small className="dim">
        {host} · {counted(row.requests, 'request')} · {counted(calls, 'call')}
      </small>
      <dl className="figures">
        <Figure label="Tokens">
          {tokens(promptTokens(usage))} in · {tokens(usage.output)} out
        </Figure>
        <Rate label="Cache hits" hint="The share of input read from the provider’s cache" share={rates.cacheHit} />
        {watching.requests > 0 && (
          <Figure label="Watching" hint="Its requests as the watching model, which are part of its cost">
            {counted(watching.requests, 'request')} · {spentIn(watching.usage) ?? 'price unknown'}
          </Figure>
        )}
        {row.requests > watching.requests && (
          <Figure label="Warnings" hint="All that its work raised, also those that were settled or dismissed">
            {total > 0 ? <b className="asking">{total}</b> : 'None'}
          </Figure>
        )}
      </dl>
      {total > 0 && (
        <dl className="figures warning-kinds">
          {(Object.keys(warningLabels) as WarningKind[])
            .filter((kind) => warnings[kind] > 0)
            .map((kind) => (
              <Figure key={kind} label={warningLabels[kind]}>
                {warnings[kind]}
              </Figure>
            ))}
        </dl>
      )}
      <Habits row={row} />
    </section>
  );
}
