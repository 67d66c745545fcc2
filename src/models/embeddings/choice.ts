// Which embedder the user has chosen, and whether it is ready.
import os from 'node:os';
import path from 'node:path';
import { sha256Integrity } from '../../platform/downloads.ts';
import { readJsonFile } from '../../platform/json-file.ts';
import { snapshotFor } from '../../platform/network/proxies.ts';
import { resolvePath, targetStatsOf } from '../../platform/paths.ts';
import { hasRuntime, runtimeFolder } from '../../platform/runtimes/runtime.ts';
import { type EmbeddingsSettings, embeddingsUse } from '../../protocol/embeddings.ts';
import { Problem } from '../../protocol/problem.ts';
import { type Settings, settingsSchema } from '../../protocol/settings.ts';
import { credentialsFor } from '../credentials.ts';
import type { Keys } from '../keys.ts';
import { type Endpoint, resolveEndpoint } from '../target.ts';
import { defaultModel, type HubModel } from './default-model.ts';
import type { EmbedderSpec, EndpointSpec, OnnxSpec } from './embedder.ts';
import { describeFolder, idOf } from './model-folder.ts';
import { onnxRuntime } from './onnx-runtime.ts';

const endpointTokens = 512;

const lacking = (what: string) =>
  new Problem('embeddings.settings', `Search by meaning needs ${what}. Give it in Settings, under Code search.`);

/** A project's settings are never read here, so that no project can have its code, or a key, sent anywhere. */
export const ownSettings = (home: string): Settings =>
  readJsonFile(path.join(home, 'settings.json'), settingsSchema) ?? {};

export const hubModelFolder = (home: string, { label, revision }: HubModel): string =>
  path.join(home, 'models', 'embeddings', `${label}-${revision.slice(0, 8)}`);

/** A file gets its name only once it has been checked, so one of another size was damaged later. */
export const missingFiles = (home: string, model: HubModel): HubModel['files'] =>
  model.files.filter(({ name, bytes }) => targetStatsOf(path.join(hubModelFolder(home, model), name))?.size !== bytes);

function hubModelSpec(home: string, model: HubModel): OnnxSpec {
  const spec = describeFolder(hubModelFolder(home, model), runtimeFolder(home, onnxRuntime), model.reading);
  const downloaded = model.files.map(({ name, sha256 }) => ({
    file: path.join(spec.folder, name),
    integrity: sha256Integrity(sha256),
  }));
  // The checksums name it, so that an index outlives a removal and a second download.
  return { ...spec, label: model.label, id: idOf(model.files, model.reading), downloaded };
}

export function folderSpec(home: string, { folder, queryPrefix, passagePrefix }: EmbeddingsSettings): OnnxSpec {
  if (!folder) throw lacking('a model’s folder');
  const runtime = runtimeFolder(home, onnxRuntime);
  return describeFolder(resolvePath(os.homedir(), folder), runtime, { queryPrefix, passagePrefix });
}

/** A key is kept by its server, so that a change of address never sends it to another. */
export const endpointKeyId = (baseUrl: string): string => `embeddings ${new URL(baseUrl).origin}`;

/** Where code would be sent. It reads no key. */
export function endpointOf(settings: Settings): Endpoint {
  const { provider, baseUrl, model } = settings.embeddings ?? {};
  if (!provider && !baseUrl) throw lacking('the endpoint’s address');
  if (!model) throw lacking('the name of the endpoint’s model');
  if (!provider) return resolveEndpoint('compatible', baseUrl, {});
  const endpoint = resolveEndpoint(provider, undefined, settings);
  const { wire, account, label } = endpoint.provider;
  if (wire !== 'messages' && wire !== 'local' && account !== 'chatgpt') return endpoint;
  throw new Problem('embeddings.settings', `${label} has no embeddings API. Choose another provider, or an address.`);
}

export async function endpointSpec(settings: Settings, keys: Keys): Promise<EndpointSpec> {
  const { provider, model = '', queryPrefix = '', passagePrefix = '' } = settings.embeddings ?? {};
  const endpoint = endpointOf(settings);
  const { baseUrl } = endpoint;
  const { key, headers } = provider
    ? await credentialsFor(endpoint, keys)
    : { key: (await keys.get(endpointKeyId(baseUrl), []))?.key, headers: undefined };
  const prefixes = { query: queryPrefix, passage: passagePrefix };
  const id = idOf(baseUrl.replace(/\/+$/, ''), model, prefixes);
  const network = await snapshotFor(new URL(baseUrl));
  return {
    kind: 'endpoint',
    id,
    label: model,
    mostTokens: endpointTokens,
    prefixes,
    baseUrl,
    model,
    key,
    headers,
    network,
  };
}

const retryMs = 30_000;
let failure: { of: string; at: number; error: unknown } | undefined;

/** The index asks every second, and a provider's key command that fails may open a browser each time. */
async function endpointUnlessFailed(home: string, settings: Settings, keys: Keys): Promise<EndpointSpec> {
  const of = JSON.stringify([home, settings]);
  if (failure?.of === of && performance.now() - failure.at < retryMs) throw failure.error;
  return endpointSpec(settings, keys).catch((error) => {
    if (settings.providers?.[settings.embeddings?.provider ?? '']?.keyCommand)
      failure = { of, at: performance.now(), error };
    throw error;
  });
}

/**
 * Undefined while search by meaning is off, or what it needs has not been downloaded. A folder or an endpoint that is
 * set up wrongly is a Problem. It makes no request and loads no model.
 */
export async function embedderOf(home: string, keys: Keys): Promise<EmbedderSpec | undefined> {
  const settings = ownSettings(home);
  const use = embeddingsUse(settings.embeddings);
  if (use === 'endpoint') return endpointUnlessFailed(home, settings, keys);
  if (use === 'off' || !hasRuntime(home, onnxRuntime)) return undefined;
  if (use === 'folder') return folderSpec(home, settings.embeddings ?? {});
  return missingFiles(home, defaultModel).length > 0 ? undefined : hubModelSpec(home, defaultModel);
}
