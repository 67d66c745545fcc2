import type { Instructions } from '../../extensions/instructions.ts';
import { noSetup } from '../../extensions/setup.ts';
import { epochMcpTools } from '../../mcp/offer.ts';
import { type Dialect, loadDialects } from '../../models/dialects/dialects.ts';
import type { ModelChoice } from '../../protocol/events/models.ts';
import type { Tool } from '../../tools/tool.ts';
import { Approvals } from '../calls/approvals.ts';
import { Repeats } from '../calls/repeats.ts';
import type { SummaryKeeper } from '../compaction/summary-keeper.ts';
import { TurnHooks } from '../hooks/turn-hooks.ts';
import { skillTools } from '../messages/templates.ts';
import { mayUse } from '../session/lineage.ts';
import type { Session } from '../session/session.ts';
import type { SessionLog } from '../session/session-log.ts';
import { instructionsOf } from '../session/setup-source.ts';
import type { Workdir } from '../session/workdir.ts';
import { agentTools } from '../sub-agents/agent-tool.ts';
import { Delegation } from '../sub-agents/delegation.ts';

/** What lasts from a user's message until control returns. */
export class Turn {
  readonly session: Session;
  /** Whether someone can answer its questions. That becomes so when it takes up a message of theirs. */
  attended: boolean;
  readonly delegation: Delegation;
  readonly log: SessionLog;
  readonly workdir: Workdir;
  readonly summaries: SummaryKeeper;
  readonly approvals: Approvals;
  readonly instructions: Instructions;
  readonly repeats = new Repeats();
  readonly hooks = new TurnHooks(this);
  /** Skills, commands and kinds of sub-agent, as they were when it began. */
  setup = noSetup;
  /** How many repeated calls were refused with nobody to ask. */
  refusedRepeats = 0;
  /** A summary has failed or was cancelled, so the model is not asked again until the window is full. */
  summaryFailed = false;
  /** Stands in for the session's model after lasting overload, until the user picks another. */
  fallback?: { choice: ModelChoice; insteadOf?: ModelChoice };
  readonly #controller = new AbortController();
  #dialects?: Dialect[];
  #tools?: Tool[];

  constructor(session: Session, attended: boolean) {
    const { log, workdir, summaries } = session;
    this.session = session;
    this.attended = attended;
    this.delegation = new Delegation(session);
    this.summaries = summaries;
    this.log = log;
    this.workdir = workdir;
    this.approvals = new Approvals(log, () => this.attended);
    this.instructions = instructionsOf(workdir);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  stop(): void {
    this.#controller.abort();
    this.approvals.close();
  }

  warnOnce(text: string, topic = text): void {
    if (this.session.warned.has(topic)) return;
    this.session.warned.add(topic);
    this.log.append({ type: 'notice', level: 'warning', text });
  }

  /** Read once a turn, so that an edited prompt applies from the next message. */
  dialects(): Dialect[] {
    if (!this.#dialects) {
      const { home, root, permissions } = this.workdir;
      const { dialects, problems } = loadDialects({ home, root, trusted: permissions.trustState().trusted });
      for (const problem of problems) this.warnOnce(problem);
      this.#dialects = dialects;
    }
    return this.#dialects;
  }

  /** Every tool that the session has; its dialect may offer fewer. Only the root's plan goes to the user. */
  tools(mcpTools = epochMcpTools(this)): Tool[] {
    this.#tools ??= [
      ...this.workdir.tools.filter(({ name }) => !(this.session.parent && name === 'propose_plan')),
      ...agentTools(this),
      ...skillTools(this),
    ];
    return [...this.#tools, ...mcpTools].filter(({ name }) => mayUse(this.session, name));
  }
}
