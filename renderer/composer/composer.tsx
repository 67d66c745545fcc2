import './composer.css';
import { CornerDownLeft } from 'lucide-react';
import { type KeyboardEvent, useEffect, useRef, useState } from 'react';
import type { Delivery } from '../../src/protocol/events.ts';
import { Button } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { onChords, shortcut } from '../controls/keys.ts';
import { attempt } from '../state/alert.ts';
import { useSession } from '../state/session.ts';
import { sendDraft, useConfig } from '../state/session-actions.ts';
import { openSettings } from '../state/settings.ts';
import { useDraft } from '../state/view.ts';
import { ModelPicker } from './model-picker.tsx';
import { DialectPicker, EffortPicker, ModePicker } from './pickers.tsx';
import { useHistory } from './use-history.ts';

const boxId = 'composer';

export const focusComposer = (): void => document.getElementById(boxId)?.focus();

export function Composer() {
  const sessionId = useSession((session) => session.id);
  const loading = useSession((session) => session.loading);
  const running = useSession((session) => session.state.turn !== undefined);
  const { model } = useConfig();
  const [draft, setDraft] = useDraft(sessionId);
  const recall = useHistory(draft, setDraft);
  const [triedWithoutModel, setTriedWithoutModel] = useState(false);
  const sending = useRef(false);
  const empty = !draft.trim();

  useEffect(() => {
    if (!sessionId || loading) focusComposer();
  }, [sessionId, loading]);
  useEffect(focusComposer, []);

  const send = (delivery: Delivery) => {
    if (empty || sending.current) return;
    setTriedWithoutModel(!model);
    if (!model) return;
    sending.current = true;
    attempt(
      sendDraft(draft, delivery).finally(() => {
        sending.current = false;
      }),
    );
    focusComposer();
  };
  const onKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>) => {
    recall(event);
    onChords({ Enter: () => send('queue'), 'Mod+s': () => send(running ? 'interject' : 'queue') })(event);
  };

  return (
    <>
      {triedWithoutModel && !model && (
        <Callout level="warning" text="Sightline needs a model before it can start. Your message stays here meanwhile.">
          <Button onClick={() => openSettings()}>Open Settings</Button>
        </Callout>
      )}
      <div className="composer">
        <textarea
          id={boxId}
          aria-label="Message"
          placeholder={running ? 'Queue a follow-up, or interject to steer' : 'Ask for a change, or ask about the code'}
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
          onKeyDown={onKeyDown}
        />
        <div className="composer-bar">
          <div className="row composer-pickers">
            <ModePicker />
            <ModelPicker />
            <EffortPicker />
            <DialectPicker />
          </div>
          <div className="row">
            {running && (
              <Button disabled={empty} title="The model reads it at its next step" onClick={() => send('interject')}>
                Interject <kbd aria-hidden>{shortcut('S')}</kbd>
              </Button>
            )}
            <Button primary={!running} disabled={empty} onClick={() => send('queue')}>
              {running ? 'Queue' : 'Send'} <CornerDownLeft />
            </Button>
          </div>
        </div>
      </div>
    </>
  );
}
