import { useEffect } from 'react';
import type { SessionEvent } from '../../src/protocol/events.ts';
import { callsIn, type ShownRow, seqOf } from '../../src/protocol/transcript-rows.ts';
import { usePages } from '../state/pages.ts';
import { remember, useDetail } from '../state/view.ts';
import { disclose } from './use-disclosure.ts';

function callOf(event: SessionEvent | undefined, rows: ShownRow[]) {
  const callId = event && 'callId' in event ? event.callId : undefined;
  const approvalId = event && 'approvalId' in event ? event.approvalId : undefined;
  return rows
    .flatMap(callsIn)
    .find(
      ({ called, approvals }) => called.callId === callId || approvals.some((one) => one.approvalId === approvalId),
    );
}

/** The row that shows an event: that of its call, else the first that it made, else the one before it. */
export function locate(seq: number, rows: ShownRow[]) {
  const event = usePages.getState().transcript.events.find((other) => other.seq === seq);
  const call = callOf(event, rows);
  const index = rows.findIndex((row) => (call ? callsIn(row).includes(call) : seqOf(row) === seq));
  return {
    index:
      index >= 0
        ? index
        : Math.max(
            0,
            rows.findLastIndex((row) => seqOf(row) < seq),
          ),
    // A call's sentence and subject are in its row, and the rest has to be opened.
    closed: event?.type === 'tool.finished' || event?.type === 'tool.called' ? call : undefined,
  };
}

/** Opens the row of the event that the user has asked to see, and then calls `show` with its index. */
export function useRevealed(rows: ShownRow[], show: (index: number) => void): void {
  const revealed = usePages((pages) => pages.revealed);
  const detail = useDetail();
  // New rows must not take the reader back to it.
  useEffect(() => {
    if (!revealed) return;
    const { index, closed } = locate(revealed.seq, rows);
    const row = rows[index];
    if (closed && row) {
      const level = detail === 'narration' ? 'actions' : detail;
      remember('detail', level);
      disclose(`reads:${callsIn(row)[0]?.called.callId}`, `${level}:${closed.called.callId}`);
    }
    show(index);
  }, [revealed]);
}
