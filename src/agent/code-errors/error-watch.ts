// Tells the model of the errors that its changes have caused, once each, and decides how long a turn waits for them.
import { OpenErrors } from '../../audit/code-errors/open-errors.ts';
import { reportProblem } from '../../platform/app-log.ts';
import { prompt } from '../../platform/prompt-files.ts';
import { unlessAborted } from '../../platform/workers.ts';
import type { NewError } from '../../protocol/audit.ts';
import type { SessionEvent } from '../../protocol/events/events.ts';
import { errorLines, newErrors } from '../../protocol/text/error-words.ts';
import { isShellTool } from '../../protocol/tools.ts';
import { nothingLive } from '../../protocol/views/live.ts';
import type { SessionScope } from '../session/scope.ts';
import { ChangeChecks, mostTelling } from './change-checks.ts';

/** In milliseconds, the longest waits: after a step that changed code, before a note, and once the model has answered. */
export const patience = { step: 3000, note: 500, answer: 15_000 };

/** A shorter wait is not worth a word to the user. */
const unnoticedMs = 300;
const mostTold = 20;
const mostFollowed = 300;
/** In events, how far back open errors are looked for. */
const mostRecalled = 5000;

/** It lasts as long as its session, since a result may come after the turn that asked for it. */
export class ErrorWatch {
  readonly #scope: SessionScope;
  readonly #checks: ChangeChecks;
  readonly #told = new WeakSet<NewError>();
  /** The calls that have handed work to sub-agents. Those check their own changes, and are told of their own errors. */
  readonly #delegated = new Map<string, 'working' | 'finished'>();
  /** The turn's calls, each with the reply that made it, and its text if it is a command. */
  readonly #calls = new Map<string, { step: number; command?: string }>();
  #step = 0;
  readonly #runsHere: () => boolean;
  #errors = new OpenErrors();
  /** The step has changed files or run a command. */
  #acted = false;
  /** The same for any step of the turn. */
  #worked = false;
  /** An earlier wait ran out, and the servers have not caught up since. */
  #behind = false;
  /** The last turn ran in this process, and has not been rewound. Another process does its own checking and telling. */
  #ownTurn = false;

  /** `runsHere` is false while the events come from a turn that another process runs. */
  constructor(scope: SessionScope, runsHere: () => boolean) {
    this.#scope = scope;
    this.#runsHere = runsHere;
    this.#checks = new ChangeChecks(scope, () => this.#errors.list);
    scope.log.on('events', (events) => {
      for (const event of events) this.#hear(event);
    });
  }

