// Numbers and times as the window writes them.
import { costText, promptTokens, type Usage } from '../../src/protocol/events/models.ts';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export const tokens = (count: number): string => compact.format(count).replace('K', 'k');

export const dollars = (cost: number): string => (cost > 0 && cost < 0.005 ? '<$0.01' : `$${cost.toFixed(2)}`);

/** Undefined when no price is known. */
export const spentIn = (usage: Usage): string | undefined => costText(usage, dollars);

/** The cost, or the tokens when no price is known. */
export const costOrTokens = (usage: Usage): string =>
  spentIn(usage) ?? `${tokens(promptTokens(usage) + usage.output)} tokens`;

/** As on a stopwatch: 0:42. */
export function elapsed(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)}s` : elapsed(ms);
}

export function age(then: number, now: number): string {
  const minutes = Math.floor((now - then) / 60_000);
  if (minutes < 1) return 'now';
  if (minutes < 60) return `${minutes}m`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h`;
  const format =
    minutes < 6 * 24 * 60 ? ({ weekday: 'short' } as const) : ({ month: 'short', day: 'numeric' } as const);
  return new Date(then).toLocaleDateString(undefined, format);
}
