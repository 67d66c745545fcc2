import { create } from 'zustand';
import { describeProblem } from '../../src/protocol/problem.ts';
import { commandOf, onNextSuccess } from './bridge.ts';

interface Alert {
  message: string;
  /** An error unless it says otherwise. */
  level?: 'warning';
  code?: string;
  /** A button that leads to the way out. */
  offer?: { label: string; act(): void };
}

/** The latest failure of something that the user asked for. */
export const useAlert = create<{ alert?: Alert }>(() => ({}));

export const showAlert = (alert: Alert): void => useAlert.setState({ alert });
export const dismissAlert = (): void => useAlert.setState({ alert: undefined });

/** For work that nothing awaits: its failure is shown to the user, until the command that failed succeeds. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error) => {
    const alert = describeProblem(error);
    showAlert(alert);
    const command = commandOf(error);
    if (command) onNextSuccess(command, () => useAlert.getState().alert === alert && dismissAlert());
  });
}
