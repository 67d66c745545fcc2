import { type ReactNode, useEffect, useRef } from 'react';
import { Button } from '../controls/buttons.tsx';
import { onChords } from '../controls/keys.ts';
import { askFirst } from '../modal/confirmation.tsx';
import { useAction } from '../state/use-action.ts';

interface TextFormProps {
  label: string;
  hint?: ReactNode;
  /** The name of the button that saves. */
  action: string;
  text: string;
  /** What `text` began as. With it, Cancel asks before it drops a change. */
  stored?: string;
  maxLength?: number;
  /** In a long form, Enter adds a line and Mod+Enter saves. */
  long?: boolean;
  /** It is false for a form that has come back with its draft, and that the user has not just opened. */
  takesFocus?: boolean;
  /** Further controls, beside the buttons. */
  children?: ReactNode;
  onChange(text: string): void;
  save(): Promise<void>;
  onClose(): void;
}

/** The form closes once its text is saved. Refused text stays to be corrected, and Esc closes only an empty form. */
export function TextForm({
  label,
  hint,
  action,
  text,
  stored,
  maxLength,
  long,
  takesFocus,
  children,
  onChange,
  save,
  onClose,
}: TextFormProps) {
  const { busy, problem, run } = useAction();
  const box = useRef<HTMLTextAreaElement>(null);
  // A form that reappears because the user switched tab or session must not take the focus.
  useEffect(() => {
    if (takesFocus ?? !document.activeElement?.matches('[role="tab"], textarea')) box.current?.focus();
  }, []);
  const over = maxLength !== undefined && text.length > maxLength;
  const ready = text.trim() !== '' && !over && !busy;
  const submit = () => ready && run(() => save().then(onClose));
  const cancel = () =>
    stored !== undefined && text !== stored
      ? askFirst({
          title: 'Discard your edit?',
          verb: 'Discard',
          says: 'What you have changed and not saved is deleted.',
          act: onClose,
        })
      : onClose();
  const fault = over ? `It is over the limit of ${maxLength.toLocaleString('en')} characters.` : problem?.message;
  return (
    <div className="stack summary-form">
      <textarea
        ref={box}
        className={long ? 'field mono' : 'field'}
        aria-label={label}
        aria-invalid={fault !== undefined}
        value={text}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={onChords({ [long ? 'Mod+Enter' : 'Enter']: submit, ...(!text.trim() && { Escape: onClose }) })}
      />
      {hint && <small className="dim">{hint}</small>}
      {fault && (
        <small className="bad" role="alert">
          {fault}
        </small>
      )}
      <div className="row summary-form-buttons">
        <Button primary disabled={!ready} onClick={submit}>
          {action}
        </Button>
        <Button onClick={cancel}>Cancel</Button>
        {children}
      </div>
    </div>
  );
}
