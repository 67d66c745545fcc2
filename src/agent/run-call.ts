import { addAbortListener } from 'node:events';
import type { ToolResult } from '../protocol/events.ts';
import { Problem } from '../protocol/problem.ts';
import { rejection, type ToolContext, ToolError } from '../tools/tool.ts';
import { prompt } from '../workspace/prompt-files.ts';
import { consult } from './consult.ts';
import { permit, redactDiffs } from './gate.ts';
import type { AnnouncedCall } from './narration.ts';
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
  turn.log.append({ type: 'tool.finished', callId, tool, ...redacted, durationMs });
}

async function execute(turn: Turn, call: AnnouncedCall, clock: { startedAt?: number }): Promise<ToolResult> {
  await pauseIfRepeating(turn, call);
  if (!call.tool) throw new ToolError(call.error, 'malformed call');

  let release = () => {};
  const context = contextFor(turn, call, () => release());
  const prepared = await call.tool.prepare(call.event.args, context);
  const rights = await permit(turn, context, prepared);
  release = await turn.bench.lock.acquire(call.tool.access);
  try {
    turn.signal.throwIfAborted();
    turn.log.append({ type: 'tool.started', callId: call.event.callId });
    clock.startedAt = Date.now();
    return await prepared.run(rights);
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

/** `releaseLock` is called before any question, since nobody should wait on a lock while the user thinks. */
function contextFor(turn: Turn, { event: { callId } }: AnnouncedCall, releaseLock: () => void): ToolContext {
  const { log, bench, signal } = turn;
  const context: ToolContext = {
    sessionId: log.id,
    callId,
    root: bench.root,
    home: bench.home,
    settings: bench.settings(),
    config: () => log.state.config,
    signal,
    vision: log.state.epoch?.vision ?? false,
    seen: log.conversation.seen,
    record: (event) => log.append(event),
    storeImage: (bytes, mediaType) => ({ blob: bench.ledger.blobs.put(bytes), mediaType }),
    ask(request) {
      releaseLock();
      return turn.approvals.ask(request, callId);
    },
    permit: (action) => permit(turn, context, { action }),
    consult: (question) => consult(turn, question),
  };
  return context;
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
