// The commands for the model behind search by meaning.
import { endpointKeyId, endpointOf, endpointSpec, folderSpec, ownSettings } from '../../models/embeddings/choice.ts';
import { defaultModel } from '../../models/embeddings/default-model.ts';
import {
  downloadEmbeddings,
  downloadingElsewhere,
  downloadState,
  isDownloading,
  type Need,
  removeEmbeddings,
  storedBytes,
} from '../../models/embeddings/download.ts';
import { openEmbedder } from '../../models/embeddings/open.ts';
import { checkedKey } from '../../models/keys.ts';
import type { embeddingsCommands } from '../../protocol/commands/embeddings.ts';
import { type EmbeddingsStatus, embeddingsUse } from '../../protocol/embeddings.ts';
import { describeProblem, Problem } from '../../protocol/problem.ts';
import type { Settings } from '../../protocol/settings.ts';
import type { Caller, Handlers } from '../caller.ts';

interface Download {
  need: Need;
  stop: AbortController;
  done: Promise<void>;
}

/** Both maps are keyed by the home. A download outlives the window that started it. */
const downloads = new Map<string, Download>();
const problems = new Map<string, string>();

const changed = ({ broadcast }: Caller) => broadcast({ channel: 'embeddings' });

function startDownload(need: Need, caller: Caller): Download {
  const { home } = caller;
  const stop = new AbortController();
  problems.delete(home);
  const done = downloadEmbeddings(home, need, { signal: stop.signal, onProgress() {} })
    .catch((error) => {
      if (!stop.signal.aborted) problems.set(home, describeProblem(error).message);
      throw error;
    })
    .finally(() => {
      downloads.delete(home);
      changed(caller);
    });
  const download = { need, stop, done };
  downloads.set(home, download);
  changed(caller);
  return download;
}

/** Fetches whatever the user's choice of model needs, or joins the download that is under way. */
async function fetchEmbeddingModel(caller: Caller): Promise<void> {
  const { embeddings = {} } = ownSettings(caller.home);
  const use = embeddingsUse(embeddings);
  if (use === 'off' || use === 'endpoint') return;
  // A folder that cannot be used is not worth a runtime.
  if (use === 'folder') folderSpec(caller.home, embeddings);
  const { need, done } = downloads.get(caller.home) ?? startDownload(use, caller);
  await done;
  if (need === 'folder' && use === 'default') await fetchEmbeddingModel(caller);
}

async function stopDownload({ home }: Caller): Promise<void> {
  const download = downloads.get(home);
  download?.stop.abort(new Problem('download.cancelled', 'The download was stopped. What has arrived is kept.'));
  await download?.done.catch(() => {});
  problems.delete(home);
}

async function standing(settings: Settings, { home, keys }: Caller): Promise<Partial<EmbeddingsStatus>> {
  const { embeddings = {} } = settings;
  const use = embeddingsUse(embeddings);
  if (use === 'off') return { state: 'off' };
  if (use === 'endpoint') {
    const { baseUrl } = endpointOf(settings);
    const keySource = embeddings.provider ? undefined : (await keys.stored(endpointKeyId(baseUrl)))?.source;
    return { state: 'ready', label: embeddings.model, sentTo: new URL(baseUrl).host, keySource };
  }
  const label = use === 'folder' ? folderSpec(home, embeddings).label : defaultModel.label;
  const download = downloadState(home, use);
  if (download.missing.length === 0) return { state: 'ready', label, ...download };
  const state = downloads.has(home) || isDownloading(home) ? 'downloading' : 'absent';
  return { state, label, ...download, problem: problems.get(home) };
}

export const embeddingsHandlers: Handlers<typeof embeddingsCommands> = {
  async 'embeddings.status'(_, caller) {
    const settings = ownSettings(caller.home);
    const found = await standing(settings, caller).catch((error) => ({ problem: describeProblem(error).message }));
    const use = embeddingsUse(settings.embeddings);
    return {
      use,
      state: 'unusable',
      missing: [],
      received: 0,
      bytes: 0,
      storedBytes: storedBytes(caller.home),
      ...found,
    };
  },

  async 'embeddings.download'(_, caller) {
    try {
      await fetchEmbeddingModel(caller);
    } catch (error) {
      if (error instanceof Problem) return false;
      throw error;
    }
    for (const { workdir } of caller.projects.values()) workdir.codeIndex.warm();
    return true;
  },

  async 'embeddings.cancel'(_, caller) {
    await stopDownload(caller);
    if (isDownloading(caller.home)) throw downloadingElsewhere();
  },

  async 'embeddings.remove'(_, caller) {
    await stopDownload(caller);
    await removeEmbeddings(caller.home).finally(() => changed(caller));
  },

  async 'embeddings.useEndpoint'({ provider, baseUrl, model, key: typed }, caller) {
    const { keys, settings, broadcast } = caller;
    const saved = settings.read();
    const embeddings = { ...saved.embeddings, use: 'endpoint' as const, provider, baseUrl, model };
    const spec = await endpointSpec({ ...saved, embeddings }, keys);
    const key = typed && !provider && checkedKey(typed);
    const embedder = await openEmbedder(key ? { ...spec, key } : spec);
    await embedder.close();
    if (key) await keys.store(endpointKeyId(spec.baseUrl), key);
    settings.write(['embeddings'], embeddings);
    broadcast({ channel: 'stale', topic: 'settings' });
    changed(caller);
    return { dimensions: embedder.dimensions };
  },

  async 'embeddings.removeKey'(_, caller) {
    await caller.keys.discard(endpointKeyId(endpointOf(ownSettings(caller.home)).baseUrl), 'embeddings');
    changed(caller);
  },
};
