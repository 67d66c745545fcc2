// A local model's window is set by what runs it, so it is asked for before each step.
import type { ModelRequest } from '../../protocol/events/conversation.ts';
import type { Keys } from '../keys.ts';
import type { ModelTarget } from '../target.ts';
import { type Measure, measureOnServer } from './servers.ts';

/** The last answer of each server about each model, which stands while the server is too busy to give another. */
const lastMeasures = new Map<string, Measure>();

/** Past this share of the window, the prompt leaves no room to read a file and answer. */
const crowdedShare = 0.3;

async function measure(target: ModelTarget, keys: Keys, signal: AbortSignal): Promise<Measure> {
  if (target.provider.wire === 'local') return (await import('./reply.ts')).measureLocal(target, signal);
  const place = `${target.baseUrl} ${target.id}`;
  const key = (await keys.get(target.provider.id))?.key;
  const told = await measureOnServer(target, target.id, { key, signal, load: true });
  if (told.contextWindow) lastMeasures.set(place, told);
  return lastMeasures.get(place) ?? told;
}

/** The target with the window that it really has. One that the user gave can make that smaller, and never larger. */
export async function measured(target: ModelTarget, keys: Keys, signal: AbortSignal): Promise<ModelTarget> {
  if (!target.provider.local) return target;
  const { contextWindow, functions } = await measure(target, keys, signal);
  const window = Math.min(contextWindow ?? target.info.contextWindow, target.givenWindow ?? Number.POSITIVE_INFINITY);
  return { ...target, lacksFunctions: functions === false, info: { ...target.info, contextWindow: window } };
}

export function smallWindowWarning(
  { provider, id, info: { contextWindow }, givenWindow }: ModelTarget,
  { system, tools }: Pick<ModelRequest, 'system' | 'tools'>,
): string | undefined {
  if (!provider.local) return undefined;
  const tokens = Math.round(JSON.stringify([system, tools]).length / 400) * 100;
  if (tokens < contextWindow * crowdedShare) return undefined;
  const [window, taken] = [contextWindow, tokens].map((count) => count.toLocaleString('en'));
  const remedy = contextWindow === givenWindow ? 'Raise --context-window.' : provider.widening;
  return `${id} has a window of ${window} tokens here, and the instructions and tools alone take about ${taken}. ${remedy}`;
}
