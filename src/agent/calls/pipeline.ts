import { isDeepStrictEqual } from 'node:util';
import { lockForWriting } from '../../ledger/write-locks.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { ToolResult } from '../../protocol/events/events.ts';
import { holdOf } from '../../safety/held-files/hold.ts';
import type { HookAdvice } from '../../safety/policy/hook-advice.ts';
import { type Tool, ToolError } from '../../tools/tool.ts';
import type { Turn } from '../loop/turn.ts';
import { mayUse, modeOf } from '../session/lineage.ts';
import { toolContext } from './tool-context.ts';

/** Does some work under a call's lock, and records what it changes as that call's. */
export type Guarded = <Result>(work: () => Promise<Result>) => Promise<Result>;

/** Prepares a call and passes it through the gate. `run` belongs inside `guarded`. Throws a ToolError when refused. */
export async function permitCall(
  turn: Turn,
  { callId, tool, args }: { callId: string; tool: Tool; args: Record<string, unknown> },
  advice?: HookAdvice,
): Promise<{ run(): Promise<ToolResult>; guarded: Guarded }> {
  if (!mayUse(turn.session, tool.name)) {
    throw new ToolError(prompt('policy', 'not-for-this-agent'), 'not for this sub-agent', 'denied');
  }
  let release = () => {};
  const context = toolContext(turn, callId, () => release(), tool.access === 'read');
  let prepared = await tool.prepare(args, context);
  const { seq } = turn.log.state;
  const rights = await context.gate.permit(prepared, advice);
  const { action } = prepared;
  const unasked = turn.log.state.seq === seq;
  let unwritten = action.type === 'edit' ? action.paths : [];
  /** Another writer may have come first. An edit that the user was not shown is then made on top of what is there. */
  const renew = async () => {
    const again = unasked && (await prepared.isStale?.()) && (await tool.prepare(args, context));
    if (again && isDeepStrictEqual(again.action, action)) prepared = again;
  };
  const run = async () => {
    const result = await context.gate.run(action, rights, () => prepared.run(rights));
    const namesFiles = (action.type === 'read' || action.type === 'edit') && modeOf(turn.session) !== 'full';
    return namesFiles ? { ...result, output: turn.workdir.sandbox.shown(result.output) } : result;
  };
  return {
    run: action.type === 'edit' ? () => holdOf(turn.workdir).approved(action.paths, run) : run,
    async guarded(work) {
      release = await turn.workdir.lock.acquire(tool.access);
      // A hook comes here after the call has run, and must not keep other processes waiting.
      const files = unwritten;
      unwritten = [];
      let unlock = () => {};
      try {
        if (tool.access !== 'write') return await work();
        if (files.length > 0) {
          await turn.workdir.checkpoints.settle();
          unlock = await lockForWriting(turn.workdir.home, files, turn.signal);
          await renew();
        }
        return await turn.workdir.checkpoints.around({ turn, callId }, action, rights, work);
      } finally {
        unlock();
        release();
      }
    },
  };
}
