import './remote.css';
import { useState } from 'react';
import type { Connecting } from '../../src/protocol/commands/desktop.ts';
import { Button } from '../controls/buttons.tsx';
import { ContinueButton } from '../controls/continue-button.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { remotePlace } from './place.ts';

/** No `text` cancels the prompt. */
export const answerPrompt = (id: number, text?: string): void => attempt(call('window.answerPrompt', { id, text }));

/** A question of `ssh`, in its own words. The answer goes to `ssh` and is kept nowhere. */
export function PromptForm({ prompt: { id, kind, text } }: { prompt: Connecting['prompts'][number] }) {
  const [secret, setSecret] = useState('');
  return (
    <form
      className="stack remote-form"
      aria-label={remotePlace()?.kind === 'ssh' ? 'ssh asks' : 'Question'}
      onSubmit={(event) => {
        event.preventDefault();
        answerPrompt(id, kind === 'secret' ? secret : 'yes');
      }}
    >
      <p className="remote-prompt mono">{text.trim()}</p>
      {kind === 'secret' && (
        <input
          className="field"
          type="password"
          aria-label="Answer"
          autoComplete="off"
          // biome-ignore lint/a11y/noAutofocus: The form is there to be filled in.
          autoFocus
          value={secret}
          onChange={(event) => setSecret(event.target.value)}
        />
      )}
      <div className="row remote-buttons">
        <Button onClick={() => answerPrompt(id)}>Cancel</Button>
        <ContinueButton kind={kind} />
      </div>
    </form>
  );
}
