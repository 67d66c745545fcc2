import type { AgentKind } from '../../extensions/agent-kinds.ts';
import type { Tool } from '../../tools/tool.ts';
import { Approvals } from '../calls/approvals.ts';
import { Compactor } from '../compaction/compactor.ts';
import type { SummaryKeeper } from '../compaction/summary-keeper.ts';
import type { SessionHandle, SessionHost, TurnScope } from '../session/scope.ts';
import { agentTools } from '../sub-agents/agent-tool.ts';
import { Delegation } from '../sub-agents/delegation.ts';
import type { Announcer } from '../warnings/announcer.ts';
import { WarningPolicy } from '../warnings/warning-policy.ts';

interface Owner extends SessionHandle {
  host: SessionHost;
  summaries: SummaryKeeper;
  announcer: Announcer;
  attendedInputs: ReadonlySet<string>;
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
  attended: boolean;
  readonly #session: Owner;
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;

  constructor(session: Owner, attended: boolean) {
    this.#session = session;
    this.log = session.log;
    this.workdir = session.workdir;
    this.parent = session.parent;
    this.warnOnce = session.warnOnce;
    this.attended = attended;
    this.approvals = new Approvals(this);
    this.delegation = new Delegation(session);
    this.compactor = new Compactor(this, session.summaries);
    this.warnings = new WarningPolicy(this, this.approvals, session.announcer);
  }

  prepareWorktree(): Promise<void> {
    return this.#session.host.worktrees.prepare(this, this.signal);
  }

  agentTools(ownKinds: AgentKind[]): Tool[] {
    const parent = this.#session;
    return agentTools(this, { parent, host: parent.host, delegation: this.delegation, ownKinds });
  }

  /** A turn becomes attended once it takes up a message from someone who can answer questions. */
  takeUp(inputs: { inputId: string }[]): void {
    this.attended ||= inputs.some(({ inputId }) => this.#session.attendedInputs.has(inputId));
  }

  stop(): void {
    this.#controller.abort();
    this.approvals.close();
  }
}
