// What the engine, the settings and the window share about the model for search by meaning.
import { z } from 'zod';
import { baseUrlSchema, type KeySource } from './events/models.ts';

export const embeddingsSettingsSchema = z.strictObject({
  /** By default it is the folder or the endpoint if one is named, and otherwise the model that Sightline offers. */
  use: z.enum(['default', 'folder', 'endpoint', 'off']).optional(),
  folder: z.string().trim().min(1).optional(),
  /** An endpoint is a provider's, with that provider's address and key, or else at `baseUrl`, with a key of its own. */
  provider: z.string().min(1).optional(),
  baseUrl: baseUrlSchema.optional(),
  model: z.string().trim().min(1).optional(),
  /** What a folder's or an endpoint's model wants before a question, and before a piece of code. */
  queryPrefix: z.string().optional(),
  passagePrefix: z.string().optional(),
});
export type EmbeddingsSettings = z.infer<typeof embeddingsSettingsSchema>;
export type EmbeddingsUse = NonNullable<EmbeddingsSettings['use']>;

export const embeddingsUse = ({ use, folder, provider, baseUrl }: EmbeddingsSettings = {}): EmbeddingsUse =>
  use ?? (folder ? 'folder' : provider || baseUrl ? 'endpoint' : 'default');

/** Something that is fetched once the user agrees. */
export interface EmbeddingsPart {
  label: string;
  /** Where it comes from, in words. */
  source: string;
  bytes: number;
  /** What stays on the disk. */
  keptBytes: number;
}

export interface EmbeddingsStatus {
  use: EmbeddingsUse;
  /** `absent` waits for the user to agree, and `unusable` for what `problem` says to be mended. */
  state: 'off' | 'absent' | 'downloading' | 'ready' | 'unusable';
  /** The model's name. */
  label?: string;
  /** What is still to be fetched. */
  missing: EmbeddingsPart[];
  /** How much of `bytes` has arrived, in this download or one that was stopped. */
  received: number;
  bytes: number;
  /** What removing the downloads would free. */
  storedBytes: number;
  /** The host to which code is sent. */
  sentTo?: string;
  /** Where an endpoint's own key is kept. */
  keySource?: KeySource;
  problem?: string;
}
