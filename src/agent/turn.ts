import { Instructions } from '../context/instructions.ts';
import { type Dialect, loadDialects } from '../models/dialects.ts';
import type { ModelChoice } from '../protocol/models.ts';
import { Approvals } from './approvals.ts';
import { Repeats } from './repeats.ts';
import type { SessionLog } from './session-log.ts';
import type { SummaryKeeper } from './summary-keeper.ts';
import type { Workbench } from './workbench.ts';

/** What a turn takes over from its session. */
export interface SessionParts {
  log: SessionLog;
  bench: Workbench;
  summaries: SummaryKeeper;
  /** The warnings that have been given. */
  warned: Set<string>;
}

/** What lasts from a user's message until control returns. */
export class Turn {
  readonly log: SessionLog;
  readonly bench: Workbench;
  readonly summaries: SummaryKeeper;
  readonly approvals: Approvals;
  readonly instructions: Instructions;
  readonly repeats = new Repeats();
  /** How many repeated calls were refused with nobody to ask. */
  refusedRepeats = 0;
  /** The model has failed to write a summary, and is not asked again until the window is full. */
  summaryFailed = false;
  /** Stands in for the session's model after lasting overload. */
  fallback?: ModelChoice;
  readonly #controller = new AbortController();
  readonly #warned: Set<string>;
  #dialects?: Dialect[];

  constructor({ log, bench, summaries, warned }: SessionParts, attended: boolean) {
    this.summaries = summaries;
    this.log = log;
    this.bench = bench;
    this.approvals = new Approvals(log, attended);
    this.instructions = new Instructions(bench.root, bench.home);
    this.#warned = warned;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  stop(): void {
    this.#controller.abort();
    this.approvals.close();
  }

  warnOnce(text: string, topic = text): void {
    if (this.#warned.has(topic)) return;
    this.#warned.add(topic);
    this.log.append({ type: 'notice', level: 'warning', text });
  }

  /** Read once a turn, so that an edited prompt applies from the next message. */
  dialects(): Dialect[] {
    if (!this.#dialects) {
      const { home, root, permissions } = this.bench;
      const { dialects, problems } = loadDialects({ home, root, trusted: permissions.trustState().trusted });
      for (const problem of problems) this.warnOnce(problem);
      this.#dialects = dialects;
    }
    return this.#dialects;
  }
}
