// With the setting `watchModel`, a second model reads the request and the narration while the turn goes on.
import { prompt } from '../../platform/prompt-files.ts';
import type { SessionEvent } from '../../protocol/events/events.ts';
import { describeProblem, ifPossible } from '../../protocol/problem.ts';
import { oneLine } from '../../protocol/text/wording.ts';
import { consult } from '../session/consult.ts';
import type { TurnScope } from '../session/scope.ts';
import { latestCalls, requestOf } from './work-so-far.ts';

/** A look is due after this many new calls, or after this long if there is any. */
const pauses = {
  first: { calls: 3, ms: 20_000 },
  onCourse: { calls: 12, ms: 120_000 },
  offCourse: { calls: 4, ms: 60_000 },
};
const mostCalls = 40;
const longestConcern = 300;

/** Starts to watch the turn, if it is a root session's and a model is set for that. Nothing ever waits for it. */
export function watchForDrift(scope: TurnScope): void {
  const model = scope.workdir.settings().watchModel;
  if (model && !scope.parent && !scope.signal.aborted) new Watcher(scope, model).start();
}

/** A model may think aloud first, so the last verdict counts. Off course with no reason is no verdict. */
function verdictIn(answer: string): { onCourse: boolean; text: string } | undefined {
  const verdicts = answer.matchAll(/^[\s*`#>]*(on|off)[ _-]course\b[\s*`:.—–-]*(.*)$/gim);
  const [, word, reason = ''] = [...verdicts].at(-1) ?? [];
  const verdict = { onCourse: word?.toLowerCase() === 'on', text: oneLine(reason, longestConcern) };
  return word && (verdict.onCourse || verdict.text) ? verdict : undefined;
}

class Watcher {
  readonly #scope: TurnScope;
  readonly #model: string;
  readonly #over = new AbortController();
  readonly #startedAfter: number;
  #lastCallId?: string;
  #unseen = 0;
  #concern?: string;
  /** Absent while a look is under way. */
  #due?: { calls: number; timer: NodeJS.Timeout };

  constructor(scope: TurnScope, model: string) {
    this.#scope = scope;
    this.#model = model;
    this.#startedAfter = scope.log.state.seq;
  }

  start(): void {
    this.#scope.log.on('events', this.#hear);
    this.#scope.signal.addEventListener('abort', this.#stop);
    this.#pause(pauses.first);
  }

  readonly #stop = (): void => {
    this.#scope.log.off('events', this.#hear);
    clearTimeout(this.#due?.timer);
    this.#over.abort();
  };

  readonly #hear = (events: SessionEvent[]): void => {
    // A turn whose end could not be stored is over once the next one starts.
    if (events.some(({ type }) => type === 'turn.ended' || type === 'turn.started')) this.#stop();
    const calls = events.filter((event) => event.type === 'tool.called');
    if (calls.length === 0 || this.#over.signal.aborted) return;
    this.#lastCallId = calls.at(-1)?.callId;
    this.#unseen += calls.length;
    this.#lookIfDue();
  };

  #pause({ calls, ms }: { calls: number; ms: number }): void {
    const timer = setTimeout(() => {
      this.#due = { calls: 1, timer };
      this.#lookIfDue();
    }, ms).unref();
    this.#due = { calls, timer };
    this.#lookIfDue();
  }

  #lookIfDue(): void {
    if (!this.#due || this.#unseen < this.#due.calls) return;
    clearTimeout(this.#due.timer);
    this.#due = undefined;
    this.#unseen = 0;
    this.#look().catch((error) => this.#giveUp(describeProblem(error).message));
  }

  async #look(): Promise<void> {
    const { log, workdir } = this.#scope;
    const [model, signal, callId] = [this.#model, this.#over.signal, this.#lastCallId];
    const calls = latestCalls(log, mostCalls, this.#startedAfter);
    // As JSON, nothing that the agent wrote can pass for the user's words.
    const text = JSON.stringify({ ...requestOf(log), calls, earlierConcern: this.#concern });
    const answer = await consult({ log, workdir, signal }, { model, purpose: 'watch', system: prompt('watch'), text });
    if (signal.aborted) return;
    const verdict = verdictIn(answer);
    if (!verdict) return this.#giveUp('Its answer held no verdict.');
    log.append({ type: 'work.watched', model, ...verdict, callId });
    this.#concern = verdict.onCourse ? undefined : verdict.text;
    this.#pause(verdict.onCourse ? pauses.onCourse : pauses.offCourse);
  }

  #giveUp(cause: string): void {
    if (this.#over.signal.aborted) return;
    this.#stop();
    const text = `${this.#model}, your "watchModel", has stopped watching this turn. ${cause}`;
    ifPossible(() => this.#scope.log.append({ type: 'notice', level: 'warning', text }));
  }
}
