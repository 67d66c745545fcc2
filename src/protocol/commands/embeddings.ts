// The model for search by meaning. Each change that this engine makes is followed by the push `embeddings`.
import { z } from 'zod';
import { type EmbeddingsStatus, embeddingsSettingsSchema } from '../embeddings.ts';
import { command } from './define.ts';

export const embeddingsCommands = {
  /** It makes no request. Ask again while it says `downloading`, since another process may be the one at work. */
  'embeddings.status': command(z.object({}))<EmbeddingsStatus>(),
  /** The user agrees. It starts or resumes, and resolves to whether all has arrived. The status has any problem. */
  'embeddings.download': command(z.object({}))<boolean>(),
  /** Stops the download, and keeps what has arrived. */
  'embeddings.cancel': command(z.object({}))(),
  /** Stops the download, and deletes the model and the runtime. */
  'embeddings.remove': command(z.object({}))(),
  /** Has the endpoint embed one word, and only then saves it as the user's choice, with the `key` if one is given. */
  'embeddings.useEndpoint': command(
    embeddingsSettingsSchema
      .pick({ provider: true, baseUrl: true, model: true })
      .extend({ key: z.string().optional() }),
  )<{ dimensions: number }>(),
  'embeddings.removeKey': command(z.object({}))(),
};
