import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { spill } from '../../context/spill.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { ToolResult } from '../../protocol/events/events.ts';
import { Problem } from '../../protocol/problem.ts';
import { isEditTool, isShellTool } from '../../protocol/tools.ts';
import { malformedOutcome } from '../../protocol/views/insights.ts';
import { rejection, ToolError } from '../../tools/tool.ts';
import type { AnnouncedCall } from '../narration/narration.ts';
import { outputLimit } from '../session/limits.ts';
import type { TurnScope } from '../session/scope.ts';
import type { Approvals } from './approvals.ts';
import { CheckResults } from './check-results.ts';
import type { CallPipeline, FinishedCall } from './pipeline.ts';
import { Repeats } from './repeats.ts';

/** With nobody to ask, a turn fails once this many repeated calls have been refused. */
const mostRefusedRepeats = 2;

/** Takes the model's calls through the pipeline, and stores their results. */
export class Scheduler {
  readonly #scope: TurnScope;
  readonly #approvals: Approvals;
  readonly #pipeline: CallPipeline;
  readonly #repeats = new Repeats();
  readonly #checks: CheckResults;
  #refusedRepeats = 0;

  constructor(scope: TurnScope, approvals: Approvals, pipeline: CallPipeline) {
    this.#scope = scope;
    this.#approvals = approvals;
    this.#pipeline = pipeline;
    this.#checks = new CheckResults(scope.workdir.terminals);
  }

  /** Runs a step's calls in the order given, except that neighbours which only read, or only delegate, run together. */
  async run(calls: AnnouncedCall[]): Promise<void> {
    let failedEdit: AnnouncedCall | undefined;
    for (const batch of batches(calls)) {
      if (this.#scope.signal.aborted) return;
      // Edits and commands are always alone in their batch.
      const [first] = batch;
      if (failedEdit && first && isCommand(first)) {
        this.#skip(first, failedEdit);
        continue;
      }
      // They all settle first, so that no call of the batch is still running when the turn ends.
      const outcomes = await Promise.allSettled(batch.map((call) => this.#runAndStore(call)));
      for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
      const succeeded = outcomes.every((outcome) => outcome.status === 'fulfilled' && outcome.value === 'ok');
      if (!succeeded && isEditTool(first?.event.tool ?? '')) failedEdit ??= first;
      if (this.#refusedRepeats >= mostRefusedRepeats) {
        throw new Problem('turn.repeating', 'The model kept repeating the same calls, so the turn was stopped.');
      }
    }
  }

  /** A call that an interrupt cuts short gets its result from the end of the turn. */
  async #runAndStore(call: AnnouncedCall): Promise<ToolResult['status'] | undefined> {
    const { log, workdir } = this.#scope;
    const { callId, tool, args } = call.event;
    const finished = await this.#finish(call);
    if (!finished) return undefined;
    const { remarks, durationMs } = finished;
    const result = await this.#checks.add(finished.result);
    this.#repeats.record(tool, args, result);
    const copy = path.join(workdir.home, 'outputs', log.id, `${callId}.result.txt`);
    // The shell tools cut and save a command's output themselves. Their remarks on it must not cause a second cut.
    const limit = isShellTool(tool) ? Number.POSITIVE_INFINITY : outputLimit(this.#scope);
    const output = [await spill(result.output, limit, copy), ...remarks].join('\n\n');
    log.append({ type: 'tool.finished', callId, tool, ...result, output, durationMs });
    return result.status;
  }

  async #finish({ event, tool, error }: AnnouncedCall): Promise<FinishedCall | undefined> {
    const { callId, args, narration } = event;
    const why = this.#repeats.wouldRepeat(event.tool, args);
    if (why) {
      const decision = await this.#approvals.ask({ kind: 'repeat', why, subject: event.subject || event.tool }, callId);
      if (decision.verdict === 'unattended') {
        this.#refusedRepeats++;
        const refusal = new ToolError(prompt('calls', 'repeating', { why }), 'rejected: repeated call', 'rejected');
        return this.#pipeline.refuse(refusal);
      }
      if (decision.verdict !== 'allow') return this.#pipeline.refuse(rejection(decision, why));
      this.#repeats.reset();
    }
    if (!tool) return this.#pipeline.refuse(new ToolError(error, malformedOutcome));
    return this.#pipeline.run({ callId, tool, args, narration });
  }

  /** The command was written for files that are not as the model expected, so it would test or commit the wrong thing. */
  #skip({ event: { callId, tool } }: AnnouncedCall, edit: AnnouncedCall): void {
    const output = prompt('calls', 'skipped', { tool: edit.event.tool, subject: edit.event.subject });
    const outcome = 'skipped: an edit failed';
    this.#scope.log.append({ type: 'tool.finished', callId, tool, status: 'error', output, outcome, durationMs: 0 });
  }
}

/** Waiting for a command, or stopping it, does not count on any edit. */
const isCommand = ({ tool, event: { args } }: AnnouncedCall) =>
  tool?.name === 'shell' || (tool?.name === 'shell_input' && Boolean(args.text) && !args.stop);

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
