// Where warnings and receipts stand among the loaded rows of a transcript.
import type { TurnAudit, Warning } from '../audit.ts';
import type { SessionEvent } from '../events/events.ts';
import { callsIn, type ShownRow, seqOf, stepOf } from './transcript-rows.ts';

/** Both are by the key of the row that they stand under. */
export interface Placed {
  warnings: Map<string, Warning[]>;
  receipts: Map<string, TurnAudit[]>;
}

/** A warning whose call or answer has no row goes under the nearest row before it, so that none is left unseen. */
function rowOf({ callId, step, quote }: Warning, rows: ShownRow[]): ShownRow | undefined {
  return (
    rows.find((row) => callsIn(row).some(({ called }) => called.callId === callId)) ??
    rows.findLast((row) => row.kind === 'answer' && seqOf(row) === step && quote && row.text.includes(quote)) ??
    rows.findLast((row) => stepOf(row) <= step) ??
    rows[0]
  );
}

/** `events` are those from which the rows were folded. What belongs to other events is left out. */
export function placeAudits(turns: TurnAudit[], rows: ShownRow[], events: SessionEvent[]): Placed {
  const [first, last] = [events[0]?.seq ?? 0, events.at(-1)?.seq ?? 0];
  const isLoaded = (seq: number) => seq >= first && seq <= last;
  const warnings = turns.flatMap((turn) => turn.warnings).filter(({ step }) => isLoaded(step));
  const ended = turns.filter((turn) => turn.worked && turn.outcome !== 'running' && isLoaded(turn.through));
  const lastRowOf = (turn: TurnAudit) => rows.findLast((row) => seqOf(row) <= turn.through);
  return {
    warnings: Map.groupBy(warnings, (warning) => rowOf(warning, rows)?.key ?? ''),
    receipts: Map.groupBy(ended, (turn) => lastRowOf(turn)?.key ?? ''),
  };
}
