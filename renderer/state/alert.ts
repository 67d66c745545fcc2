import { create } from 'zustand';
import { describeProblem } from '../../src/protocol/problem.ts';

/** The latest failure of something that the user asked for. */
export const useAlert = create<{ message?: string }>(() => ({}));

export const dismissAlert = (): void => useAlert.setState({ message: undefined });

/** For work that nothing awaits: its failure is shown to the user. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error) => useAlert.setState({ message: describeProblem(error).message }));
}
