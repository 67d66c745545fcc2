import { addAbortListener } from 'node:events';
import path from 'node:path';
import { spill } from '../../context/spill.ts';
import { reportProblem } from '../../platform/app-log.ts';
import { expectFolder } from '../../platform/paths.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { ToolResult } from '../../protocol/events/events.ts';
import { Problem } from '../../protocol/problem.ts';
import { malformedOutcome } from '../../protocol/views/insights.ts';
import { redactDiffs } from '../../safety/secrets/redact-diffs.ts';
import { rejection, ToolError } from '../../tools/tool.ts';
import type { Turn } from '../loop/turn.ts';
import type { AnnouncedCall } from '../narration/narration.ts';
import { type Guarded, permitCall } from './pipeline.ts';
import { outputLimit } from './tool-context.ts';

/** How long a tool has, after an interrupt, to stop and say what it had done. */
const graceMs = 100;

/** These cut a command's output to the limit and save the whole. Their remarks on it must not cause a second cut. */
const selfCutting = ['shell', 'shell_input'];

interface Progress {
  startedAt?: number;
  guarded?: Guarded;
}

/** Judges one call, runs it and stores its result. A call that an interrupt cuts short is left to the end of the turn. */
export async function runCall(turn: Turn, call: AnnouncedCall): Promise<ToolResult['status'] | undefined> {
  const { callId, tool, args } = call.event;
  const progress: Progress = {};
  const result = await withinGrace(
    turn.signal,
    execute(turn, call, progress).catch((error) => failure(turn, error)),
  );
  if (!result) return undefined;
  const durationMs = progress.startedAt ? Date.now() - progress.startedAt : 0;
  turn.repeats.record(tool, args, result);
  const redacted = redactResult(result, await turn.workdir.secrets.redactor());
  // Hooks take the lock again, which another session's command may hold for a long time.
  const remarks = (await withinGrace(turn.signal, turn.hooks.afterCall(call.event, redacted, progress.guarded))) ?? [];
  const copy = path.join(turn.workdir.home, 'outputs', turn.log.id, `${callId}.result.txt`);
  const limit = selfCutting.includes(tool) ? Number.POSITIVE_INFINITY : outputLimit(turn);
  const output = [await spill(redacted.output, limit, copy), ...remarks].join('\n\n');
  turn.log.append({ type: 'tool.finished', callId, tool, ...redacted, output, durationMs });
  return result.status;
}

async function execute(turn: Turn, call: AnnouncedCall, progress: Progress): Promise<ToolResult> {
  await pauseIfRepeating(turn, call);
  if (!call.tool) throw new ToolError(call.error, malformedOutcome);

  const { callId } = call.event;
  const { args, advice } = await turn.hooks.beforeCall(call.event, call.tool);
  const { run, guarded } = await permitCall(turn, { callId, tool: call.tool, args }, advice);
  progress.guarded = guarded;
  return guarded(() => {
    turn.signal.throwIfAborted();
    expectFolder(turn.workdir.root);
    turn.log.append({ type: 'tool.started', callId });
    progress.startedAt = Date.now();
    return run();
  });
}

async function pauseIfRepeating(turn: Turn, { event }: AnnouncedCall): Promise<void> {
  const why = turn.repeats.wouldRepeat(event.tool, event.args);
  if (!why) return;
  const decision = await turn.approvals.ask(
    { kind: 'repeat', why, subject: event.subject || event.tool },
    event.callId,
  );
  if (decision.verdict === 'allow') return turn.repeats.reset();
  if (decision.verdict !== 'unattended') throw rejection(decision, why);
  turn.refusedRepeats++;
  throw new ToolError(prompt('calls', 'repeating', { why }), 'rejected: repeated call', 'rejected');
}

/** A Problem is for the user and fails the turn. Whatever else goes wrong in a call is told to the model. */
function failure(turn: Turn, error: unknown): ToolResult | undefined {
  if (error instanceof ToolError) return { status: error.status, output: error.message, outcome: error.outcome };
  if (turn.signal.aborted) return undefined;
  if (error instanceof Problem) throw error;
  const cause = reportProblem('tool', error).message;
  return { status: 'error', output: prompt('calls', 'failed', { cause }), outcome: 'failed' };
}

function withinGrace<T>(signal: AbortSignal, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => setTimeout(resolve, graceMs, undefined));
    work.then(resolve, reject).finally(() => listener[Symbol.dispose]());
  });
}

function redactResult(result: ToolResult, redact: (text: string) => string): ToolResult {
  return {
    ...result,
    output: redact(result.output),
    outcome: redact(result.outcome),
    diffs: result.diffs && redactDiffs(result.diffs, redact),
  };
}
