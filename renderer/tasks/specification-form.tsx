import { Button } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { call } from '../state/bridge.ts';
import { useConfig } from '../state/session-actions.ts';
import { useDraft } from '../state/view.ts';
import { useAction } from '../worktrees/use-action.ts';
import { editDrafts } from './drafts.ts';

export function SpecificationForm() {
  const [specification, setSpecification] = useDraft('specification');
  const config = useConfig();
  const { run, busy, problem } = useAction();
  const draft = () => run(async () => editDrafts(await call('tasks.draft', { specification, config })));
  return (
    <div className="sheet-page">
      <div className="sheet-body">
        <textarea
          className="field task-specification"
          aria-label="Specification"
          placeholder="Describe the whole piece of work, or paste its specification."
          value={specification}
          onChange={({ target }) => setSpecification(target.value)}
        />
      </div>
      <footer className="sheet-foot">
        {problem && <Callout level="error" text={problem.message} />}
        <div className="row">
          <small className="dim grow">
            The model splits it into tasks. Nothing runs until you have edited and started them.
          </small>
          <Button primary disabled={busy || !specification.trim()} onClick={draft}>
            {busy ? 'Drafting…' : 'Draft tasks'}
          </Button>
        </div>
      </footer>
    </div>
  );
}
