// The one way in which a tool runs, whether the model called it, the user mentioned a file, or a template has a command:
// hooks, prepare, judge, lock, checkpoint, run, redact, and hooks again.
import { addAbortListener } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { lockForWriting } from '../../ledger/file-lock.ts';
import { reportProblem } from '../../platform/app-log.ts';
import { expectFolder } from '../../platform/paths.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { Narration, ToolResult } from '../../protocol/events/events.ts';
import { Problem } from '../../protocol/problem.ts';
import { holdOf } from '../../safety/held-files/hold.ts';
import type { Action, Rights } from '../../safety/policy/actions.ts';
import { redactResult } from '../../safety/secrets/redact.ts';
import { type Prepared, type Tool, type ToolContext, ToolError } from '../../tools/tool.ts';
import { askerOf } from '../code-errors/change-checks.ts';
import { type Guarded, Rewritten, type TurnHooks } from '../hooks/turn-hooks.ts';
import { PinGuard } from '../pins/pin-guard.ts';
import { consult } from '../session/consult.ts';
import { outputLimit } from '../session/limits.ts';
import { mayUse, modeOf } from '../session/lineage.ts';
import type { SessionScope, TurnScope } from '../session/scope.ts';
import type { Approvals } from './approvals.ts';
import { Gate, type StandIn } from './gate.ts';
import { Stretches } from './stretches.ts';

interface Call {
  callId: string;
  tool: Tool;
  args: Record<string, unknown>;
  /** Only the model's own calls have one, and only those have a row in the transcript. */
  narration?: Narration;
  /** A mentioned file is part of the user's message. It needs no read tool, waits for no lock and has no PostToolUse. */
  mentioned?: boolean;
}

export interface FinishedCall {
  /** Secrets are hidden in it. */
  result: ToolResult;
  /** The call was refused or it failed, and the result says why. */
  threw: boolean;
  /** What hooks have to say to the model about it. */
  remarks: string[];
  durationMs: number;
}

interface Admitted {
  args: Call['args'];
  prepared: Prepared;
  rights: Rights;
}

/** What a call has reached so far, which still matters when it then throws. */
interface Progress {
  startedAt?: number;
  guarded?: Guarded;
  releaseLock?: () => void;
  /** An MCP server may ask the user something in the middle of its call, and then go on changing files. */
  stretches?: Stretches;
}

/** How long a tool has, after an interrupt, to stop and say what it had done. */
const graceMs = 100;

export const imageViewer = ({ log, workdir }: SessionScope): Pick<ToolContext, 'vision' | 'storeImage'> => ({
  vision: log.state.epoch?.vision ?? true,
  storeImage: (bytes, mediaType) => ({ blob: workdir.ledger.blobs.put(bytes), mediaType }),
});

export class CallPipeline {
  readonly #scope: TurnScope;
  readonly #approvals: Approvals;
  readonly #hooks: TurnHooks;
  readonly #pins: PinGuard;

  constructor(scope: TurnScope, approvals: Approvals, hooks: TurnHooks) {
    this.#scope = scope;
    this.#approvals = approvals;
    this.#hooks = hooks;
    this.#pins = new PinGuard(scope);
  }

