import type { AgentKind } from '../../extensions/agent-kinds.ts';
import type { TrustToken } from '../../settings/client-trust.ts';
import type { Tool } from '../../tools/tool.ts';
import { Approvals } from '../calls/approvals.ts';
import type { ErrorWatch } from '../code-errors/error-watch.ts';
import { Compactor } from '../compaction/compactor.ts';
import type { SummaryKeeper } from '../compaction/summary-keeper.ts';
import { isTask, isWatched } from '../session/attendance.ts';
import type { SessionHandle, SessionHost, TurnScope } from '../session/scope.ts';
import { agentTools } from '../sub-agents/agent-tool.ts';
import { Delegation } from '../sub-agents/delegation.ts';
import type { Announcer } from '../warnings/announcer.ts';
import { WarningPolicy } from '../warnings/warning-policy.ts';

/** What a turn takes from the client whose message begins it. */
export interface Sender {
  /** Whether they can answer questions. */
  attended: boolean;
  trust: TrustToken;
}

interface Owner extends SessionHandle {
  host: SessionHost;
  summaries: SummaryKeeper;
  announcer: Announcer;
  codeErrors: ErrorWatch;
  senders: ReadonlyMap<string, Sender>;
  warnOnce: TurnScope['warnOnce'];
}

/** What a session and its loop share from a user's message until control returns. All else takes only a TurnScope. */
export class Turn implements TurnScope {
  readonly log;
  readonly workdir;
  readonly parent;
  readonly warnOnce;
  readonly approvals: Approvals;
  readonly delegation: Delegation;
  readonly compactor: Compactor;
  readonly warnings: WarningPolicy;
  readonly codeErrors;
  readonly runner;
  waitsForUser: boolean;
  readonly #session: Owner;
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;

  constructor(session: Owner, { attended, trust }: Sender) {
    this.#session = session;
    this.log = session.log;
    const permissions = session.workdir.permissions.heldBy(trust);
    const settings = () => session.workdir.settings(permissions);
    this.workdir = { ...session.workdir, permissions, settings };
    this.runner = session.host.runner;
    this.parent = session.parent;
    this.codeErrors = session.codeErrors;
    this.warnOnce = session.warnOnce;
    this.waitsForUser = attended;
    this.approvals = new Approvals(this);
    this.delegation = new Delegation(session);
    this.compactor = new Compactor(this, session.summaries);
    this.warnings = new WarningPolicy(this, this.approvals, session.announcer);
  }

  get attended(): boolean {
    return this.waitsForUser || isWatched(this);
  }

  prepareWorktree(): Promise<void> {
    return this.#session.host.worktrees.prepare(this, this.signal);
  }

  agentTools(ownKinds: AgentKind[]): Tool[] {
    const parent = this.#session;
    return agentTools(this, { parent, host: parent.host, delegation: this.delegation, ownKinds });
  }

  /** Whoever only steers a script's turn may leave again. In a task, steering is the one sign that someone is there. */
  takeUp(inputs: { inputId: string }[], opening?: { inputId: string }): void {
    const binding = inputs.filter((input) => input === opening || isTask(this));
    this.waitsForUser ||= binding.some(({ inputId }) => this.#session.senders.get(inputId)?.attended);
  }

  stop(): void {
    this.#controller.abort();
    this.approvals.close();
  }
}