  /** Waits briefly for the checks of all the step's changes. A server that is behind is not waited for again. */
  async afterCalls(signal: AbortSignal): Promise<void> {
    const waits = this.#acted && !(this.#behind && this.#checks.busy);
    this.#worked ||= this.#acted;
    this.#acted = false;
    if (!waits) return;
    await this.#within(patience.step, signal, async () => {
      if (await this.#scope.workdir.languageServers.available()) await this.#settle(true);
    });
    this.#behind = this.#checks.busy;
  }

  /** Adds a note on the errors that the model has not heard of and that are still there. */
  async beforeStep(signal: AbortSignal): Promise<void> {
    if (this.#untold().length === 0) return;
    if (!this.#checks.busy) await this.#within(patience.note, signal, () => this.#checks.locate(this.#untold()));
    this.#tell(false);
  }

  /**
   * The model has answered. It resolves to true if it has then been told of errors, and so needs another step.
   * A turn that may take no further step keeps its answer, and the errors wait for the next.
   */
  async beforeEnd(signal: AbortSignal, mayGoOn: () => boolean): Promise<boolean> {
    const { languageServers } = this.#scope.workdir;
    const deadline = Date.now() + patience.answer;
    if (this.#worked)
      await this.#within(patience.answer, signal, async () => this.#settle(await languageServers.available()));
    if (this.#worked && !this.#checks.busy && this.#errors.list.length > 0) {
      // Installing a package mends errors, but also restarts the server. Only this turn's receipt is worth that wait.
      const isOwn = this.#errors.list.some(({ callId }) => this.#calls.has(callId));
      const ms = Math.max(patience.step, isOwn ? deadline - Date.now() : 0);
      await this.#within(ms, signal, () => this.#checks.locate(this.#errors.list));
    }
    if (this.#untold().length > 0 && mayGoOn()) return this.#tell(true);
    if (this.#worked) this.#checks.recordLate();
    return false;
  }

  close(): void {
    this.#forget();
  }

  #hear(event: SessionEvent): void {
    if (!this.#ownTurn && event.type !== 'turn.started') return;
    this.#follow(event);
    switch (event.type) {
      case 'turn.started':
        this.#worked = false;
        this.#calls.clear();
        if (!this.#runsHere()) this.#forget();
        else if (!this.#ownTurn) this.#recall();
        this.#ownTurn = this.#runsHere();
        break;
      case 'session.rewound':
        this.#forget();
        break;
      case 'model.replied':
        this.#step = event.seq;
        break;
      case 'tool.called':
        if (isShellTool(event.tool)) this.#acted = true;
        this.#calls.set(event.callId, {
          step: this.#step,
          command: event.tool === 'shell' ? event.subject : undefined,
        });
        break;
      case 'agent.started':
        this.#delegated.set(event.callId, 'working');
        break;
      case 'agent.finished':
        this.#delegated.set(event.callId, 'finished');
        break;
      case 'files.changed':
        this.#acted = true;
        if (this.#delegated.has(event.callId)) break;
        this.#behind &&= this.#checks.busy;
        this.#checks.begin(event, this.#calls.get(event.callId)?.command);
    }
  }

  /** What a command has changed is recorded some time after it ends. */
  async #settle(hasServer: boolean): Promise<void> {
    if (hasServer) await this.#scope.workdir.checkpoints.settle();
    await this.#checks.settle();
  }

  /** Takes up the errors that were left before a restart, a fork or a rewind, or by another process's turn. */
  #recall(): void {
    const { reader, state } = this.#scope.log;
    const types = ['turn.started', 'errors.checked', 'errors.located'] as const;
    for (const page of reader.branch({ types, after: Math.max(state.seq - mostRecalled, 0) }))
      for (const event of page) this.#follow(event);
    for (const error of this.#errors.list) this.#told.add(error);
  }

  #follow(event: SessionEvent): void {
    if (event.type === 'errors.checked') this.#errors.checked(event);
    if (event.type === 'errors.located') this.#errors.located(event);
    if (event.type !== 'turn.started') return;
    this.#errors.list = this.#errors.list.slice(-mostFollowed);
    this.#errors.beginTurn();
  }

  #forget(): void {
    this.#ownTurn = false;
    this.#checks.abandon();
    this.#errors = new OpenErrors();
  }

  /** A step's errors wait until all its changes are checked, since a later one may have mended them. */
  #untold(): NewError[] {
    const stepOf = (callId: string) => this.#calls.get(callId)?.step;
    const unsettled = this.#checks.pendingCalls.map(stepOf);
    return this.#errors.list.filter(
      (error) =>
        !this.#told.has(error) &&
        this.#delegated.get(error.callId) !== 'working' &&
        !unsettled.includes(stepOf(error.callId)),
    );
  }

  #tell(answered: boolean): boolean {
    const errors = this.#untold();
    if (errors.length === 0) return false;
    const lines = errorLines(mostTelling(errors, mostTold), mostTold, errors.length);
    const values = { count: newErrors(errors.length), lines, pending: this.#checks.busy, answered };
    const text = prompt('notes', '', { text: prompt('code-errors', 'found', values) });
    this.#scope.log.append({ type: 'note.added', topic: 'code-errors', text });
    for (const error of errors) this.#told.add(error);
    return true;
  }

  /** The work goes on when the time is up. An interrupt ends the wait at once, and throws. */
  async #within(ms: number, signal: AbortSignal, work: () => Promise<void>): Promise<void> {
    const working = work().catch((error) => void reportProblem('language servers', error));
    const { log } = this.#scope;
    const saying = setTimeout(() => log.show({ type: 'reset', live: { ...nothingLive, checking: true } }), unnoticedMs);
    await unlessAborted(working, AbortSignal.any([signal, AbortSignal.timeout(ms)]));
    clearTimeout(saying);
    if (log.live.checking) log.show({ type: 'reset', live: nothingLive });
    signal.throwIfAborted();
  }
}
