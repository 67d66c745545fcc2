import { sightlineHome } from '../../platform/app-paths.ts';
import type { ModelTarget } from '../target.ts';
import type { Adapter } from '../wires/adapter.ts';
import type { DraftCall, DraftText } from '../wires/draft.ts';
import { modelFile } from './offers.ts';
import { isCall, localPrompt } from './prompt.ts';
import { generate, loadModel, type RunnerUse } from './runner.ts';
import type { Loaded, Piece } from './runner-api.ts';

async function useOf({ id, runner }: ModelTarget, signal: AbortSignal): Promise<RunnerUse> {
  const { contextWindow, threads, idleMinutes = 5 } = runner;
  const file = await modelFile(sightlineHome(), id);
  return { load: { file, contextWindow, threads }, idleMs: idleMinutes * 60_000, signal };
}

export const measureLocal = async (target: ModelTarget, signal: AbortSignal): Promise<Loaded> =>
  loadModel(await useOf(target, signal));

/** The grammar has a model write null for an argument that it leaves out. */
const withoutNulls = (params: unknown): string => JSON.stringify(params ?? {}, (_name, value) => value ?? undefined);

export const streamLocal: Adapter = async (attempt, { signal }, draft) => {
  const calls: DraftCall[] = [];
  let prose: DraftText | undefined;
  const add = (piece: Piece) => {
    if (piece.type === 'call') {
      const call = calls[piece.position] ?? draft.call(piece.name);
      calls[piece.position] = call;
      return draft.append(call, piece.text);
    }
    if (prose?.type !== piece.type) prose = draft.text(piece.type);
    draft.append(prose, piece.text);
  };
  const { response, cutOff, usage } = await generate(await useOf(attempt.target, signal), localPrompt(attempt), add);
  for (const [position, { name, params }] of response.filter(isCall).entries()) {
    (calls[position] ?? draft.call(name)).text = withoutNulls(params);
  }
  const stop = cutOff ? 'length' : 'end';
  return { parts: draft.parts(stop), native: response, stop, usage };
};
