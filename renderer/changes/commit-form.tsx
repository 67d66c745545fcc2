import './commit.css';
import { type ReactNode, useId, useState } from 'react';
import type { BranchState } from '../../src/protocol/commands/branches.ts';
import { type Committable, isGitScope, type Scope } from '../../src/protocol/events/changes.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { Callout, LoadingOrError } from '../controls/callout.tsx';
import { Segments } from '../controls/choices.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { onChords } from '../controls/keys.ts';
import type { Input } from '../state/bridge.ts';
import { useEngineQuery } from '../state/use-engine-query.ts';
import { useDraft } from '../state/view.ts';
import { CommitFiles, useTicks } from './commit-files.tsx';
import { whenFilesChange } from './refresh.ts';
import { named } from './revert-preview.tsx';
import { useHeldChoice } from './review-choice.ts';

export interface Reviewed {
  sessionId?: string;
  scope: Scope;
}

export type Request = Omit<Input<'changes.commit'>, keyof Reviewed>;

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

export const toBranch = (name?: string) => (name ? ` to ${name}` : '');

export function OpenForm({ onWiden, ...props }: Omit<FormProps, 'offer'> & { onWiden(): void }) {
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
