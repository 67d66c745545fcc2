// The worker that keeps the search index and answers from it.
import { serve } from '../../platform/workers.ts';
import { readEarlier, searchEarlier } from './earlier-passages.ts';
import { type Files, withFiles } from './index-file.ts';
import { catchUp, forgetDeleted } from './indexing.ts';
import { searchEverything, searchSession } from './queries.ts';

const jobs = {
  catchUp,
  forgetDeleted,
  searchEarlier,
  readEarlier,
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

const api = {
  run: (home: string, name: keyof Jobs, task: unknown) =>
    withFiles<unknown>(home, (files) => jobs[name](files, task as never)),
};
export type SearchApi = typeof api;

serve(api);
