// What a server on this computer says of a model as it runs it, beyond the OpenAI list.
import { z } from 'zod';
import { proxiedFetch } from '../../platform/network.ts';
import type { Endpoint } from '../target.ts';

export interface Measure {
  contextWindow?: number;
  /** False when the server would take tools and leave them out of the prompt. */
  functions?: boolean;
}

/** Resolves to nothing when the server does not answer, or not in this shape. */
type Query = <Shape extends z.ZodType>(
  path: string,
  shape: Shape,
  body?: object,
) => Promise<z.infer<Shape> | undefined>;

/** With `load`, a server that loads models on demand is asked to load this one, since only then is its window set. */
type Measurer = (query: Query, id: string, load: boolean) => Promise<Measure>;

const answerMs = 3000;
const loadMs = 290_000;
const size = z.int().positive().optional().catch(undefined);

const ollamaRunning = z.object({ models: z.array(z.object({ name: z.string(), context_length: size })) });
const lmStudioModels = z.object({ data: z.array(z.object({ id: z.string(), loaded_context_length: size })) });
const vllmModels = z.object({ data: z.array(z.object({ id: z.string(), max_model_len: size })) });
const llamaProps = z.object({
  default_generation_settings: z.object({ n_ctx: size }),
  chat_template: z.string().optional(),
  chat_template_caps: z.object({ supports_tools: z.boolean().optional() }).optional(),
});

const measurers: Record<string, Measurer> = {
  async ollama(query, id, load) {
    const running = async () =>
      (await query('/api/ps', ollamaRunning))?.models.filter(({ name }) => name === id || name === `${id}:latest`);
    let found = await running();
    // A request with no prompt loads the model and generates nothing.
    if (load && found?.length === 0 && (await query('/api/generate', z.object({}), { model: id, stream: false })))
      found = await running();
    return { contextWindow: found?.[0]?.context_length };
  },
  async lmstudio(query, id) {
    const list = await query('/api/v0/models', lmStudioModels);
    return { contextWindow: list?.data.find((model) => model.id === id)?.loaded_context_length };
  },
  async llamacpp(query, id, load) {
    const props = await query(`/props?${new URLSearchParams({ model: id, autoload: String(load) })}`, llamaProps);
    return {
      contextWindow: props?.default_generation_settings.n_ctx,
      // The server's own test misses a template that lists tools only under a system message.
      functions: /\btools\b/.test(props?.chat_template ?? '') || props?.chat_template_caps?.supports_tools,
    };
  },
  async vllm(query, id) {
    const list = await query('/v1/models', vllmModels);
    return { contextWindow: list?.data.find((model) => model.id === id)?.max_model_len };
  },
};

/** Empty for a provider that is not a local server, and for a server that does not say. */
export async function measureOnServer(
  { provider, baseUrl }: Endpoint,
  id: string,
  { key, signal, load = false }: { key?: string; signal?: AbortSignal; load?: boolean },
): Promise<Measure> {
  const root = baseUrl.replace(/(\/v1)?\/*$/, '');
  const query: Query = async (path, shape, body) => {
    const signals = [AbortSignal.timeout(body ? loadMs : answerMs), ...(signal ? [signal] : [])];
    const answer = await proxiedFetch(root + path, {
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
      headers: key ? { authorization: `Bearer ${key}` } : {},
      signal: AbortSignal.any(signals),
    })
      .then((response) => (response.ok ? response.json() : undefined))
      .catch(() => signal?.throwIfAborted());
    return shape.safeParse(answer).data;
  };
  return (await measurers[provider.id]?.(query, id, load)) ?? {};
}
