// What the window knows of the branch's pull request, and when it asks the forge again.
import { useEffect, useEffectEvent, useState } from 'react';
import { describeProblem, type ProblemData } from '../../src/protocol/problem.ts';
import type { PullRequestView } from '../../src/protocol/pull-requests.ts';
import { whenFilesChange } from '../changes/refresh.ts';
import { call, onPush } from '../state/bridge.ts';
import { onFocus, onStale, type Trigger, useEngineQuery } from '../state/use-engine-query.ts';

const onReading: Trigger = (changed) => onPush('pulls', changed);

export const useBranchPull = (sessionId: string | undefined, wanted = true) =>
  useEngineQuery('pull.read', wanted && { sessionId }, { refreshOn: [onReading, onStale, ...whenFilesChange] });

const periodMs = { changing: 10_000, quiet: 60_000 };
/** A forge takes a moment after a push to start its checks. */
const afterPushMs = 60_000;
const leastRestMs = 2000;
const halting = ['forge.offline', 'forge.rate-limit', 'forge.signed-out'];

const onReturn: Trigger = (changed) => {
  const stop = new AbortController();
  window.addEventListener('online', changed, stop);
  document.addEventListener('visibilitychange', changed, stop);
  return () => stop.abort();
};

interface Reading {
  at: number;
  busy?: boolean;
  problem?: ProblemData;
}

/**
 * Reads the forge on mounting, when `pushed` changes and when the user returns to the window. While an open pull request
 * is in view, it also reads at intervals, unless the forge is out of reach or has asked for a rest.
 */
export function usePolling(sessionId: string | undefined, pushed: string | undefined, view?: PullRequestView) {
  const [reading, setReading] = useState<Reading>({ at: 0 });
  const [pushedAt, setPushedAt] = useState(0);
  const read = () => {
    setReading((before) => ({ ...before, busy: true }));
    call('pull.refresh', { sessionId }).then(
      () => setReading({ at: Date.now() }),
      (error) => setReading({ at: Date.now(), problem: describeProblem(error) }),
    );
  };
  const readIfInView = useEffectEvent(() => document.hidden || reading.busy || read());
  const returned = useEffectEvent(() => Date.now() - reading.at > leastRestMs && readIfInView());
  const afterPush = useEffectEvent((commit?: string) => {
    if (commit && reading.at > 0) setPushedAt(Date.now());
    read();
  });

  useEffect(() => afterPush(pushed), [pushed]);

  useEffect(() => {
    const stops = [onFocus, onReturn].map((trigger) => trigger(() => returned()));
    return () => {
      for (const stop of stops) stop();
    };
  }, []);

  const polls = view?.pull.state === 'open' && !reading.busy && !halting.includes(reading.problem?.code ?? '');
  const isChanging =
    view?.checks.some(({ status }) => status === 'running') ||
    view?.pull.mergeable === undefined ||
    reading.at < pushedAt + afterPushMs;
  const due = polls && reading.at + (isChanging && !reading.problem ? periodMs.changing : periodMs.quiet);
  useEffect(() => {
    if (!due) return;
    const timer = setTimeout(() => readIfInView(), due - Date.now());
    return () => clearTimeout(timer);
  }, [due]);

  return { ...reading, read };
}
