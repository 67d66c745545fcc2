// The fold from events to how each step fared in the provider's cache.
import type { EventOf, SessionEvent } from '../events/events.ts';
import { promptTokens } from '../events/models.ts';

export interface StepReport {
  /** The sequence number of the step's `model.replied` event. */
  seq: number;
  at: number;
  model: string;
  promptTokens: number;
  cachedTokens: number;
  /** Says why the prefix shared with the previous request was not read from the cache. It is absent for a hit. */
  miss?: string;
}

const epochCauses: Record<EventOf<'epoch.started'>['reason'], string> = {
  start: 'The first request',
  model: 'The model changed',
  dialect: 'The dialect changed',
  tools: 'The tools changed',
  repair: 'The history was repaired',
  prune: 'Old tool output was cleared',
  compaction: 'The conversation was compacted',
  summary: 'You changed the summary or its pins',
  rewind: 'The conversation was rewound',
};

/** Most providers keep a prefix for five minutes, and cache none shorter than about this many tokens. */
const cacheLifeMs = 5 * 60_000;
const shortestCached = 1024;
/** Providers cache whole blocks, so a hit covers a little less than all that two requests share. */
const hitShare = 0.9;

export interface CacheTotals {
  steps: number;
  misses: number;
  promptTokens: number;
  cachedTokens: number;
}

export class CacheReport {
  static readonly types = ['epoch.started', 'model.replied'] as const;

  readonly steps: StepReport[] = [];
  readonly totals: CacheTotals = { steps: 0, misses: 0, promptTokens: 0, cachedTokens: 0 };
  #newEpoch?: string;
  #previous?: EventOf<'model.replied'>;

  add(event: SessionEvent): void {
    if (event.type === 'epoch.started') this.#newEpoch = epochCauses[event.reason];
    if (event.type !== 'model.replied' || event.stop === 'cut') return;
    const { seq, at, origin, usage } = event;
    const miss = this.#miss(event);
    this.steps.push({
      seq,
      at,
      model: origin.model,
      promptTokens: promptTokens(usage),
      cachedTokens: usage.cacheRead,
      miss,
    });
    this.totals.steps++;
    if (miss) this.totals.misses++;
    this.totals.promptTokens += promptTokens(usage);
    this.totals.cachedTokens += usage.cacheRead;
    this.#newEpoch = undefined;
    this.#previous = event;
  }

  #miss(step: EventOf<'model.replied'>): string | undefined {
    const previous = this.#previous;
    if (!previous) return epochCauses.start;
    const shared = Math.min(promptTokens(previous.usage), promptTokens(step.usage));
    if (step.usage.cacheRead > 0 && step.usage.cacheRead >= shared * hitShare) return undefined;
    if (this.#newEpoch) return this.#newEpoch;
    if (step.request?.effort !== previous.request?.effort) return 'The reasoning effort changed';
    const idleMs = step.at - step.durationMs - previous.at;
    if (idleMs > cacheLifeMs) return `The cache expired during a pause of ${Math.round(idleMs / 60_000)} minutes`;
    if (shared > 0 && shared < shortestCached) return 'The request was too short to be cached';
    return this.totals.cachedTokens > 0
      ? 'The request extended the last, but the provider missed'
      : 'The provider reports no caching';
  }
}
