// The worker that measures the data folder, or frees what deleted sessions held, and ends.
import { parentPort, workerData } from 'node:worker_threads';
import type { Deletion } from '../../ledger/removal.ts';
import { describeProblem } from '../../protocol/problem.ts';
import { free } from './free.ts';
import { measure } from './measure.ts';

const { home, deletion }: { home: string; deletion?: Deletion } = workerData;
try {
  parentPort?.postMessage({ result: await (deletion ? free(home, deletion) : measure(home)) });
} catch (error) {
  parentPort?.postMessage({ problem: describeProblem(error) });
}
