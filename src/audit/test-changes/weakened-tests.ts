// Finds the tests that a change has weakened. The parsing and comparing happen in a worker.
import { OnDemandWorker } from '../../platform/workers.ts';
import type { Failure } from '../../protocol/audit.ts';
import type { TestComparer } from './test-changes.entry.ts';
import { mayHoldTests } from './test-files.ts';
import type { FileVersions, Weakening } from './weakening.ts';

export type { FileVersions, Weakening };

const deadline = 30_000;
const worker = new OnDemandWorker<TestComparer>('test-changes', { idleMs: 60_000 });

const mentionsTests = ({ path, before }: FileVersions) =>
  Boolean(before) && (!path.endsWith('.rs') || /test/.test(`${path}${before}`));

/**
 * `files` are all that the turn has changed, so that a test which moved between them is not taken for deleted.
 * It rejects if the worker fails or overruns.
 */
export async function weakenedTests(files: FileVersions[], failing: Failure[]): Promise<Weakening[]> {
  const changed = files.filter(({ path, before, after }) => before !== after && mayHoldTests(path));
  if (!changed.some(mentionsTests)) return [];
  return worker.ask((api) => api.compareTests(changed, failing), AbortSignal.timeout(deadline));
}
