import { create } from 'zustand';
import type { FoundLog, ImportReport } from '../../src/protocol/commands/import-export.ts';
import { describeProblem } from '../../src/protocol/problem.ts';
import { call, onPush } from '../state/bridge.ts';

interface Importing {
  open: boolean;
  /** Absent until the user has asked for a search. */
  found?: FoundLog[] | 'searching';
  /** The import's progress, from 0 to 1. It is set while an import runs, even after the dialog has closed. */
  share?: number;
  reports?: ImportReport[];
  problem?: string;
}

export const useImporting = create<Importing>(() => ({ open: false }));
const set = useImporting.setState;

export const openImport = (): void => set({ open: true });

export function closeImport(): void {
  const { share } = useImporting.getState();
  set({ open: false, share }, true);
}

export async function findLogs(): Promise<void> {
  set({ found: 'searching', reports: undefined, problem: undefined });
  try {
    set({ found: await call('import.find', {}) });
  } catch (error) {
    set({ found: undefined, problem: describeProblem(error).message });
  }
}

export async function importLogs(paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  set({ share: 0, found: undefined, reports: undefined, problem: undefined });
  const stop = onPush('importing', ({ share }) => set({ share }));
  try {
    set({ reports: await call('import.run', { paths }) });
  } catch (error) {
    set({ problem: describeProblem(error).message });
  } finally {
    stop();
    set({ share: undefined });
  }
}
