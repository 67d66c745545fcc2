// The process that keeps a project's index and answers from it.
import type { Question } from './checkout.ts';
import { Indexer } from './indexer.ts';
import { serveParent } from './processes.ts';
import type { Place, Setup } from './setup.ts';

const indexer = new Indexer((root): Promise<Setup> => engine.setupOf(root));

const api = {
  start: (place: Place) => indexer.with(place, (checkout) => checkout.start()),
  build: (place: Place) => indexer.with(place, (checkout) => checkout.build()),
  search: (place: Place, question: Question) => indexer.with(place, (checkout) => checkout.search(question)),
  status: (place: Place) => indexer.with(place, (checkout) => checkout.status()),
  paths: (place: Place) => indexer.with(place, async (checkout) => checkout.paths()),
  forget: (place: Place) => indexer.forget(place),
  scrub: (ms: number) => indexer.scrub(ms),
  isBusy: () => indexer.isBusy,
};
export type IndexApi = typeof api;

const engine = serveParent<{ setupOf(root: string): Promise<Setup> }>(api);
