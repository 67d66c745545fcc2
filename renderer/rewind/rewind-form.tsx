import './rewind.css';
import { useId, useState } from 'react';
import type { Attachment } from '../../src/protocol/events/attachments.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { refreshChanges, whenFilesChange } from '../changes/refresh.ts';
import { canRevert, consentTo, RevertPreviewList } from '../changes/revert-preview.tsx';
import { putInComposer } from '../composer/composer.tsx';
import { LinkButton } from '../controls/buttons.tsx';
import { Callout, LoadingOrError } from '../controls/callout.tsx';
import { Confirmation } from '../modal/confirmation.tsx';
import { attempt } from '../state/alert.ts';
import { addAttachments } from '../state/attachments.ts';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { useEngineQuery } from '../state/use-engine-query.ts';
import { draftKey, useFormDraft, useView } from '../state/view.ts';

interface RewindFormProps {
  sessionId: string;
  seq: number;
  text: string;
  /** The message is edited here and sent at once, in place of going back to the composer. */
  resend?: boolean;
  /** `seq` is a step and `text` its warning, so there is no message to give back. */
  ofStep?: boolean;
}

const choices = [
  { value: 'conversation', label: 'Conversation only', hint: 'The files stay as they are.' },
  { value: 'files', label: 'Files only', hint: 'The conversation stays, and the model is told.' },
  { value: 'both', label: 'Conversation and files', hint: 'Your own edits are kept.' },
] as const;
type What = (typeof choices)[number]['value'];

function giveBack(sessionId: string, text: string, attachments: Attachment[] = []): void {
  // After a rewind that was undone, the text is already in the composer.
  if (useView.getState()[draftKey(sessionId)] !== text) putInComposer(text);
  addAttachments(sessionId, attachments);
}

export function RewindForm({ sessionId, seq, text: original, resend, ofStep }: RewindFormProps) {
  const group = useId();
  // What a warning objects to is mostly in the files, so they go back too unless the user says otherwise.
  const [what, setWhat] = useState<What>(ofStep ? 'both' : 'conversation');
  // The edit is kept in the view state, so that closing the dialog with Esc does not lose it.
  const [edited, setText] = useFormDraft(`resend:${sessionId}:${seq}`);
  const text = (resend ? edited : undefined) ?? original;
  const running = useSession((session) => session.state.turn !== undefined);
  const { value: preview, problem } = useEngineQuery(
    'rewind.preview',
    { sessionId, seq },
    { refreshOn: whenFilesChange },
  );
  const withFiles = what !== 'conversation';

  const act = async () => {
    const consent = preview && consentTo(preview);
    const request = { sessionId, seq, what, interrupt: running, ...consent };
    const { attachments } = await call('rewind.apply', request).catch((error) => {
      refreshChanges();
      throw error;
    });
    if (resend) {
      setText(undefined);
      const sending = call('session.send', { sessionId, text, attachments, delivery: 'queue' });
      sending.catch(() => giveBack(sessionId, text, attachments));
      attempt(sending);
    } else if (what !== 'files' && !ofStep) giveBack(sessionId, text, attachments);
  };
  const verb = resend ? 'Resend' : 'Rewind';
  return (
    <Confirmation
      title={resend ? 'Edit and resend' : `Rewind to before this ${ofStep ? 'step' : 'message'}`}
      verb={running ? `Interrupt and ${verb.toLowerCase()}` : verb}
      disabled={(resend && !text.trim()) || (withFiles && !preview) || (what === 'files' && !canRevert(preview))}
      act={act}
    >
      {resend ? (
        <textarea
          className="field"
          aria-label="Edited text"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      ) : (
        <blockquote className="rewind-quote clip">{original}</blockquote>
      )}
      {text !== original && (
        <p>
          <LinkButton onClick={() => setText(undefined)}>Back to the text as it was sent</LinkButton>
        </p>
      )}
      <fieldset className="rewind-choices">
        <legend className="caption">What goes back</legend>
        {choices
          .filter(({ value }) => !resend || value !== 'files')
          .map(({ value, label, hint }) => (
            <label key={value} className="row list-item">
              <input type="radio" name={group} checked={what === value} onChange={() => setWhat(value)} />
              {label} <small className="dim">{hint}</small>
            </label>
          ))}
      </fieldset>
      {preview && (
        <p>
          {what !== 'files' && ofStep && 'This step and all after it will go. '}
          {what !== 'files' &&
            preview.messages > 0 &&
            `${counted(preview.messages, 'message')} of yours will go, with the replies. `}
          {!withFiles &&
            preview.files.length > 0 &&
            `${counted(preview.files.length, 'changed file')} will stay changed. `}
          The rewind can be undone.
        </p>
      )}
      {preview ? withFiles && <RevertPreviewList preview={preview} /> : <LoadingOrError problem={problem} />}
      {running && <Callout level="warning" text="A turn is running, and will be interrupted." />}
    </Confirmation>
  );
}
