import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Auditor } from '../../audit/auditor.ts';
import { note } from '../../context/notes.ts';
import { reportProblem } from '../../platform/app-log.ts';
import { expectFolder } from '../../platform/paths.ts';
import type { UserDecision } from '../../protocol/events/approvals.ts';
import type { Delivery, Worktree } from '../../protocol/events/events.ts';
import { ifPossible, Problem } from '../../protocol/problem.ts';
import { dueInputs } from '../../protocol/views/queue.ts';
import { currentTrust, withTrust } from '../../settings/client-trust.ts';
import { noLongerWaiting } from '../calls/approvals.ts';
import { ErrorWatch } from '../code-errors/error-watch.ts';
import { swapIfDue } from '../compaction/compactor.ts';
import { SummaryKeeper } from '../compaction/summary-keeper.ts';
import { Notifier } from '../hooks/notifier.ts';
import { runTurn } from '../loop/loop.ts';
import { type Sender, Turn } from '../loop/turn.ts';
import { type Ending, endTurn } from '../loop/turn-end.ts';
import { reportMessages, reportResumedWork } from '../sub-agents/stepping-in.ts';
import { Announcer } from '../warnings/announcer.ts';
import { auditorOf } from '../warnings/session-audit.ts';
import { expectToFit, limitsFor } from './limits.ts';
import { grant } from './rules.ts';
import type { Input, SessionHandle, SessionHost } from './scope.ts';
import type { SessionLog } from './session-log.ts';
import { titleFrom } from './title.ts';
import type { Workdir } from './workdir.ts';

/** What a user can do to a session: send, queue, interject, interrupt and answer. It runs one turn at a time. */
export class Session implements SessionHandle {
  readonly log: SessionLog;
  readonly workdir: Workdir;
  readonly summaries: SummaryKeeper;
  readonly auditor: Auditor;
  readonly announcer: Announcer;
  readonly codeErrors: ErrorWatch;
  readonly host: SessionHost;
  readonly parent?: Session;
  readonly children = new Set<Session>();
  /** Who sent each queued message, by its id. The running turn may have been begun by another client. */
  readonly senders = new Map<string, Sender>();
  /** Stops the check of a task or of `run --check`, while one runs in this process. */
  check?: AbortController;
  readonly #warned = new Set<string>();
  readonly #notifier: Notifier;
  #turn?: Turn;
  #work?: Promise<void>;
  /** When the user has given a sub-agent more work, this resolves once its parent has the report on that. */
  #reporting?: Promise<void>;
  /** How the last turn ended, for as long as that could not be written to the ledger. */
  #unstored?: Ending;

