import { type RefObject, useLayoutEffect, useRef, useState } from 'react';
import type { SessionEvent } from '../../src/protocol/events/events.ts';
import { callsIn, type ShownRow, seqOf } from '../../src/protocol/views/transcript-rows.ts';
import { useAudits } from '../audit/turn-audits.ts';
import { type Revealed, usePages } from '../state/pages.ts';
import { remember, useDetail } from '../state/view.ts';
import { rowElement } from './places.ts';
import { disclose } from './use-disclosure.ts';

const flash = { outline: ['2px solid var(--accent)', '2px solid transparent'], outlineOffset: ['-1px', '-1px'] };

function callOf(event: SessionEvent | undefined, rows: ShownRow[]) {
  const callId = event && 'callId' in event ? event.callId : undefined;
  const approvalId = event && 'approvalId' in event ? event.approvalId : undefined;
  return rows
    .flatMap(callsIn)
    .find(
      ({ called, approvals }) => called.callId === callId || approvals.some((one) => one.approvalId === approvalId),
    );
}

/** Finds an event's row: that of its call, or else the first that it made, or else the one before it. */
export function locate(seq: number, rows: ShownRow[]) {
  const event = usePages.getState().transcript.events.find((other) => other.seq === seq);
  const call = callOf(event, rows);
  const row = rows.find((other) => (call ? callsIn(other).includes(call) : seqOf(other) === seq));
  return {
    row: row ?? rows.findLast((other) => seqOf(other) < seq) ?? rows[0],
    // A call's arguments and result are hidden until the call is expanded.
    closed: event?.type === 'tool.finished' || event?.type === 'tool.called' ? call : undefined,
  };
}

/** Opens the row of the event that the user has asked to see, calls `hold`, scrolls to it, and returns its key and anchor. */
export function useRevealed(list: HTMLElement | null, rows: ShownRow[], hold: () => void, holding: RefObject<boolean>) {
  const revealed = usePages((pages) => pages.revealed);
  const detail = useDetail();
  const [shown, setShown] = useState<Partial<Revealed> & { key?: string }>({});
  // This runs only for a new request, since new rows must not scroll the reader back to the event.
  useLayoutEffect(() => {
    if (!revealed) return;
    const { row, closed } = locate(revealed.seq, rows);
    if (closed && row && !revealed.anchor) {
      const level = detail === 'narration' ? 'actions' : detail;
      remember('detail', level);
      disclose(`reads:${callsIn(row)[0]?.called.callId}`, `${level}:${closed.called.callId}`);
    }
    hold();
    setShown({ ...revealed, key: row?.key });
  }, [revealed]);
  const marked = useRef<HTMLElement>(null);
  const show = () => {
    if (!list) return;
    const { key, anchor, takesFocus } = shown;
    const anchored = anchor ? list.querySelector<HTMLElement>(`[data-anchor="${CSS.escape(anchor)}"]`) : null;
    const element = anchored ?? rowElement(list, key);
    element?.scrollIntoView({ block: 'center' });
    if (!anchor || element === marked.current) return;
    marked.current = element;
    element?.animate(flash, 1400);
    if (takesFocus) (anchored ?? list).focus({ preventScroll: true });
  };
  useLayoutEffect(() => {
    marked.current = null;
    show();
  }, [list, shown]);
  // The warnings and receipts of a new page come after its rows. One may be the anchor, or push it out of view.
  const turns = useAudits((audits) => audits.turns);
  useLayoutEffect(() => {
    if (shown.anchor && holding.current) show();
  }, [turns]);
  return shown;
}
