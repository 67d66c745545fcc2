// Makes room in the window, cheapest first: a summary that is already written, a prune, a new summary.

import { once } from 'node:events';
import { biggestParts } from '../../context/breakdown.ts';
import { compactionNote } from '../../context/compaction-note.ts';
import { canPrune } from '../../context/conversation.ts';
import { cutBefore, type Limits, prunable, replaceable } from '../../context/limits.ts';
import { worthKeeping } from '../../context/worth-keeping.ts';
import { describeProblem, Problem } from '../../protocol/problem.ts';
import { limitsFor } from '../session/limits.ts';
import type { SessionScope, TurnScope } from '../session/scope.ts';
import type { SessionLog } from '../session/session-log.ts';
import type { SummaryKeeper } from './summary-keeper.ts';

/** Losing the cache is worth it only when this share of the trigger is freed. */
const worthwhile = 0.3;

/** A turn of this many steps counts as long. */
const longTurn = 20;

export class Compactor {
  readonly #scope: TurnScope;
  readonly #summaries: SummaryKeeper;
  #stoppedAsking = false;

  constructor(scope: TurnScope, summaries: SummaryKeeper) {
    this.#scope = scope;
    this.#summaries = summaries;
  }

  /** After a summary has failed or was cancelled, the turn does not ask for another until the window is full. */
  stopAsking(): void {
    this.#stoppedAsking = true;
  }

