import { type Summarised, type SummaryTask, summarise, summariseWithoutModel } from '../../context/summariser.ts';
import { resolveTarget } from '../../models/target.ts';
import type { EventBody } from '../../protocol/events/events.ts';
import { addUsage, noUsage } from '../../protocol/events/models.ts';
import type { Revision } from '../../protocol/events/summary.ts';
import { Problem } from '../../protocol/problem.ts';
import { beforeCompaction } from '../hooks/run-hooks.ts';
import { consultWith } from '../session/consult.ts';
import { limitsFor } from '../session/limits.ts';
import type { SessionScope } from '../session/scope.ts';

type Occasion = Pick<Revision, 'cause' | 'focus'> & {
  /** The provider has refused a request of this many tokens. */
  overflowedAt?: number;
};

/** A nominated pin shorter than this is a word, not a rule. */
const shortestQuote = 10;

/** Writes the revisions of one session's summary, one at a time and in the background. */
export class SummaryKeeper {
  readonly #scope: SessionScope;
  #job?: { done: Promise<void>; controller: AbortController };

  constructor(scope: SessionScope) {
    this.#scope = scope;
    // What is being written rests on a conversation, or a revision, that the user has just replaced.
    scope.log.on('events', (events) => {
      const edited = (event: EventBody) => event.type === 'summary.revised' && event.author === 'user';
      if (events.some((event) => event.type === 'session.rewound' || edited(event))) this.cancel();
    });
  }

  /** The revision that is being written. It resolves without one if it is cancelled. */
  get pending(): Promise<void> | undefined {
    return this.#job?.done;
  }

  /** Takes the place of any revision under way. */
  revise(occasion: Occasion): Promise<void> {
    const task = this.#task(occasion);
    this.cancel();
    const controller = new AbortController();
    const done = this.#write(task, occasion, controller.signal).finally(() => {
      if (this.#job?.controller === controller) this.#setJob(undefined);
    });
    this.#setJob({ done, controller });
    return done;
  }

  reviseWithoutModel(): void {
    const task = this.#task({ cause: 'limit' });
    this.cancel();
    this.#store(summariseWithoutModel(task), { cause: 'limit', through: task.through });
  }

  edit(text: string): void {
    const through = this.#scope.log.preserved.revisions.at(-1)?.through ?? 0;
    this.#scope.log.append({ type: 'summary.revised', text, author: 'user', cause: 'edit', through });
  }

  cancel(): void {
    this.#job?.controller.abort();
    if (this.#job) this.#setJob(undefined);
  }

  #setJob(job: { done: Promise<void>; controller: AbortController } | undefined): void {
    this.#job = job;
    this.#scope.log.emit('summarising');
  }

  #task({ focus, overflowedAt }: Occasion): SummaryTask & { through: number } {
    const { conversation, preserved, requests, state } = this.#scope.log;
    const limits = limitsFor(this.#scope);
    const settled = conversation.settled();
    const through = settled.at(-1)?.seq;
    if (!limits || !through)
      throw new Problem('summary.empty', 'There is nothing to summarise yet. Send a message first.');
    const previous = preserved.revisions.at(-1);
    const room = limits.window - conversation.tokens - 3 * limits.summary;
    const reusable = !overflowedAt && room > 0 && conversation.epoch?.model === state.config.model?.name;
    return {
      through,
      previous: previous?.text ?? '',
      own: previous?.own ?? [],
      corrected: preserved.revisions.some(({ author }) => author === 'user'),
      entries: settled.filter(({ seq }) => seq > (previous?.through ?? 0)),
      focus,
      limit: limits.summary * 4,
      // Two fifths of the window, at three characters a token.
      pieceSize: Math.min(limits.window, overflowedAt ?? limits.window) * 1.2,
      cached: reusable ? requests.next().body : undefined,
    };
  }

  async #write(
    task: SummaryTask & { through: number },
    { cause, focus }: Occasion,
    signal: AbortSignal,
  ): Promise<void> {
    const { log, workdir } = this.#scope;
    const { model, effort } = log.state.config;
    if (!model) throw new Problem('model.none', 'Choose a model to write the summary.');
    const target = resolveTarget(model, workdir.settings());
    let usage = noUsage;
    try {
      if (cause === 'limit' || cause === 'command') {
        await beforeCompaction({ log, workdir, signal }, cause === 'limit' ? 'auto' : 'manual', focus);
      }
      const summarised = await summarise(task, async (body) => {
        const reply = await consultWith({ log, workdir, signal }, target, {
          ...body,
          purpose: 'summary',
          effort,
          cacheKey: log.id,
        });
        usage = addUsage(usage, reply.usage);
        return reply;
      });
      if (!signal.aborted) this.#store(summarised, { cause, focus, through: task.through, cost: usage.cost });
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  /** A nominated pin is accepted only when it is an exact quote of the user that is not pinned yet. */
  #store({ text, author, quotes }: Summarised, revision: Pick<Revision, 'cause' | 'focus' | 'through' | 'cost'>): void {
    const { words, pins, unpinned } = this.#scope.log.preserved;
    const known = [...pins.keys(), ...unpinned];
    const accepted = [...new Set(quotes)].filter(
      (quote) =>
        quote.length >= shortestQuote &&
        words.some((said) => !said.byAgent && said.text.includes(quote)) &&
        !known.some((pin) => pin.includes(quote)) &&
        ![...unpinned].some((pin) => quote.includes(pin)),
    );
    this.#scope.log.append(
      ...accepted.map((quote): EventBody => ({ type: 'pin.set', text: quote, source: 'summariser', rules: [] })),
      { type: 'summary.revised', text, author, ...revision },
    );
  }
}
