import { useCallback, useRef, useState } from 'react';
import { describeProblem, type ProblemData } from '../../src/protocol/problem.ts';
import { attempt } from './alert.ts';

/**
 * Runs what a button or a form does. `run` clears the last problem and keeps the next, and does nothing while earlier
 * work is under way. With `alertOnFailure`, a failure is also shown in the window's alert.
 */
export function useAction({ alertOnFailure = false } = {}) {
  const [state, setState] = useState<{ busy?: boolean; problem?: ProblemData }>({});
  const running = useRef(false);
  const run = useCallback(
    (work: () => Promise<unknown>): void => {
      if (running.current) return;
      running.current = true;
      setState({ busy: true });
      const finish = (problem?: ProblemData) => {
        running.current = false;
        setState({ problem });
      };
      const done = work();
      if (alertOnFailure) attempt(done);
      done.then(
        () => finish(),
        (error) => finish(describeProblem(error)),
      );
    },
    [alertOnFailure],
  );
  return { ...state, run, clearProblem: () => setState(({ busy }) => ({ busy })) };
}
