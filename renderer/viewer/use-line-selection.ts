// Selecting whole lines: by dragging over their text or their numbers, or with the keyboard.
import { type PointerEvent, useEffect, useState } from 'react';

/** Lines count from 1. Without an `anchor` nothing is selected, and `head` is only where the keyboard is. */
export interface LineSelection {
  head: number;
  anchor?: number;
}

export const lineAt = (node: Node | null): number | undefined =>
  Number((node instanceof Element ? node : node?.parentElement)?.closest('[data-line]')?.getAttribute('data-line')) ||
  undefined;

/** Whether nothing of its line stands before this point. A selection that ends there does not take the line in. */
function beginsLine(node: Node, offset: number): boolean {
  const text = (node instanceof Element ? node : node.parentElement)?.closest('[data-line]')?.lastElementChild;
  const before = new Range();
  before.setStart(text ?? node, 0);
  before.setEnd(node, offset);
  return before.toString() === '';
}

export function useLineSelection(scroller: HTMLElement | null, initial: LineSelection | undefined) {
  const [selection, select] = useState(initial);

  useEffect(() => {
    const followText = () => {
      const text = getSelection();
      if (!text?.anchorNode || !text.focusNode || text.isCollapsed || !scroller?.contains(text.anchorNode)) return;
      const [from, to] = [lineAt(text.anchorNode), lineAt(text.focusNode)];
      const anchorIsBare = beginsLine(text.anchorNode, text.anchorOffset);
      const headIsBare = beginsLine(text.focusNode, text.focusOffset);
      select((last) => {
        // A row that has scrolled away is no longer drawn, so its end stays where it was.
        const [anchor, head] = [from ?? last?.anchor, to ?? last?.head];
        if (!anchor || !head) return last;
        return {
          anchor: from && anchor > head && anchorIsBare ? anchor - 1 : anchor,
          head: to && head > anchor && headIsBare ? head - 1 : head,
        };
      });
    };
    document.addEventListener('selectionchange', followText);
    return () => document.removeEventListener('selectionchange', followText);
  }, [scroller]);

  const onPointerDown = (event: PointerEvent<HTMLElement>) => {
    const target = event.target as Element;
    const line = lineAt(target);
    if (!line || event.button !== 0) return;
    if (!target.matches('.source-number')) return event.shiftKey || select({ head: line });
    getSelection()?.removeAllRanges();
    // A finger cannot hold Shift, so its second tap extends what the first has selected.
    const extending = event.shiftKey || (event.pointerType === 'touch' && selection?.anchor === selection?.head);
    select({ anchor: (extending && (selection?.anchor ?? selection?.head)) || line, head: line });
    event.currentTarget.setPointerCapture(event.pointerId);
  };

  const onPointerMove = ({ currentTarget, pointerId, clientY }: PointerEvent<HTMLElement>) => {
    if (!currentTarget.hasPointerCapture(pointerId)) return;
    const { top, bottom, left } = currentTarget.getBoundingClientRect();
    const y = Math.max(top + 1, Math.min(clientY, bottom - 1));
    currentTarget.scrollTop += clientY - y;
    const head = lineAt(document.elementFromPoint(left + 20, y));
    if (head) select((last) => (last?.head === head ? last : { anchor: last?.anchor, head }));
  };

  return { selection, select, pointerProps: { onPointerDown, onPointerMove } };
}