  /** Called before each request. It waits only when the request would not fit. */
  async makeRoom(): Promise<void> {
    const { log } = this.#scope;
    const limits = limitsFor(this.#scope);
    if (!limits) return;
    const over = (limit: number) => log.conversation.tokens >= limit;
    swapIfDue(this.#scope, limits);
    if (!over(limits.trigger)) return;

    const cut = cutBefore(log.conversation, limits.tail);
    const enough = limits.trigger * worthwhile;
    if (!this.#summaries.pending || over(limits.full)) prune(log, cut, enough);
    if (!over(limits.trigger)) return;

    const gain = replaceable(log.conversation, cut);
    if (over(limits.full) && gain > limits.summary) {
      await this.#compactNow(limits);
    } else if (gain >= enough) {
      if (!this.#summaries.pending && !this.#stoppedAsking)
        this.#summaries.revise({ cause: 'limit' }).catch((error) => this.#failed(error));
    } else if (
      log.conversation.tokens - replaceable(log.conversation, Number.POSITIVE_INFINITY) >
      limits.trigger - enough
    ) {
      const text = `The window stays nearly full, and compacting would gain little. The biggest parts are ${biggestParts(log.conversation)}.`;
      this.#scope.warnOnce(text, 'nearly full');
    }
  }

  /** Each call shrinks the conversation further than the last, after a provider has refused it as too long. */
  async *shrinkInStages(): AsyncGenerator<void, never> {
    const { log } = this.#scope;
    const overflowedAt = log.conversation.tokens;
    const limits = limitsFor(this.#scope);
    const everything = () => log.conversation.entries.at(-1)?.seq ?? 0;
    if (limits) {
      // The provider's window may be smaller than the catalogue says, so the tail is measured against what it refused.
      const smaller = {
        ...limits,
        tail: Math.min(limits.tail, overflowedAt / 8),
        words: Math.min(limits.words, overflowedAt / 8),
      };
      const stages = [
        () => prune(log, cutBefore(log.conversation, smaller.tail), overflowedAt / 10),
        () =>
          replaceable(log.conversation, cutBefore(log.conversation, smaller.tail)) > 0 &&
          this.#compactNow(smaller, overflowedAt),
        () => prune(log, everything(), 1),
        () => {
          this.#summaries.reviseWithoutModel();
          swap(this.#scope, everything(), { ...smaller, words: 0 });
        },
      ];
      for (const stage of stages) {
        const before = log.conversation.tokens;
        await stage();
        if (log.conversation.tokens < before) yield;
      }
    }
    throw new Problem(
      'model.overflow',
      `The request does not fit this model's window, even compacted. The biggest parts are ${biggestParts(log.conversation)}. ` +
        'Shorten those, or choose a model with a larger window.',
    );
  }

  /** Keeps the Summary panel current, at the price of one request that is mostly cached. */
  updateAfterLongTurn(): void {
    const { log, workdir } = this.#scope;
    if ((log.state.turn?.steps ?? 0) < longTurn || this.#summaries.pending) return;
    if (workdir.settings().compaction?.updateAfterLongTurns === false) return;
    this.#summaries.revise({ cause: 'update' }).catch((error) => this.#failed(error));
  }

  async #compactNow(limits: Limits, overflowedAt?: number): Promise<void> {
    const { log, signal } = this.#scope;
    const revisions = log.preserved.revisions.length;
    log.show({ type: 'reset', live: { parts: [], summarisingSince: Date.now() } });
    const waited = new AbortController();
    try {
      signal.throwIfAborted();
      const written = this.#summaries.pending ?? this.#summaries.revise({ cause: 'limit', overflowedAt });
      await Promise.race([
        written.catch((error) => this.#failed(error)),
        once(signal, 'abort', { signal: waited.signal }),
      ]);
    } finally {
      waited.abort();
      log.show({ type: 'reset', live: { parts: [] } });
    }
    signal.throwIfAborted();
    if (log.preserved.revisions.length === revisions) this.#summaries.reviseWithoutModel();
    const through = Math.min(log.preserved.revisions.at(-1)?.through ?? 0, cutBefore(log.conversation, limits.tail));
    if (through > log.preserved.compactedThrough) swap(this.#scope, through, limits);
  }

  #failed(error: unknown): void {
    this.stopAsking();
    try {
      this.#scope.warnOnce(`The model could not write the summary: ${describeProblem(error).message}`);
    } catch {
      // A summary outlasts its turn. By now another process may have the session, or the ledger may be closed.
    }
  }
}

/**
 * Replaces the conversation with the latest summary, if that was written to make room or there is no room without it.
 * A summary that the user has corrected is swapped in again, so that the model sees the correction.
 */
export function swapIfDue(scope: SessionScope, limits: Limits): void {
  const { preserved, conversation } = scope.log;
  const revision = preserved.revisions.at(-1);
  if (revision && !revision.replaced) {
    const through = Math.min(
      revision.through,
      revision.cause === 'command' ? revision.through : cutBefore(conversation, limits.tail),
    );
    const needed =
      conversation.tokens >= limits.trigger && replaceable(conversation, through) >= conversation.tokens / 2;
    const due = needed || revision.cause === 'limit' || revision.cause === 'command';
    if (due && through > preserved.compactedThrough) swap(scope, through, limits);
  }
  if (preserved.corrected && preserved.compactedThrough > 0) swap(scope, preserved.compactedThrough, limits);
}

function swap({ log, workdir }: SessionScope, through: number, limits: Limits): void {
  const { preserved, conversation } = log;
  const running = workdir.terminals
    .commandsOf(log.id)
    .filter(({ live }) => live)
    .map(({ id, title, status }) => ({ id, command: title, ports: status.ports.join(', ') }));
  log.append({
    type: 'context.compacted',
    revision: preserved.revisions.length,
    through,
    text: compactionNote(preserved, { todos: log.state.todos, running }, through, limits.words * 4),
    tokens: replaceable(conversation, through),
  });
}

function prune(log: SessionLog, through: number, enough: number): void {
  const tokens = prunable(log.conversation, through);
  if (tokens < enough) return;
  // Stored, so that an old request can be rebuilt after the patterns have changed.
  const cleared = log.conversation.entries.filter(canPrune).filter(({ seq }) => seq <= through);
  const kept = cleared.map((entry) => [entry.callId, worthKeeping(entry)]).filter(([, lines]) => lines);
  log.append({ type: 'context.pruned', through, tokens, kept: Object.fromEntries(kept) });
}
