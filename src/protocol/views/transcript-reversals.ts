// The rows for reverts and rewinds.
import type { EventOf } from '../events/events.ts';
import type { Row } from './transcript-rows.ts';

export type Reversal = EventOf<'files.reverted'> | EventOf<'rewind.made'>;

/** Whether it brings back what a revert or a rewind took away. Undoing that is a revert or a rewind again. */
export function isTakingBack(reversals: Reversal[], { undoes }: Reversal): boolean {
  const undone = reversals.find(({ seq }) => seq === undoes);
  return undone !== undefined && !isTakingBack(reversals, undone);
}

export function placeReversal(rows: Row[], reversals: Reversal[], event: Reversal): void {
  const { seq } = event;
  const undoes = isTakingBack(reversals, event);
  if (event.type === 'files.reverted') {
    rows.push({ kind: 'reverted', key: String(seq), seq, undoes, paths: event.files.map(({ path }) => path) });
    return;
  }
  // A rewind is one row, which takes the place of the row that its first part made.
  const { rewound, reverted } = event;
  const key = String(rewound ?? reverted);
  const index = rows.findLastIndex((row) => row.key === key);
  const what = rewound ? (reverted ? 'both' : 'conversation') : 'files';
  if (index >= 0) rows[index] = { kind: 'rewound', key, what, undoes, made: seq };
}
