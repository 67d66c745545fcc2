import './commit.css';
import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import type { BranchState } from '../../src/protocol/commands/branches.ts';
import { type Committable, isGitScope, type Scope } from '../../src/protocol/events/changes.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { dismissOutcome, useBranchWork } from '../branches/branch-work.ts';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { Callout, LoadingOrError } from '../controls/callout.tsx';
import { Segments } from '../controls/choices.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { onChords } from '../controls/keys.ts';
import { call, type Input } from '../state/bridge.ts';
import { useAction } from '../state/use-action.ts';
import { onEvents, onFocus, onStale, useEngineQuery } from '../state/use-engine-query.ts';
import { useDraft } from '../state/view.ts';
import { CommitFiles, useTicks } from './commit-files.tsx';
import { refreshChanges, whenFilesChange } from './refresh.ts';
import { named } from './revert-preview.tsx';
import { showChanges, useHeldChoice } from './review-choice.ts';

interface Reviewed {
  sessionId?: string;
  scope: Scope;
}

type Request = Omit<Input<'changes.commit'>, keyof Reviewed>;

interface FormProps extends Reviewed {
  state: BranchState;
  offer: Committable;
  busy?: boolean;
  /** Why the last attempt failed. */
  children: ReactNode;
  onCommit(request: Request): void;
  onCancel(): void;
}

/** A name made of the message's first words, which no branch has yet. */
function suggestedName(message: string, taken: string[]): string {
  const subject = (message.trim().split('\n')[0] ?? '').replace(/^\w+(\(.*?\))?!?: /, '');
  const words = subject.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['changes'];
  const telling = words.filter((word, at) => at === 0 || !/^(a|an|the)$/.test(word));
  const stem = telling.slice(0, 5).join('-').slice(0, 50);
  let name = stem;
  for (let count = 2; taken.includes(name); count++) name = `${stem}-${count}`;
  return name;
}

/** The model's draft never replaces what the user has typed, which is stored until the commit is made. */
function useMessage({ sessionId, scope }: Reviewed, chosen: string[]) {
  const [typed, setTyped] = useDraft(`commit:${sessionId ?? ''}`);
  const [touched, setTouched] = useState(typed !== '');
  const wanted = sessionId && !touched && chosen.length > 0;
  // Each draft costs a request, so a change of the ticks asks for another only on the user's say.
  const [draftedFor, setDraftedFor] = useState(wanted ? chosen : undefined);
  const draft = useEngineQuery('changes.draftMessage', draftedFor && { sessionId, scope, chosen: draftedFor });
  const drafted = draft.value?.message;
  return {
    message: touched ? typed : (drafted ?? ''),
    drafting: !touched && draftedFor && !draft.value && !draft.problem,
    problem: touched ? undefined : (draft.problem ?? draft.value?.problem),
    setMessage(text: string) {
      setTouched(true);
      setTyped(text);
    },
    redraft: wanted && draftedFor?.join() !== chosen.join() ? () => setDraftedFor(chosen) : undefined,
  };
}

