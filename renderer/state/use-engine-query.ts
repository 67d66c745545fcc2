// How a component reads from the engine and keeps what it has read up to date.
import { hashKey, type Query, QueryClient, queryOptions, useQuery } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useState } from 'react';
import type { SessionEvent } from '../../src/protocol/events/events.ts';
import { describeProblem } from '../../src/protocol/problem.ts';
import { attempt } from './alert.ts';
import { type CommandName, call, type Input, onPush, type Result } from './bridge.ts';
import { onGap } from './link.ts';

/** The engine needs no network, its failures are final, and an answer is kept only while a component shows it. */
export const queryClient = new QueryClient({
  defaultOptions: { queries: { networkMode: 'always', retry: false, refetchOnWindowFocus: false, gcTime: 0 } },
});

/** Calls `changed` whenever an answer may be out of date. Returns the function that stops listening. */
export type Trigger = (changed: () => void) => () => void;

export const onEvents =
  (...types: SessionEvent['type'][]): Trigger =>
  (changed) =>
    onPush('events', ({ events }) => events.some(({ type }) => types.includes(type)) && changed());

/** The engine says that the settings, the rules, the extensions, the held files or the branch have changed. */
export const onStale: Trigger = (changed) => onPush('stale', changed);

/** The user may have changed files in another program, of which the engine hears nothing. */
export const onFocus: Trigger = (changed) => {
  window.addEventListener('focus', changed);
  return () => window.removeEventListener('focus', changed);
};

/** A failure is cached as an answer, since the library would show a failed query as loading during its next read. */
export const engineQuery = <Name extends CommandName>(name: Name, input: Input<Name>, alertOnFailure = false) =>
  queryOptions({
    queryKey: [name, input],
    // Taking the signal makes the library drop a read that nobody waits for, so that no later component joins it.
    queryFn: ({ signal: _ }): Promise<{ value?: Result<Name>; problem?: string }> => {
      const answer = call(name, input);
      if (alertOnFailure) attempt(answer);
      return answer.then(
        (value) => ({ value }),
        (error) => ({ problem: describeProblem(error).message }),
      );
    },
  });

/** The least time between two reads. A busy session changes many times a second, and some reads scan all of it. */
const restMs = 250;
const due = new WeakSet<Query>();

/** Any number of changes lead to one more read. The read under way finishes first, so a busy session starves none. */
async function scheduleRead(query: Query | undefined): Promise<void> {
  if (!query || due.has(query)) return;
  due.add(query);
  await query.promise?.catch(() => {});
  const rest = Math.min(restMs, query.state.dataUpdatedAt + restMs - Date.now());
  if (rest > 0) await new Promise((rested) => setTimeout(rested, rest));
  due.delete(query);
  await queryClient.refetchQueries({ predicate: (other) => other === query, type: 'active' });
}

/** Reads these commands again wherever a component shows their answers. */
export function refresh(...names: CommandName[]): void {
  for (const name of names)
    queryClient
      .getQueryCache()
      .findAll({ queryKey: [name] })
      .forEach(scheduleRead);
}

onGap(() => queryClient.getQueryCache().getAll().forEach(scheduleRead));

interface Options {
  /** The triggers are subscribed to again only when the command or its input changes. */
  refreshOn?: Trigger[];
  /** Keeps the last value when the input changes or a read fails. Do not use it where the session can change. */
  keepPrevious?: boolean;
  /** Shows a failure in the window's alert, for a component that has no place for `problem`. */
  alertOnFailure?: boolean;
  /** Takes the answer that another component is showing, in place of reading again on mounting. It suits costly reads. */
  reuse?: boolean;
}

/**
 * Reads a command on mounting, when its input changes and when a trigger fires. A falsy input reads nothing.
 * `value` and `problem` are both absent until the first answer for this input, which then stays until the next.
 * `answered` tells that wait from an answer that is itself undefined.
 */
export function useEngineQuery<Name extends CommandName>(
  name: Name,
  input: Input<Name> | false | '' | undefined,
  { refreshOn = [], keepPrevious, alertOnFailure, reuse }: Options = {},
): { value?: Result<Name>; problem?: string; answered: boolean } {
  const options = engineQuery(name, input as Input<Name>, alertOnFailure);
  const { data } = useQuery({ ...options, enabled: Boolean(input), staleTime: reuse ? Infinity : 0 }, queryClient);

  const hash = input && hashKey(options.queryKey);
  const listen = useEffectEvent((changed: () => void) => refreshOn.map((trigger) => trigger(changed)));
  useEffect(() => {
    if (!hash) return;
    const stops = listen(() => scheduleRead(queryClient.getQueryCache().get<unknown, Error>(hash)));
    return () => {
      for (const stop of stops) stop();
    };
  }, [hash]);

  const [previous, setPrevious] = useState<Result<Name>>();
  const value = data?.value ?? (input ? previous : undefined);
  if (keepPrevious && value !== previous) setPrevious(value);
  return { value, problem: data?.problem, answered: data !== undefined };
}
