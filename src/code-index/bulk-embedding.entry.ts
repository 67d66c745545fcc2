// The process in which a model on this computer embeds many passages. The index's worker starts it.
import type { Embedder, EmbedderSpec } from '../models/embeddings/embedder.ts';
import { openEmbedder } from '../models/embeddings/open.ts';
import { serveParent } from './processes.ts';

let opened: Promise<Embedder> | undefined;

const api = {
  /** Every call names the same model. The vectors cross as JSON. */
  async embed(spec: EmbedderSpec, texts: string[]) {
    opened ??= openEmbedder(spec);
    return (await (await opened).embed(texts, 'passage')).map((vector) => [...vector]);
  },
};
export type BulkApi = typeof api;

serveParent(api);
