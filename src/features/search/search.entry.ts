// The worker that keeps the search index and answers from it.
import { parentPort } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { describeProblem, type ProblemData } from '../../protocol/problem.ts';
import { type Files, withFiles } from './index-file.ts';
import { catchUp, forgetDeleted } from './indexing.ts';
import { searchEverything, searchSession } from './queries.ts';

const jobs = {
  catchUp,
  forgetDeleted,
  everything: (files: Files, { project, query }: { project: string; query: string }) => ({
    indexed: catchUp(files, { project }),
    ...searchEverything(files, project, query),
  }),
  session: (files: Files, { sessionId, query }: { sessionId: string; query: string }) => ({
    indexed: catchUp(files, { sessionId }),
    ...searchSession(files, sessionId, query),
  }),
};
export type Jobs = typeof jobs;

const served = {
  run(home: string, name: keyof Jobs, task: unknown): { result: unknown } | { problem: ProblemData } {
    try {
      return { result: withFiles<unknown>(home, (files) => jobs[name](files, task as never)) };
    } catch (error) {
      return { problem: describeProblem(error) };
    }
  },
};
export type Served = typeof served;

createBirpc(served, {
  post: (message) => parentPort?.postMessage(message),
  on: (listener) => parentPort?.on('message', listener),
});
