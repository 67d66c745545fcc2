import { isDeepStrictEqual } from 'node:util';
import { Problem } from '../protocol/problem.ts';
import type { AnnouncedCall } from './narration.ts';
import { runCall } from './run-call.ts';
import type { Turn } from './turn.ts';

/** With nobody to ask, a turn fails once this many repeated calls have been refused. */
const mostRefusedRepeats = 2;

/** Runs a step's calls in the order given, except that neighbours which only read, or only delegate, run together. */
export async function runCalls(turn: Turn, calls: AnnouncedCall[]): Promise<void> {
  for (const batch of batches(calls)) {
    if (turn.signal.aborted) return;
    // Settled first, so that no call of the batch is still running when the turn ends.
    const outcomes = await Promise.allSettled(batch.map((call) => runCall(turn, call)));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    if (turn.refusedRepeats >= mostRefusedRepeats) {
      throw new Problem('turn.repeating', 'The model kept repeating the same calls, so the turn was stopped.');
    }
  }
}

function batches(calls: AnnouncedCall[]): AnnouncedCall[][] {
  const result: AnnouncedCall[][] = [];
  for (const call of calls) {
    const batch = result.at(-1);
    if (batch?.every((other) => runTogether(call, other))) batch.push(call);
    else result.push([call]);
  }
  return result;
}

/** Identical calls run one after the other, so that they count as repeats. */
const runTogether = (a: AnnouncedCall, b: AnnouncedCall) =>
  (a.tool?.access === 'read' || a.tool?.access === 'delegate') &&
  a.tool.access === b.tool?.access &&
  !isDeepStrictEqual(a.event.args, b.event.args);
