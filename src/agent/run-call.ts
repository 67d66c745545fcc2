import { addAbortListener } from 'node:events';
import path from 'node:path';
import { spill } from '../context/spill.ts';
import type { ToolResult } from '../protocol/events.ts';
import { malformedOutcome } from '../protocol/insights.ts';
import { Problem } from '../protocol/problem.ts';
import { redactDiffs } from '../safety/redact-diffs.ts';
import { rejection, ToolError } from '../tools/tool.ts';
import { prompt } from '../workspace/prompt-files.ts';
import type { AnnouncedCall } from './narration.ts';
import { outputLimit, toolContext } from './tool-context.ts';
import type { Turn } from './turn.ts';

/** How long a tool has, after an interrupt, to stop and say what it had done. */
const graceMs = 100;

/** Judges one call, runs it and stores its result. A call that an interrupt cuts short is left to the end of the turn. */
export async function runCall(turn: Turn, call: AnnouncedCall): Promise<void> {
  const { callId, tool, args } = call.event;
  const clock: { startedAt?: number } = {};
  const result = await withinGrace(
    turn.signal,
    execute(turn, call, clock).catch((error) => failure(turn, error)),
  );
  if (!result) return;
  const durationMs = clock.startedAt ? Date.now() - clock.startedAt : 0;
  turn.repeats.record(tool, args, result);
  const redacted = redactResult(result, await turn.bench.secrets.redactor());
  const copy = path.join(turn.bench.home, 'outputs', turn.log.id, `${callId}.result.txt`);
  const output = await spill(redacted.output, outputLimit(turn), copy);
  turn.log.append({ type: 'tool.finished', callId, tool, ...redacted, output, durationMs });
}

async function execute(turn: Turn, call: AnnouncedCall, clock: { startedAt?: number }): Promise<ToolResult> {
  await pauseIfRepeating(turn, call);
  if (!call.tool) throw new ToolError(call.error, malformedOutcome);

  let release = () => {};
  const context = toolContext(turn, call.event.callId, () => release());
  const prepared = await call.tool.prepare(call.event.args, context);
  const rights = await context.gate.permit(prepared);
  release = await turn.bench.lock.acquire(call.tool.access);
  const run = () => {
    turn.signal.throwIfAborted();
    turn.log.append({ type: 'tool.started', callId: call.event.callId });
    clock.startedAt = Date.now();
    return prepared.run(rights);
  };
  try {
    if (call.tool.access !== 'write') return await run();
    return await turn.bench.checkpoints.around({ turn, callId: call.event.callId }, prepared.action, rights, run);
  } finally {
    release();
  }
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
  const cause = error instanceof Error ? error.message : String(error);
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
