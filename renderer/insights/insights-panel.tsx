import './insights.css';
import { ChartColumn } from 'lucide-react';
import { LoadingOrError } from '../controls/callout.tsx';
import { type Choice, Segments } from '../controls/choices.tsx';
import { Empty } from '../controls/empty.tsx';
import { onPush } from '../state/bridge.ts';
import type { Trigger } from '../state/use-engine-query.ts';
import { onEvents, useEngineQuery } from '../state/use-engine-query.ts';
import { remember, useView } from '../state/view.ts';
import { ModelInsights, sources } from './model-insights.tsx';

const scopes: Choice<'session' | 'project' | 'everything'>[] = [
  { value: 'session', label: 'Session', hint: 'This session and its sub-agents' },
  { value: 'project', label: 'Project', hint: 'All sessions of this project' },
  { value: 'everything', label: 'Everything', hint: 'All projects on this computer' },
];

/** The wider scopes read many sessions, so they are read again only when a session stops running. */
const whenIdle: Trigger[] = [
  (changed) => onPush('session', ({ session }) => ['idle', 'failed'].includes(session.status) && changed()),
];
const atEachStep = [...whenIdle, onEvents('model.replied', 'model.consulted', 'tool.finished')];

function Notes() {
  return (
    <details className="insights-notes">
      <summary>What these figures mean</summary>
      <p>Every call gets a sentence, from the first of these sources that has one.</p>
      {sources.map(({ label, hint }) => (
        <p key={label}>
          <b>{label}.</b> {hint}
        </p>
      ))}
      <p>
        <b>Strict rate.</b> The share of calls that come directly after the model’s text, with no other call or result
        between. Intents and sub-agents do not count, so it compares with other agents’ logs. All other figures include
        sub-agents.
      </p>
    </details>
  );
}

export function InsightsPanel({ sessionId }: { sessionId?: string }) {
  const scope = useView((view) => view.insightsScope ?? 'session');
  const input = scope === 'session' ? sessionId && { scope, sessionId } : { scope };
  const { value, problem } = useEngineQuery('insights.read', input, {
    refreshOn: scope === 'session' ? atEachStep : whenIdle,
  });
  const rows = input ? value : [];
  return (
    <>
      <div className="insights-scope">
        <Segments
          label="Scope"
          value={scope}
          choices={scopes}
          onChange={(chosen) => remember('insightsScope', chosen)}
        />
      </div>
      {!rows && <LoadingOrError problem={problem} />}
      {rows?.length === 0 && (
        <Empty icon={ChartColumn} title="No figures yet">
          Once a model has replied, this shows how it narrates, edits and uses the cache.
        </Empty>
      )}
      {rows?.map((row) => (
        <ModelInsights key={`${row.host} ${row.model}`} row={row} />
      ))}
      <Notes />
    </>
  );
}