  /** Resolves to undefined when an interrupt cuts the call short. It rejects only with a Problem, which fails the turn. */
  async run(call: Call): Promise<FinishedCall | undefined> {
    const { signal } = this.#scope;
    const progress: Progress = {};
    const work = this.#execute(call, progress).then(
      (result) => ({ result, threw: false }),
      (error) => this.#failure(error),
    );
    const ended = await withinGrace(signal, work);
    if (!ended) return undefined;
    const durationMs = progress.startedAt ? Date.now() - progress.startedAt : 0;
    const result = await this.#redacted(ended.result);
    // Hooks take the lock again, which another session's command may hold for a long time.
    const remarks = this.#hooks.afterCall({ ...call, tool: call.tool.name }, result, progress.guarded);
    return { result, threw: ended.threw, remarks: (await withinGrace(signal, remarks)) ?? [], durationMs };
  }

  /** Asks the user outside any call, as the server of an MCP prompt may. */
  readonly ask: ToolContext['ask'] = (request, withdrawn) => this.#approvals.ask(request, undefined, withdrawn);

  /** The end of a call that never reached its tool. */
  async refuse(error: ToolError): Promise<FinishedCall> {
    return { result: await this.#redacted(resultOf(error)), threw: true, remarks: [], durationMs: 0 };
  }

  async #execute(call: Call, progress: Progress): Promise<ToolResult> {
    const scope = this.#scope;
    const { log, workdir, signal } = scope;
    const { callId, tool, mentioned } = call;
    const { gate, context } = this.#contextFor(call, progress);
    let { args, prepared, rights } = await this.#admit(call, gate, context);
    const { action } = prepared;

    const run = async () => {
      const result = await gate.run(action, rights, () => prepared.run(rights));
      const namesFiles = (action.type === 'read' || action.type === 'edit') && modeOf(scope) !== 'full';
      return namesFiles ? { ...result, output: workdir.sandbox.shown(result.output) } : result;
    };
    if (mentioned) return run();
    if (action.type === 'edit') workdir.languageServers.prepare(action.paths, askerOf(scope));

    /** Another writer may have come first. An edit that nobody was shown is then made on top of what is there now. */
    const prepareAgain = async () => {
      const again = !gate.hasAsked && (await prepared.isStale?.()) && (await tool.prepare(args, context));
      if (again && isDeepStrictEqual(again.action, action)) prepared = again;
    };
    progress.guarded = this.#guard(call, { action, rights }, progress, prepareAgain);
    if (action.type === 'mcp' && tool.access === 'write') progress.stretches = new Stretches(progress.guarded, signal);
    const start = () => {
      signal.throwIfAborted();
      expectFolder(workdir.root);
      if (call.narration) log.append({ type: 'tool.started', callId });
      progress.startedAt = Date.now();
      return action.type === 'edit' ? holdOf(workdir).approved(action.paths, run) : run();
    };
    return progress.stretches?.run(start) ?? progress.guarded(start);
  }

  /** Takes a call through its hooks and the gate. One that a PermissionRequest hook has `rewritten` takes both again. */
  async #admit(call: Call, gate: Gate, context: ToolContext, rewritten?: Call['args']): Promise<Admitted> {
    const { tool, mentioned } = call;
    const called = { ...call, tool: tool.name };
    const { args, advice } = await this.#hooks.beforeCall(called, tool, rewritten);
    if (!mentioned && !mayUse(this.#scope, tool.name)) {
      throw new ToolError(prompt('policy', 'not-for-this-agent'), 'not for this sub-agent', 'denied');
    }
    const prepared = await tool.prepare(args, context);
    const standIn: StandIn = (question, askUser) =>
      this.#hooks.insteadOfUser({ ...called, args }, tool, question, askUser);
    try {
      return { args, prepared, rights: await gate.permit(prepared, advice, rewritten ? undefined : standIn) };
    } catch (error) {
      if (error instanceof Rewritten) return this.#admit(call, gate, context, error.args);
      throw error;
    }
  }

  /** The result does some work under the call's locks, and records what that changes as the call's own. */
  #guard(
    { callId, tool }: Call,
    { action, rights }: { action: Action; rights: Rights },
    progress: Progress,
    onFilesLocked: () => Promise<void>,
  ): Guarded {
    const scope = this.#scope;
    const { lock, checkpoints, home } = scope.workdir;
    let unwritten = action.type === 'edit' ? action.paths : [];
    return async (work) => {
      const release = await lock.acquire(tool.access);
      progress.releaseLock = release;
      // A hook comes here after the call has run, and must not keep other processes waiting.
      const files = unwritten;
      unwritten = [];
      let unlock = () => {};
      try {
        if (tool.access !== 'write') return await work();
        if (files.length > 0) {
          await checkpoints.settle();
          unlock = await lockForWriting(home, files, scope.signal);
          await onFilesLocked();
        }
        const asked = this.#approvals.wasAskedAbout(callId);
        return await checkpoints.around({ scope, callId, asked }, action, rights, work);
      } finally {
        unlock();
        release();
      }
    };
  }

  #contextFor({ callId, tool, narration }: Call, progress: Progress): { gate: Gate; context: ToolContext } {
    const scope = this.#scope;
    const { log, workdir, signal } = scope;
    const ask: ToolContext['ask'] = (request, withdrawn) => {
      const question = () => this.#approvals.ask(request, callId, withdrawn);
      // Nobody should wait on a lock while the user thinks.
      if (progress.stretches) return progress.stretches.between(question);
      progress.releaseLock?.();
      return question();
    };
    const gate = new Gate(scope, ask, narration && this.#pins);
    const reads = tool.access === 'read';
    const context: ToolContext = {
      ...imageViewer(scope),
      sessionId: log.id,
      callId,
      root: workdir.root,
      home: workdir.home,
      settings: workdir.settings(),
      config: () => log.state.config,
      signal,
      outputLimit: outputLimit(scope),
      seen: log.conversation.seen,
      realPath: (given) => workdir.sandbox.realPath(given, { confined: modeOf(scope) !== 'full', reads }),
      record: (event) => log.append(event),
      ask,
      permit: (action, withdrawn) =>
        gate.permit({ action }, undefined, withdrawn && ((_, askUser) => askUser(withdrawn))),
      readable: () => gate.readable(),
      consult: (question) => consult(scope, question),
    };
    return { gate, context };
  }

  /** A Problem is for the user and fails the turn. Whatever else goes wrong in a call is told to the model. */
  #failure(error: unknown): { result: ToolResult; threw: true } | undefined {
    if (error instanceof ToolError) return { result: resultOf(error), threw: true };
    if (this.#scope.signal.aborted) return undefined;
    if (error instanceof Problem) throw error;
    const cause = reportProblem('tool', error).message;
    return this.#failure(new ToolError(prompt('calls', 'failed', { cause }), 'failed'));
  }

  async #redacted(result: ToolResult): Promise<ToolResult> {
    return redactResult(result, await this.#scope.workdir.secrets.redactor());
  }
}

const resultOf = ({ status, message, outcome }: ToolError): ToolResult => ({ status, output: message, outcome });

function withinGrace<T>(signal: AbortSignal, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => setTimeout(resolve, graceMs, undefined));
    work.then(resolve, reject).finally(() => listener[Symbol.dispose]());
  });
}
