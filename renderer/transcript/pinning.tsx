import { Check, Pin } from 'lucide-react';
import { useEffect, useState } from 'react';
import { Button } from '../controls/buttons.tsx';
import { attempt } from '../state/alert.ts';
import { call, onPush } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';

const confirmMs = 1500;

/** `pinned` is true for a moment after the pin is stored, as a confirmation. */
export function usePinning(text: string): { pinned: boolean; pin(): void } {
  const sessionId = useSession((session) => session.id);
  const [stored, setStored] = useState<string>();
  const store = async () => {
    if (!sessionId || !text) return;
    await call('pin.add', { sessionId, text });
    setStored(text);
    setTimeout(() => setStored(undefined), confirmMs);
  };
  return { pinned: stored === text, pin: () => attempt(store()) };
}

/** Returns the text selected in `list`, and the middle of its top edge relative to the list. */
function selectionIn(list: HTMLElement) {
  const selection = getSelection();
  if (!selection || selection.isCollapsed) return;
  const range = selection.getRangeAt(0);
  const text = selection.toString().trim();
  if (!text || !list.contains(range.commonAncestorContainer)) return;
  const [box, frame] = [range.getBoundingClientRect(), list.getBoundingClientRect()];
  if (box.bottom < frame.top || box.top > frame.bottom) return;
  return { text, left: box.left + box.width / 2 - frame.left, top: box.top - frame.top };
}

/** Offers to pin the text selected in `list`. The button is hidden while the pointer is still selecting. */
export function SelectionPin({ list }: { list: HTMLElement }) {
  const [selected, setSelected] = useState<ReturnType<typeof selectionIn>>();
  const { pinned, pin } = usePinning(selected?.text ?? '');
  useEffect(() => onPush('menu', ({ action }) => action === 'pin-selection' && pin()));
  useEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    let dragging = false;
    const look = () => setSelected(dragging ? undefined : selectionIn(list));
    const drag = (value: boolean) => () => {
      dragging = value;
      look();
    };
    list.addEventListener('pointerdown', drag(true), options);
    for (const end of ['pointerup', 'pointercancel']) window.addEventListener(end, drag(false), options);
    list.addEventListener('scroll', look, options);
    document.addEventListener('selectionchange', look, options);
    return () => listening.abort();
  }, [list]);
  if (!selected) return null;
  return (
    <div
      className="selection-pin"
      style={{ left: `clamp(70px, ${selected.left}px, 100% - 70px)`, top: Math.max(selected.top, 36) }}
    >
      <Button title="Keep these words in front of the model, whatever is summarised" onClick={pin}>
        {pinned ? <Check /> : <Pin />} {pinned ? 'Pinned' : 'Pin selection'}
      </Button>
    </div>
  );
}
