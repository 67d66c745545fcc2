import './summary.css';
import { Circle, CircleCheck, CircleDot, NotebookText } from 'lucide-react';
import type { ContextView } from '../../src/protocol/commands/context.ts';
import { useOnPlan } from '../chatgpt/plan-usage.tsx';
import { Button } from '../controls/buttons.tsx';
import { LoadingOrError } from '../controls/callout.tsx';
import { Empty } from '../controls/empty.tsx';
import { dollars } from '../controls/figures.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { MemorySection } from '../memory/memory-links.tsx';
import { PanelSection } from '../side-panel/panel-parts.tsx';
import { attempt } from '../state/alert.ts';
import { call, onPush } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import type { Trigger } from '../state/use-engine-query.ts';
import { onEvents, onFocus, useEngineQuery } from '../state/use-engine-query.ts';
import { ContextMeter, useContextView } from '../usage/context-meter.tsx';
import { Pins } from './pins.tsx';
import { Revisions } from './revisions.tsx';

const refreshOn: Trigger[] = [
  onEvents(
    'user.message',
    'approval.resolved',
    'summary.revised',
    'pin.set',
    'pin.removed',
    'context.compacted',
    'session.rewound',
    'session.configured',
    'files.changed',
    'files.reverted',
  ),
  (changed) => onPush('summarising', changed),
  // What a pin's rules hold depends on the files that exist and the commands that run.
  (changed) => onPush('terminals', changed),
  onFocus,
];

export const useSummary = (sessionId: string) => useEngineQuery('summary.read', { sessionId }, { refreshOn });

const marks = {
  pending: <Circle role="img" aria-label="To do" />,
  active: <CircleDot role="img" aria-label="Under way" />,
  done: <CircleCheck role="img" aria-label="Done" />,
};

function Todos() {
  const todos = useSession((session) => session.state.todos);
  if (todos.length === 0) return null;
  return (
    <PanelSection title="To do">
      <ol className="plain-list">
        {[...todos.entries()].map(([position, { text, status }]) => (
          <li key={position} className={`todo ${status}`}>
            {marks[status]} {text}
          </li>
        ))}
      </ol>
    </PanelSection>
  );
}

function ApprovedPlan({ plan }: { plan?: string }) {
  return (
    plan && (
      <PanelSection title="Approved plan">
        <Markdown text={plan} />
      </PanelSection>
    )
  );
}

function Actions({ sessionId, updating, context }: { sessionId: string; updating: boolean; context?: ContextView }) {
  const unpriced = useOnPlan() ? 'on your plan' : 'price unknown';
  if (updating) {
    return (
      <div className="row summary-actions">
        <p className="row grow dim" role="status">
          <span className="dot running" /> The model is writing the next revision…
        </p>
        <Button aria-label="Cancel the revision" onClick={() => attempt(call('summary.cancel', { sessionId }))}>
          Cancel
        </Button>
      </div>
    );
  }
  return (
    <div className="row summary-actions">
      <Button
        title="One request to the model, at about this cost. The conversation stays as it is."
        onClick={() => attempt(call('summary.update', { sessionId }))}
      >
        Bring up to date{' '}
        <small className="dim">
          {context && (context.updateCost === undefined ? unpriced : dollars(context.updateCost).replace(/^\$/, '~$'))}
        </small>
      </Button>
      <Button
        title="Replace the conversation so far with its summary"
        onClick={() => attempt(call('session.compact', { sessionId }))}
      >
        Compact
      </Button>
    </div>
  );
}

function SessionSummary({ sessionId }: { sessionId: string }) {
  const { value: summary, problem } = useSummary(sessionId);
  const { value: context } = useContextView(sessionId);
  if (!summary) return <LoadingOrError problem={problem} />;
  return (
    <>
      {summary.request && (
        <PanelSection title="Request">
          <p className="summary-request">{summary.request}</p>
        </PanelSection>
      )}
      <Pins sessionId={sessionId} pins={summary.pins} />
      <MemorySection />
      <Todos />
      <Revisions sessionId={sessionId} revisions={summary.revisions} />
      {summary.request && <Actions sessionId={sessionId} updating={summary.updating} context={context} />}
      <ApprovedPlan plan={summary.plan} />
      {context?.limits && (
        <PanelSection title="Context window">
          <ContextMeter limits={context.limits} parts={context.parts} />
        </PanelSection>
      )}
    </>
  );
}

export function SummaryPanel({ sessionId }: { sessionId?: string }) {
  if (sessionId) return <SessionSummary sessionId={sessionId} />;
  return (
    <>
      <Empty icon={NotebookText} title="Nothing to summarise yet">
        From your first message on, this shows what the agent will remember: your request, your constraints word for
        word, its to-do list, and a summary that you can correct.
      </Empty>
      <MemorySection />
    </>
  );
}
