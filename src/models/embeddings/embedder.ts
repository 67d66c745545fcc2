// What turns text into vectors, and the plain data from which any thread or process can open one.
import type { NetworkSnapshot } from '../../platform/network/sources.ts';

/** Some models are told whether a text is a question or something to be found. */
export type TextRole = 'query' | 'passage';

export interface Embedder {
  /** It changes whenever the vectors would differ. */
  id: string;
  dimensions: number;
  /** What a text holds beyond this is left out. */
  mostTokens: number;
  /** Gives a vector of length one for each text, in order. Throws the signal's reason, or a Problem. */
  embed(texts: string[], role: TextRole, signal?: AbortSignal): Promise<Float32Array[]>;
  close(): Promise<void>;
}

interface Described {
  /** The id of the embedder that this opens. */
  id: string;
  /** How the user knows it. */
  label: string;
  mostTokens: number;
  prefixes: Record<TextRole, string>;
}

export type Pooling = 'mean' | 'first' | 'last';

export interface OnnxSpec extends Described {
  kind: 'onnx';
  /** The folder that holds the tokenizer. */
  folder: string;
  graph: string;
  pooling: Pooling;
  /** A folder whose node_modules has onnxruntime-node. */
  runtime: string;
  threads?: number;
  /** The files that Sightline has downloaded. One that has been damaged since is deleted on opening. */
  downloaded?: { file: string; integrity: string }[];
}

/** It holds a key, so it goes to a worker in a message, and never into arguments, a log or a page. */
export interface EndpointSpec extends Described {
  kind: 'endpoint';
  baseUrl: string;
  model: string;
  key?: string;
  headers?: Record<string, string>;
  network?: NetworkSnapshot;
}

export type EmbedderSpec = OnnxSpec | EndpointSpec;

/** Scales in place. A vector of zeros stays as it is. */
export function toUnitLength(vector: Float32Array): Float32Array {
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0)) || 1;
  for (let index = 0; index < vector.length; index++) vector[index] = (vector[index] ?? 0) / length;
  return vector;
}
