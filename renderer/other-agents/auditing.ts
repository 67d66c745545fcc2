// Finds other agents' logs of the project and audits them, only while the user has that page open.
import { create } from 'zustand';
import type { FoundLog } from '../../src/protocol/commands/import-export.ts';
import { describeProblem } from '../../src/protocol/problem.ts';
import { call } from '../state/bridge.ts';
import { useCentre } from '../state/centre.ts';
import { useSession } from '../state/session.ts';
import { openSession } from '../state/session-list.ts';
import { type LogTotals, totalsOf } from './log-totals.ts';

export interface LogResult {
  totals?: LogTotals;
  problem?: string;
}

interface Auditing {
  /** Newest first. Absent while they are looked for. */
  logs?: FoundLog[];
  problem?: string;
  /** By `versionOf`. They outlast the page, so that coming back carries on where it stopped. */
  results: Record<string, LogResult>;
  /** The session that was on show before the page. */
  cameFrom?: string;
}

export const useAuditing = create<Auditing>(() => ({ results: {} }));

/** A log that its agent has added to is audited again. */
export const versionOf = ({ file, bytes, modifiedAt }: FoundLog): string => `${bytes} ${modifiedAt} ${file}`;

export function showOtherAgents(): void {
  if (useCentre.getState().shows === 'other-agents') return;
  useAuditing.setState({ cameFrom: useSession.getState().id, logs: undefined, problem: undefined });
  openSession(undefined);
  useCentre.setState({ shows: 'other-agents' });
}

export function leaveOtherAgents(): void {
  if (useCentre.getState().shows === 'other-agents') openSession(useAuditing.getState().cameFrom);
}

/** Without a project, the user is asked for its folder, whose window then opens on the page. */
export const showOtherAgentsOfFolder = (): Promise<void> =>
  call('window.openProject', { destination: { page: 'other-agents' } });

async function audit(log: FoundLog): Promise<void> {
  if (useAuditing.getState().results[versionOf(log)]?.totals) return;
  const result = await call('audit.log', { file: log.file }).then(
    (turns): LogResult => ({ totals: totalsOf(turns) }),
    (error): LogResult => ({ problem: describeProblem(error).message }),
  );
  useAuditing.setState(({ results }) => ({ results: { ...results, [versionOf(log)]: result } }));
}

/** An audit cannot be cancelled, so a new round waits for the one that an earlier round left running. */
let lastAudit = Promise.resolve();

export async function auditLogs(signal: AbortSignal): Promise<void> {
  try {
    const logs = await call('import.find', {});
    if (signal.aborted) return;
    useAuditing.setState({ logs });
    for (const log of logs) {
      await lastAudit;
      if (signal.aborted) return;
      lastAudit = audit(log);
    }
  } catch (error) {
    if (!signal.aborted) useAuditing.setState({ problem: describeProblem(error).message });
  }
}
