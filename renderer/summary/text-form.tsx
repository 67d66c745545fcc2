import { type ReactNode, useEffect, useRef, useState } from 'react';
import { describeProblem } from '../../src/protocol/problem.ts';
import { Button } from '../controls/buttons.tsx';
import { onChords } from '../controls/keys.ts';

interface TextFormProps {
  label: string;
  hint: ReactNode;
  /** The name of the button that saves. */
  action: string;
  text: string;
  maxLength?: number;
  /** For code and for long texts: Enter adds a line, and Esc does not throw the text away. */
  long?: boolean;
  onChange(text: string): void;
  save(): Promise<void>;
  onClose(): void;
}

/** It closes once the text is saved. A refused text stays to be mended. */
export function TextForm({ label, hint, action, text, maxLength, long, onChange, save, onClose }: TextFormProps) {
  const [problem, setProblem] = useState<string>();
  const [busy, setBusy] = useState(false);
  const box = useRef<HTMLTextAreaElement>(null);
  // One that comes back with its tab leaves the keyboard on the tabs.
  useEffect(() => {
    if (document.activeElement?.role !== 'tab') box.current?.focus();
  }, []);
  const over = maxLength !== undefined && text.length > maxLength;
  const ready = text.trim() !== '' && !over && !busy;
  const submit = async () => {
    if (!ready) return;
    setBusy(true);
    await save().then(onClose, (error) => setProblem(describeProblem(error).message));
    setBusy(false);
  };
  const fault = over ? `It is over the limit of ${maxLength.toLocaleString('en')} characters.` : problem;
  return (
    <div className="summary-form">
      <textarea
        ref={box}
        className={long ? 'field mono' : 'field'}
        aria-label={label}
        aria-invalid={fault !== undefined}
        value={text}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={onChords(
          long ? { 'Mod+Enter': submit, Escape: () => box.current?.blur() } : { Enter: submit, Escape: onClose },
        )}
      />
      <small className="dim">{hint}</small>
      {fault && (
        <small className="bad" role="alert">
          {fault}
        </small>
      )}
      <div className="row">
        <Button primary disabled={!ready} onClick={submit}>
          {action}
        </Button>
        <Button onClick={onClose}>Cancel</Button>
      </div>
    </div>
  );
}
