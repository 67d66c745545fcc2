import { useEffect, useState } from 'react';
import type { SessionEvent } from '../../src/protocol/events/events.ts';
import { describeProblem } from '../../src/protocol/problem.ts';
import { onPush } from './bridge.ts';

/** Calls `changed` whenever the value may have changed. Returns the function that stops it. */
export type Watch = (changed: () => void) => () => void;

/** Neither is set until the first answer has arrived. */
export interface Reading<Value> {
  value?: Value;
  problem?: string;
}

/** A busy session changes many times a second, and some readings scan its whole ledger. */
const restMs = 250;

export const onEvents =
  (...types: SessionEvent['type'][]): Watch =>
  (changed) =>
    onPush('events', ({ events }) => events.some(({ type }) => types.includes(type)) && changed());

export const onStale: Watch = (changed) => onPush('stale', changed);

/** Files can change in an editor. */
export const onFocus: Watch = (changed) => {
  window.addEventListener('focus', changed);
  return () => window.removeEventListener('focus', changed);
};

export const neverChanges: Watch[] = [];

/** The result of `load`, kept current with one request at a time. Both arguments must keep their identity. */
export function useReading<Value>(load: () => Promise<Value>, watches: Watch[]): Reading<Value> {
  const [reading, setReading] = useState<Reading<Value> & { load: unknown }>();
  useEffect(() => {
    let [current, busy, due] = [true, false, false];
    const refresh = async () => {
      due = true;
      if (busy) return;
      busy = true;
      while (due && current) {
        due = false;
        const answer = await load().then(
          (value) => ({ value }),
          (error) => ({ problem: describeProblem(error).message }),
        );
        if (current) setReading({ ...answer, load });
        await new Promise((rested) => setTimeout(rested, restMs));
      }
      busy = false;
    };
    const stops = watches.map((watch) => watch(refresh));
    void refresh();
    return () => {
      current = false;
      for (const stop of stops) stop();
    };
  }, [load, watches]);
  return reading?.load === load ? reading : {};
}
