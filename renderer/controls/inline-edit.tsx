import { useEffect, useRef, useState } from 'react';
import { onChords } from './keys.ts';

interface InlineEditProps {
  label: string;
  initial: string;
  /** It is called once, with the new text, or with nothing if the edit is unchanged, empty or cancelled. */
  onDone(text?: string): void;
}

/** Enter or leaving the box keeps the change, and Esc drops it. */
export function InlineEdit({ label, initial, onDone }: InlineEditProps) {
  const [text, setText] = useState(initial);
  const box = useRef<HTMLInputElement>(null);
  const done = useRef(false);
  useEffect(() => {
    box.current?.focus();
    box.current?.select();
  }, []);
  const finish = (value: string) => {
    if (!done.current) onDone(value.trim() && value !== initial ? value : undefined);
    done.current = true;
  };
  return (
    <input
      ref={box}
      className="field grow"
      aria-label={label}
      value={text}
      onChange={(event) => setText(event.target.value)}
      onBlur={() => finish(text)}
      onKeyDown={onChords({ Enter: () => finish(text), Escape: () => finish(initial) })}
    />
  );
}
