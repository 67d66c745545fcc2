import './branches.css';
import { X } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { BranchOperation } from '../../src/protocol/commands/branches.ts';
import { Button, IconButton, LinkButton } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { ContinueButton } from '../controls/continue-button.tsx';
import { useNarrow } from '../narrow/screen.ts';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { refresh } from '../state/use-engine-query.ts';
import {
  dismissOutcome,
  type Place,
  runGit,
  showBranchMenu,
  useBranch,
  useBranchWork,
  useOperation,
} from './branch-work.ts';

interface Props {
  sessionId?: string;
  place: Place;
}

const doing = {
  create: 'Creating the branch…',
  switch: 'Switching…',
  fetch: 'Fetching…',
  pull: 'Pulling…',
  push: 'Pushing…',
};
const progressMs = 700;
/** What floats over the window goes sooner. */
const remarkMs = { menu: 8000, changes: 60_000 };

/** These are questions, and not failures. */
const choices = ['branch.default', 'branch.which-remote', 'branch.diverged'];

function Question({ sessionId, id, kind, text }: { sessionId?: string } & NonNullable<BranchOperation['question']>) {
  const [typed, setTyped] = useState('');
  // The rest of a message that is being typed must not end up in a password, nor a password in the empty composer.
  const [mayFocus] = useState(() => !document.activeElement?.matches(':is(textarea, input):not(:placeholder-shown)'));
  return (
    <form
      className="stack git-question"
      aria-label="git asks"
      onSubmit={(event) => {
        event.preventDefault();
        // Until the next question comes the keys would go to the composer, and they may be the password.
        event.currentTarget.parentElement?.focus();
        attempt(call('branch.answer', { sessionId, id, answer: kind === 'secret' ? typed : 'yes' }));
      }}
    >
      <p className="mono git-prompt" role="alert">
        {text}
      </p>
      <div className="row">
        {kind === 'secret' && (
          <input
            className="field grow"
            type={text.startsWith('Username') ? 'text' : 'password'}
            aria-label="Answer"
            autoComplete="off"
            autoCapitalize="off"
            // biome-ignore lint/a11y/noAutofocus: git waits for this answer.
            autoFocus={mayFocus}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        )}
        <ContinueButton kind={kind} />
      </div>
    </form>
  );
}

function Running({ sessionId, kind, progress, question }: BranchOperation & { sessionId?: string }) {
  useEffect(() => {
    const timer = setInterval(refresh, progressMs, 'branch.operation');
    return () => clearInterval(timer);
  }, []);
  return (
    <div className="stack git-running" tabIndex={-1}>
      <div className="row">
        <span className={question ? 'dot waiting' : 'dot running'} />
        <span className="grow" role="status">
          {doing[kind]}
        </span>
        <LinkButton onClick={() => attempt(call('branch.cancel', { sessionId }))}>Cancel</LinkButton>
      </div>
      {question ? (
        <Question key={question.id} sessionId={sessionId} {...question} />
      ) : (
        progress && <small className="clip dim mono">{progress}</small>
      )}
    </div>
  );
}

function WaysOut({ sessionId, place, code }: Props & { code: string }) {
  const state = useBranch(sessionId).value;
  const remote = useBranchWork((work) => work.remote);
  // On a phone the status bar is in another sheet.
  const newBranch = !useNarrow() && <Button onClick={() => showBranchMenu()}>New branch…</Button>;
  switch (code) {
    case 'branch.default':
      return (
        <>
          <Button onClick={() => runGit(place, 'branch.push', { remote, toDefault: true })}>
            Yes, to {state?.defaultBranch}
          </Button>
          {newBranch}
        </>
      );
    case 'branch.which-remote':
      return state?.remotes.map((name) => (
        <Button key={name} onClick={() => runGit(place, 'branch.push', { remote: name })}>
          {name}
        </Button>
      ));
    case 'branch.behind':
      return <Button onClick={() => runGit(place, 'branch.pull', {})}>Pull</Button>;
    case 'branch.diverged':
      return (
        <>
          <Button onClick={() => runGit(place, 'branch.pull', { join: 'merge' })}>Merge</Button>
          <Button onClick={() => runGit(place, 'branch.pull', { join: 'rebase' })}>Rebase</Button>
        </>
      );
    case 'branch.detached':
    case 'branch.refused':
      return newBranch;
  }
}

/** Shows that git runs and what it asks, and then how it ended, with the ways out of a failure. */
export function GitActivity({ sessionId, place }: Props) {
  const operation = useOperation(sessionId);
  const { done, problem } = useBranchWork();
  useEffect(() => {
    const timer = done ? setTimeout(dismissOutcome, remarkMs[place]) : undefined;
    return () => clearTimeout(timer);
  }, [place, done]);
  if (!operation && !done && !problem) return null;
  const isChoice = problem && choices.includes(problem.code);
  const remark = problem?.code === 'branch.cancelled' ? problem.message : done;
  return (
    <section className={`git-activity at-${place}`} aria-label="git">
      {operation && <Running sessionId={sessionId} {...operation} />}
      {remark ? (
        <div className="row git-done">
          <span className="grow" role="status">
            {remark}
          </span>
          <IconButton small icon={X} label="Dismiss" onClick={dismissOutcome} />
        </div>
      ) : (
        problem && (
          <Callout level={isChoice ? 'warning' : 'error'} text={problem.message}>
            <WaysOut sessionId={sessionId} place={place} code={problem.code} />
            <Button onClick={dismissOutcome}>{isChoice ? 'Cancel' : 'Dismiss'}</Button>
          </Callout>
        )
      )}
    </section>
  );
}
