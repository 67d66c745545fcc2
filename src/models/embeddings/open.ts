import type { Embedder, EmbedderSpec } from './embedder.ts';

/**
 * Loads the embedder into this thread. An ONNX model holds the thread while it works, and a fault in its native code
 * ends the process, so open one only in a process of its own.
 */
export async function openEmbedder(spec: EmbedderSpec, signal?: AbortSignal): Promise<Embedder> {
  if (spec.kind === 'onnx') return (await import('./onnx.ts')).openOnnx(spec);
  return (await import('./endpoint.ts')).openEndpoint(spec, signal);
}
