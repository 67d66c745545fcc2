// Starts what the user asks of git, and keeps how the last request ended.
import { create } from 'zustand';
import { describeProblem, type ProblemData } from '../../src/protocol/problem.ts';
import { showAlert } from '../state/alert.ts';
import { call, type Input, onPush } from '../state/bridge.ts';
import { useOffers } from '../state/device.ts';
import { onSessionChange, useSession } from '../state/session.ts';
import { onFocus, refresh, type Trigger, useEngineQuery } from '../state/use-engine-query.ts';

type Action = 'branch.create' | 'branch.switch' | 'branch.fetch' | 'branch.pull' | 'branch.push';

/** The button that the user pressed, beside which the answer shows. */
export type Place = 'menu' | 'changes';

interface BranchWork {
  place?: Place;
  pending?: boolean;
  done?: string;
  problem?: ProblemData;
  /** The last request's, so that a confirmation keeps to it. */
  remote?: string;
  /** Whether the Push button is on the screen. */
  inChanges?: boolean;
  menuOpen?: boolean;
}

export const useBranchWork = create<BranchWork>(() => ({}));

export const dismissOutcome = (): void =>
  useBranchWork.setState({ place: undefined, done: undefined, problem: undefined });

export const showBranchMenu = (menuOpen = true): void => useBranchWork.setState({ menuOpen });

let latest: object | undefined;

onSessionChange(() => {
  latest = undefined;
  dismissOutcome();
  useBranchWork.setState({ pending: false });
});

export function runGit<Name extends Action>(place: Place, name: Name, input: Omit<Input<Name>, 'sessionId'>): void {
  const request = { ...input, sessionId: useSession.getState().id };
  const remote = 'remote' in input && typeof input.remote === 'string' ? input.remote : undefined;
  latest = request;
  useBranchWork.setState({ place, remote, pending: true, done: undefined, problem: undefined });
  const finish = (outcome: BranchWork) => {
    refresh('branch.read', 'branch.operation');
    if (latest === request) useBranchWork.setState({ ...outcome, pending: false });
    // The user has gone to another session, and must still hear that it failed.
    else if (outcome.problem) showAlert(outcome.problem);
  };
  call<Action>(name, request).then(
    ({ text }) => finish({ done: text }),
    (error) => finish({ problem: describeProblem(error) }),
  );
}

export const onBranchChange: Trigger = (changed) =>
  onPush('stale', ({ topic }) => (topic === 'branch' || topic === 'held') && changed());

export const useBranch = (sessionId?: string, { reuse = false } = {}) =>
  useEngineQuery('branch.read', { sessionId }, { refreshOn: [onBranchChange, onFocus], reuse });

/** What git is doing in the folder, whichever window or feature has asked for it. */
export function useOperation(sessionId?: string) {
  const input = useOffers('branch.operation') && { sessionId };
  return useEngineQuery('branch.operation', input, { refreshOn: [onBranchChange] }).value;
}
