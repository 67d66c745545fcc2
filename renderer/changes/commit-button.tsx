import { useEffect, useRef, useState } from 'react';
import { isGitScope, type Scope } from '../../src/protocol/events/changes.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { dismissOutcome, useBranch, useBranchWork } from '../branches/branch-work.ts';
import { Button } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { call } from '../state/bridge.ts';
import { useAction } from '../state/use-action.ts';
import { onEvents, onStale, useEngineQuery } from '../state/use-engine-query.ts';
import { useDraft } from '../state/view.ts';
import { OpenForm, type Request, type Reviewed, toBranch } from './commit-form.tsx';
import { refreshChanges, whenFilesChange } from './refresh.ts';
import { named } from './revert-preview.tsx';
import { showChanges } from './review-choice.ts';

/** What the last commit did. It is news until the next push or message. */
function useOutcome() {
  const [outcome, setOutcome] = useState<{ sessionId?: string; commit: string; text: string }>();
  useEffect(() => onEvents('user.message')(() => setOutcome(undefined)), []);
  useEffect(() => useBranchWork.subscribe(({ pending }) => pending && setOutcome(undefined)), []);
  return [outcome, setOutcome] as const;
}

/** The form takes a line of its own, so this belongs in a row that wraps. It closes when the scope changes. */
export function CommitButton({ sessionId, scope: shown }: Reviewed) {
  const { value: state } = useBranch(sessionId);
  const [, setTyped] = useDraft(`commit:${sessionId ?? ''}`);
  const [openFor, setOpenFor] = useState<string>();
  const [outcome, setOutcome] = useOutcome();
  const status = useEngineQuery('files.marks', state && { sessionId }, { refreshOn: [...whenFilesChange, onStale] });
  const hasWork = status.value?.marks.some(([, mark]) => mark !== 'ignored');
  const { busy, problem, run, clearProblem } = useAction();
  const button = useRef<HTMLButtonElement>(null);
  if (!state) return null;

  const uncommitted = { type: 'uncommitted' } as const;
  const scope: Scope =
    isGitScope(shown) || !sessionId ? uncommitted : shown.type === 'since' ? { type: 'session' } : shown;
  const keyOf = (one: Scope) => JSON.stringify([sessionId, one]);
  const isOpen = openFor === keyOf(scope);
  const show = (one?: Scope) => {
    setOpenFor(one && keyOf(one));
    clearProblem();
    if (!one) button.current?.focus();
  };
  const commit = (request: Request) =>
    run(async () => {
      const made = await call('changes.commit', { sessionId, scope, ...request }).finally(refreshChanges);
      const { commit, paths, leftOut, branch } = made;
      const left = leftOut.length > 0 ? ` Left out as ignored, or as another repository’s: ${named(leftOut)}.` : '';
      const text = `Committed ${counted(paths.length, 'file')}${toBranch(branch)} as ${commit.slice(0, 7)}.${left}`;
      dismissOutcome();
      setOutcome({ sessionId, commit, text });
      setTyped('');
      show();
    });
  const widen = () => {
    showChanges({ choice: 'uncommitted' });
    show(uncommitted);
  };
  const failure = problem && <Callout level="error" text={problem.message} />;
  return (
    <>
      <Button
        ref={button}
        primary={hasWork && !isOpen}
        needs="changes.commit"
        aria-expanded={isOpen}
        onClick={() => show(isOpen ? undefined : scope)}
      >
        <span className="clip">Commit{toBranch(state.branch)}…</span>
      </Button>
      {isOpen ? (
        <section className="commit-form" aria-label="Commit">
          <OpenForm
            key={openFor}
            {...{ sessionId, scope, state, busy }}
            onCommit={commit}
            onCancel={() => show()}
            onWiden={widen}
          >
            {failure}
          </OpenForm>
        </section>
      ) : (
        <div className="commit-outcome dim" role="status">
          {failure ??
            (outcome?.sessionId === sessionId && outcome && outcome.commit === state.head && (
              <ExactText text={outcome.text} />
            ))}
        </div>
      )}
    </>
  );
}