  constructor({ log, workdir, host, parent }: Pick<Session, 'log' | 'workdir' | 'host' | 'parent'>) {
    this.log = log;
    this.workdir = workdir;
    this.host = host;
    this.parent = parent;
    this.summaries = new SummaryKeeper(this);
    this.auditor = auditorOf(this, (id) => host.session(id));
    this.announcer = new Announcer(this);
    this.codeErrors = new ErrorWatch(this, () => this.#turn !== undefined);
    this.#notifier = new Notifier(this, () => this.#turn?.attended ?? false);
    parent?.children.add(this);
    if (parent) reportMessages(this);
  }

  /** A turn is running in this process, or the next one waits for a message that is being edited. */
  get busy(): boolean {
    return this.#work !== undefined;
  }

  /** The turn has been interrupted, and has yet to end. */
  get stopping(): boolean {
    return this.#turn?.signal.aborted ?? false;
  }

  readonly warnOnce = (text: string, topic = text): void => {
    if (this.#warned.has(topic)) return;
    this.#warned.add(topic);
    this.log.append({ type: 'notice', level: 'warning', text });
  };

  waitFor(child: SessionHandle, done: Promise<unknown>): void {
    this.#turn?.delegation.waitFor(child, done);
  }

  saveWorktree(worktree: Worktree): Promise<string[]> {
    return this.host.worktrees.save(worktree, this.log.state.title);
  }

  /** Resolves once no turn is running or queued. */
  async idle(): Promise<void> {
    await this.#work;
  }

  /** Closes a turn that a dead process or a full disk left open. Nothing of it is run again. */
  recover(): void {
    ifPossible(() => this.#closeOpenTurn());
  }

  /** Whether another process is running a turn, as of now. */
  runsElsewhere(): boolean {
    if (this.#work || this.#unstored) return false;
    this.log.catchUp();
    this.recover();
    return this.log.state.turn !== undefined;
  }

  /** `attended` says whether someone can answer the questions that this message leads to. */
  send(input: Input, attended: boolean): void {
    expectToFit(input.text, this.log.state.config.model);
    this.#startIfIdle(attended, () => {
      if (!this.log.state.title)
        this.log.append({
          type: 'session.titled',
          title: titleFrom(input.text.trim() || (input.attachments?.[0]?.name ?? '')),
        });
      const inputId = randomUUID();
      this.senders.set(inputId, { attended, trust: currentTrust() });
      this.log.append({ type: 'input.queued', inputId, ...input });
    });
  }

  continue(attended: boolean): void {
    if (!this.#work) this.#startIfIdle(attended, () => this.log.append(note('continue')));
  }

  holdInput(inputId: string): void {
    const { text, attachments, untyped, delivery } = this.#queued(inputId);
    this.log.append({ type: 'input.queued', inputId, text, attachments, untyped, delivery, held: true });
  }

  editInput(inputId: string, edited: string | undefined, delivery: Delivery): void {
    const { attachments, untyped, text: before } = this.#queued(inputId);
    const text = edited ?? before;
    expectToFit(text, this.log.state.config.model);
    this.log.append({ type: 'input.queued', inputId, text, attachments, untyped, delivery });
  }

  removeInput(inputId: string): void {
    this.#queued(inputId);
    this.log.append({ type: 'input.removed', inputId, returned: false });
  }

  /** Stops its sub-agents too. Resolves to the queued text that was not sent. */
  async interrupt(): Promise<string[]> {
    const returned = this.log.state.queue.map((input) => input.text);
    this.#turn?.stop();
    this.check?.abort(new Problem('interrupted', 'The check was stopped.'));
    if (this.#unstored) this.recover();
    await Promise.all([this.#work, this.#reporting, ...[...this.children].map((child) => child.interrupt())]);
    return returned;
  }

  /** `by` is the name of the client that answers. */
  decide(approvalId: string, decision: UserDecision, by?: string): void {
    if (!this.#turn || !this.log.state.approvals.some((approval) => approval.approvalId === approvalId)) {
      throw noLongerWaiting(this, approvalId);
    }
    if (decision.verdict === 'allow' && decision.remember) grant(this, decision.remember);
    this.#turn.approvals.resolve(approvalId, decision, by);
  }

  /** Serves /compact. During a turn, the summary replaces the conversation at the next step. */
  async compact(focus?: string): Promise<void> {
    await this.summaries.revise({ cause: 'command', focus });
    const limits = limitsFor(this);
    if (limits && !this.#work) swapIfDue(this, limits);
  }

  /** The turn does not ask for another summary until the window is full. */
  cancelSummary(): void {
    if (this.summaries.pending) this.#turn?.compactor.stopAsking();
    this.summaries.cancel();
  }

  async close(): Promise<void> {
    await this.interrupt();
    this.#notifier.stop();
    this.codeErrors.close();
    this.summaries.cancel();
    await this.announcer.stop();
  }

  #closeOpenTurn(): void {
    if (this.#work || !(this.log.state.turn || this.log.state.queue.length > 0)) return;
    const release = this.log.tryHold();
    if (!release) return;
    try {
      endTurn(this.log, this.workdir.home, this.#unstored ?? { outcome: 'crashed' });
      if (this.#unstored) this.log.show({ type: 'reset', live: { parts: [] } });
      this.#unstored = undefined;
    } finally {
      release();
    }
  }

  #queued(inputId: string) {
    const input = this.log.state.queue.find((other) => other.inputId === inputId);
    if (!input) throw new Problem('input.gone', 'That message has already been sent.');
    return input;
  }

  #startIfIdle(attended: boolean, store: () => void): void {
    expectFolder(this.log.project);
    const release = this.log.hold();
    try {
      this.#closeOpenTurn();
      this.#unstored = undefined;
      store();
      if (this.#work) return;
      const briefed = this.log.state.queue.some(({ byAgent }) => byAgent);
      this.#work = this.#runTurns({ attended, trust: currentTrust() }, this.log.hold());
      if (!briefed) this.#reporting = reportResumedWork(this);
    } finally {
      release();
    }
  }

  #waitsForEdit(): boolean {
    const { queue } = this.log.state;
    return queue.length > 0 && dueInputs(queue).length === 0;
  }

  /** Resolves at the next event. An interrupt hands the queue back, as it does during a turn. */
  async #awaitEdit(signal: AbortSignal): Promise<void> {
    await once(this.log, 'events', { signal }).catch(() =>
      endTurn(this.log, this.workdir.home, { outcome: 'interrupted' }),
    );
  }

  async #runTurns(first: Sender, release: () => void): Promise<void> {
    try {
      do {
        const sender = this.senders.get(dueInputs(this.log.state.queue)[0]?.inputId ?? '') ?? first;
        const turn = new Turn(this, sender);
        this.#turn = turn;
        const leave = this.workdir.permissions.clients.enter(sender.trust);
        let ending = await withTrust(sender.trust, () => runTurn(turn)).then(
          (): Ending => ({ outcome: turn.signal.aborted ? 'interrupted' : 'completed' }),
          (error): Ending =>
            turn.signal.aborted
              ? { outcome: 'interrupted' }
              : { outcome: 'failed', problem: reportProblem('turn', error) },
        );
        leave();
        turn.approvals.close();
        await turn.delegation.stop();
        if (!turn.signal.aborted) await this.workdir.checkpoints.settle();
        const receipt = await this.announcer.close(ending.outcome, turn.signal);
        // An interrupt may have come during these waits, and has then handed the queue back.
        if (turn.signal.aborted && ending.outcome === 'completed') ending = { outcome: 'interrupted' };
        if (turn.waitsForUser && !this.parent && ending.outcome === 'completed')
          withTrust(sender.trust, () => turn.compactor.updateAfterLongTurn());
        endTurn(this.log, this.workdir.home, ending, receipt);
        // What a stopped command had changed is recorded only now.
        if (turn.signal.aborted) void this.workdir.checkpoints.settle().then(() => this.announcer.lookSoon());
        while (this.#waitsForEdit()) await this.#awaitEdit(turn.signal);
      } while (this.log.state.queue.length > 0);
    } catch (error) {
      // The ledger cannot be written, so the turn stays open there until the next message recovers it.
      const problem = reportProblem('end of turn', error);
      this.#unstored = { outcome: 'failed', problem };
      this.log.show({ type: 'reset', live: { parts: [], problem } });
    } finally {
      this.senders.clear();
      this.#turn = undefined;
      this.#work = undefined;
      release();
    }
  }
}
