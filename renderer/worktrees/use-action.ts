import { useState } from 'react';
import { describeProblem, type ProblemData } from '../../src/protocol/problem.ts';

/** For the buttons of a sheet, whose failures are shown in it. */
export function useAction() {
  const [state, setState] = useState<{ busy?: boolean; problem?: ProblemData }>({});
  const [run] = useState(() => (work: () => Promise<unknown>): void => {
    setState({ busy: true });
    work().then(
      () => setState({}),
      (error) => setState({ problem: describeProblem(error) }),
    );
  });
  return { ...state, run };
}
