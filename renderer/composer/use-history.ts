import type { KeyboardEvent } from 'react';
import { chordOf } from '../controls/keys.ts';
import { useView } from '../state/view.ts';

/** Up and Down walk through sent messages, but only from an empty box or an unchanged one, so no draft is lost. */
export function useHistory(draft: string, setDraft: (text: string) => void) {
  const history = useView((view) => view.history) ?? [];
  return (event: KeyboardEvent<HTMLTextAreaElement>): void => {
    const position = draft ? history.indexOf(draft) : history.length;
    if (position < 0) return;
    const chord = chordOf(event);
    const { selectionStart, selectionEnd } = event.currentTarget;
    const back = chord === 'ArrowUp' && position > 0 && !draft.slice(0, selectionStart).includes('\n');
    const forward = chord === 'ArrowDown' && draft && !draft.slice(selectionEnd).includes('\n');
    if (!back && !forward) return;
    event.preventDefault();
    setDraft(history[position + (back ? -1 : 1)] ?? '');
  };
}
