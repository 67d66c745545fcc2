import { create } from 'zustand';
import type { SessionConfig } from '../../src/protocol/events/events.ts';
import { describeProblem } from '../../src/protocol/problem.ts';
import { Button } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useConfig } from '../state/session-actions.ts';
import { useDraft } from '../state/view.ts';
import { addDrafts } from './drafts.ts';
import { showPage, useTasks } from './state.ts';
import { TaskRow } from './task-row.tsx';

/** This state is kept outside the page, since drafting goes on while the user is elsewhere. */
const useDrafting = create<{ busy?: boolean; problem?: string }>(() => ({}));

async function draft(specification: string, config: SessionConfig): Promise<void> {
  useDrafting.setState({ busy: true }, true);
  try {
    addDrafts(await call('tasks.draft', { specification, config }));
    useDrafting.setState({}, true);
    if (useTasks.getState().page?.name === 'specification') showPage({ name: 'form' });
  } catch (error) {
    const { code, message } = describeProblem(error);
    useDrafting.setState(code === 'tasks.stopped' ? {} : { problem: message }, true);
  }
}

/** The sidebar's row for drafting that is running or has failed. */
export function DraftingStatus() {
  const { busy, problem } = useDrafting();
  if (!busy && !problem) return null;
  const [title, dot] = busy ? ['Drafting tasks…', 'running'] : ['Drafting failed', 'failed'];
  return <TaskRow title={title} dot={dot} page={{ name: 'specification' }} />;
}

export function SpecificationForm() {
  const [specification, setSpecification] = useDraft('specification');
  const config = useConfig();
  const { busy, problem } = useDrafting();
  const change = (text: string) => {
    setSpecification(text);
    useDrafting.setState({ problem: undefined });
  };
  return (
    <div className="sheet-page">
      <div className="stack sheet-body">
        <textarea
          className="field task-specification"
          aria-label="Specification"
          placeholder="Describe the whole piece of work, or paste its specification."
          value={specification}
          readOnly={busy}
          onChange={({ target }) => change(target.value)}
        />
      </div>
      <footer className="sheet-foot">
        {problem && <Callout level="error" text={problem} />}
        <div className="row">
          <small className="dim grow">
            The model splits it into tasks. Nothing runs until you have edited and started them.
          </small>
          {busy && <Button onClick={() => attempt(call('tasks.stopDrafting', {}))}>Stop</Button>}
          <Button primary disabled={busy || !specification.trim()} onClick={() => draft(specification, config)}>
            {busy ? 'Drafting…' : 'Draft tasks'}
          </Button>
        </div>
      </footer>
    </div>
  );
}
