import fs from 'node:fs';
import { indexFolder } from '../../code-index/index-file.ts';
import { causeOf, Problem } from '../../protocol/problem.ts';
import type { Caller } from '../caller.ts';

/** Another process's worker notices within seconds that its file is gone, and stops. */
export async function clearCodeIndex({ home, projects }: Caller): Promise<void> {
  await Promise.all(
    [...projects.values()].map(({ workdirs }) => workdirs.indexProcess.end('The code index was cleared.')),
  );
  await fs.promises.rm(indexFolder(home), { recursive: true, force: true }).catch((error) => {
    const way = 'Close any other Sightline that is running, and try again.';
    throw new Problem('index.kept', `The code index could not be cleared: ${causeOf(error)}. ${way}`);
  });
}