function CommitForm({ sessionId, scope, state, offer, busy, children, onCommit, onCancel }: FormProps) {
  const [wantsKept, setWantsKept] = useState(offer.kept.length > 0);
  const files = wantsKept ? offer.kept : offer.all;
  const ticks = useTicks([...offer.all, ...offer.kept]);
  const ticked = files.filter(ticks.isTicked);
  const chosen = ticked.flatMap(({ ids }) => ids);
  const { message, setMessage, drafting, problem, redraft } = useMessage({ sessionId, scope }, chosen);

  const offersBranch = state.head !== undefined && (!state.branch || state.branch === state.defaultBranch);
  const [staysHere, setStaysHere] = useState(false);
  const [typedName, setTypedName] = useState<string>();
  const branches = useEngineQuery('branch.list', offersBranch && { sessionId }).value ?? [];
  const name =
    typedName ??
    suggestedName(
      message,
      branches.map((one) => one.name),
    );
  const newBranch = offersBranch && !staysHere ? name.trim() : undefined;
  const group = useId();

  const ready = !busy && ticked.length > 0 && message.trim() !== '' && newBranch !== '';
  const commit = () => {
    if (!ready) return;
    setMessage(message);
    onCommit({ message, chosen, newBranch, onBranch: state.branch ?? '' });
  };
  const isPartlyKept = offer.kept.length > 0 && JSON.stringify(offer.kept) !== JSON.stringify(offer.all);
  return (
    <fieldset
      ref={bringIntoView}
      className="stack commit-fields"
      disabled={busy}
      onKeyDown={onChords({ 'Mod+Enter': commit, Escape: onCancel })}
    >
      {(isPartlyKept || (wantsKept && offer.kept.length === 0)) && (
        <Segments
          label="What to commit"
          value={wantsKept ? 'kept' : 'all'}
          choices={[
            { value: 'kept', label: 'Only what you kept' },
            { value: 'all', label: 'Kept or not' },
          ]}
          onChange={(value) => setWantsKept(value === 'kept')}
        />
      )}
      <CommitFiles files={files} ticks={ticks} />
      <small className="dim">
        {isGitScope(scope) ? 'Each file goes in whole.' : "Only the session's lines go in."} Other work stays staged or
        unstaged.
        {offer.beyond.length > 0 && <ExactText text={` Not offered here: ${named(offer.beyond)}.`} />}
      </small>
      <textarea
        // biome-ignore lint/a11y/noAutofocus: The user has just asked for this form.
        autoFocus
        className="field commit-message"
        aria-label="Commit message"
        placeholder={drafting ? 'The model is drafting a message…' : 'Say what changed, and why'}
        value={message}
        onChange={({ target }) => setMessage(target.value)}
      />
      {redraft && <LinkButton onClick={redraft}>Draft the message for these files</LinkButton>}
      {problem && <Callout level="info" text={`The model did not draft a message. ${problem}`} />}
      {offersBranch && (
        <div className="stack commit-target" role="radiogroup" aria-label="Branch">
          <div className="row">
            <label className="row">
              <input type="radio" name={group} checked={!staysHere} onChange={() => setStaysHere(false)} />
              New branch
            </label>
            <input
              className="field grow"
              aria-label="Name of the new branch"
              spellCheck={false}
              disabled={staysHere}
              value={name}
              onChange={({ target }) => setTypedName(target.value)}
            />
          </div>
          <label className="row">
            <input type="radio" name={group} checked={staysHere} onChange={() => setStaysHere(true)} />
            {state.branch ? `${state.branch}, the default branch` : 'No branch (detached HEAD)'}
          </label>
        </div>
      )}
      {children}
      <div className="row">
        <Button primary disabled={!ready} onClick={commit}>
          <span className="clip">
            {busy ? 'Committing…' : `Commit ${counted(ticked.length, 'file')}${toBranch(newBranch ?? state.branch)}`}
          </span>
        </Button>
        <Button onClick={onCancel}>Cancel</Button>
      </div>
    </fieldset>
  );
}

const bringIntoView = (form: HTMLElement | null) => void form?.scrollIntoView({ block: 'nearest' });

const toBranch = (name?: string) => (name ? ` to ${name}` : '');

function OpenForm({ onWiden, ...props }: Omit<FormProps, 'offer'> & { onWiden(): void }) {
  const { sessionId, scope, busy } = props;
  useHeldChoice(sessionId);
  const { value, problem } = useEngineQuery(
    'changes.committable',
    { sessionId, scope },
    { refreshOn: whenFilesChange },
  );
  // The ticks must outlast a read that fails, and the list must not empty while a commit finishes.
  const [offer, setOffer] = useState(value);
  if (value && value !== offer && !busy) setOffer(value);
  if (!offer) return <LoadingOrError problem={problem} />;
  if (offer.all.length > 0) return <CommitForm {...props} offer={offer} />;
  if (isGitScope(scope)) {
    const beyond = offer.beyond.length > 0 ? ` Not offered here: ${named(offer.beyond)}.` : '';
    return <Callout level="info" text={`There is nothing to commit.${beyond}`} />;
  }
  return (
    <Callout level="info" text="The agent has left nothing to commit here.">
      <LinkButton onClick={onWiden}>Commit other changes</LinkButton>
    </Callout>
  );
}

/** What the last commit did. It is news until the next push or message. */
function useOutcome() {
  const [outcome, setOutcome] = useState<{ sessionId?: string; commit: string; text: string }>();
  useEffect(() => onEvents('user.message')(() => setOutcome(undefined)), []);
  useEffect(() => useBranchWork.subscribe(({ pending }) => pending && setOutcome(undefined)), []);
  return [outcome, setOutcome] as const;
}

/** The form takes a line of its own, so this belongs in a row that wraps. It closes when the scope changes. */
export function CommitButton({ sessionId, scope: shown }: Reviewed) {
  const { value: state } = useEngineQuery('branch.read', { sessionId }, { refreshOn: [onStale, onFocus] });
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
