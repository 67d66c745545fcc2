import { create } from 'zustand';
import { describeProblem } from '../../src/protocol/problem.ts';
import { commandOf, onNextSuccess } from './bridge.ts';

interface Alert {
  message: string;
  /** Without a level, the alert is an error. */
  level?: 'warning';
  code?: string;
  /** A button that helps the user to solve the problem. */
  offer?: { label: string; act(): void };
}

/** The latest failure of something that the user asked for. */
export const useAlert = create<{ alert?: Alert }>(() => ({}));

export const showAlert = (alert: Alert): void => useAlert.setState({ alert });
export const dismissAlert = (): void => useAlert.setState({ alert: undefined });

/** Runs work that nothing awaits. A failure is shown as an alert until the command that failed next succeeds. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error) => {
    const alert = describeProblem(error);
    showAlert(alert);
    const command = commandOf(error);
    if (command) onNextSuccess(command, () => useAlert.getState().alert === alert && dismissAlert());
  });
}
