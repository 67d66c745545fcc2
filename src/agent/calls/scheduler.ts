import { isDeepStrictEqual } from 'node:util';
import { prompt } from '../../platform/prompt-files.ts';
import { Problem } from '../../protocol/problem.ts';
import { isEditTool } from '../../protocol/tools.ts';
import type { Turn } from '../loop/turn.ts';
import type { AnnouncedCall } from '../narration/narration.ts';
import { runCall } from './run-call.ts';

/** With nobody to ask, a turn fails once this many repeated calls have been refused. */
const mostRefusedRepeats = 2;

/** Runs a step's calls in the order given, except that neighbours which only read, or only delegate, run together. */
export async function runCalls(turn: Turn, calls: AnnouncedCall[]): Promise<void> {
  let failedEdit: AnnouncedCall | undefined;
  for (const batch of batches(calls)) {
    if (turn.signal.aborted) return;
    // Edits and commands are always alone in their batch.
    const [first] = batch;
    if (failedEdit && first && isCommand(first)) {
      skip(turn, first, failedEdit);
      continue;
    }
    // Settled first, so that no call of the batch is still running when the turn ends.
    const outcomes = await Promise.allSettled(batch.map((call) => runCall(turn, call)));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    const succeeded = outcomes.every((outcome) => outcome.status === 'fulfilled' && outcome.value === 'ok');
    if (!succeeded && isEditTool(first?.event.tool ?? '')) failedEdit ??= first;
    if (turn.refusedRepeats >= mostRefusedRepeats) {
      throw new Problem('turn.repeating', 'The model kept repeating the same calls, so the turn was stopped.');
    }
  }
}

/** Waiting for a command, or stopping it, does not count on any edit. */
const isCommand = ({ tool, event: { args } }: AnnouncedCall) =>
  tool?.name === 'shell' || (tool?.name === 'shell_input' && Boolean(args.text) && !args.stop);

/** The command was written for files that are not as the model expected, so it would test or commit the wrong thing. */
function skip({ log }: Turn, { event: { callId, tool } }: AnnouncedCall, edit: AnnouncedCall): void {
  const output = prompt('calls', 'skipped', { tool: edit.event.tool, subject: edit.event.subject });
  const outcome = 'skipped: an edit failed';
  log.append({ type: 'tool.finished', callId, tool, status: 'error', output, outcome, durationMs: 0 });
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
