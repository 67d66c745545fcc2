// The four ways of finding a file. Each gives paths, best first.
import { CodeIndex } from '../../src/code-index/code-index.ts';
import { indexFileOf } from '../../src/code-index/index-file.ts';
import { IndexProcess } from '../../src/code-index/index-process.ts';
import { rank } from '../../src/code-index/query.ts';
import { queryPassage } from '../../src/code-index/ranking/query.ts';
import { Store } from '../../src/code-index/store.ts';
import { Vectors } from '../../src/code-index/vectors.ts';
import { View } from '../../src/code-index/view.ts';
import { openEmbedder } from '../../src/models/embeddings/open.ts';
import { mapSession } from '../../test/workspace/repo-map/map-session.js';

/** Enough hits to name five files. */
const limit = 30;
const wordless = { match: () => [], countOf: () => 0 };

/** The product's own search. Without a model it is what a user has until they agree to one. */
async function openIndex(root, home, model) {
  const worker = new IndexProcess();
  const sources = { deny: () => [], secretValues: () => [], embedder: async () => model };
  const index = new CodeIndex({ root, project: root, home }, worker, sources);
  const status = await index.build();
  if (model && status.embedded < status.chunks) throw new Error(status.modelProblem ?? 'Some chunks have no vector.');
  async function search(query) {
    const { hits, by } = await index.search(query, { limit });
    if (by !== (model ? 'meaning' : 'words')) throw new Error(`"${query}" was answered by ${by}.`);
    return hits.map(({ path }) => path);
  }
  return { status, search, close: () => worker.close() };
}

/** The product offers no search by meaning alone, so this is its ranking of the same index, given no hits by words. */
async function openMeaning(root, home, model) {
  const store = new Store(indexFileOf(home, root));
  const vectors = new Vectors(store);
  vectors.refresh(model.id);
  const { files } = new View(store, store.openCheckout(root));
  const embedder = await openEmbedder(model);
  async function search(query) {
    const [vector] = await embedder.embed([queryPassage(query)], 'query');
    return rank({ store: wordless, vectors, files, textOf: () => '' }, query, vector).map(({ path }) => path);
  }
  return { search, close: () => Promise.all([store.close(), embedder.close()]) };
}

export async function openSearches(root, home, model, { withMap }) {
  const both = await openIndex(root, home, model);
  const words = await openIndex(root, home, undefined);
  const meaning = await openMeaning(root, home, model);
  const { map } = mapSession(root);
  const mapped = async (task) => (await map({ task })).split('\n').filter((line) => !/^(\d+\t|\[)/.test(line));
  return {
    status: both.status,
    searches: { both: both.search, words: words.search, meaning: meaning.search, ...(withMap && { map: mapped }) },
    close: () => Promise.all([both, words, meaning].map(({ close }) => close())),
  };
}
