import { type DOMAttributes, type RefObject, useEffect, useRef } from 'react';
import { attendTerminal } from '../state/terminals.ts';

/** Closing the pane moves the message box, so it waits until the click that left the pane has landed. */
const lingerMs = 1000;

/** Returns the pane's handlers, which follow whether the user is reading or typing in it. */
export function useAttention(pane: RefObject<HTMLElement | null>): DOMAttributes<HTMLElement> {
  const pointing = useRef(false);
  const leaving = useRef<number>(undefined);
  const leaveSoon = () => {
    clearTimeout(leaving.current);
    leaving.current = window.setTimeout(() => {
      if (!pointing.current && !pane.current?.contains(document.activeElement)) attendTerminal(false);
    }, lingerMs);
  };
  // A pane that opens under a resting pointer is entered too, so only a movement counts.
  const point = () => {
    pointing.current = true;
    attendTerminal(true);
  };
  useEffect(
    () => () => {
      clearTimeout(leaving.current);
      attendTerminal(false);
    },
    [],
  );
  return {
    onPointerMove: point,
    onWheelCapture: point,
    onPointerLeave() {
      pointing.current = false;
      leaveSoon();
    },
    onFocus: () => attendTerminal(true),
    onBlur: leaveSoon,
    // A control that is removed by its own click loses the focus without an event.
    onClick: leaveSoon,
  };
}
