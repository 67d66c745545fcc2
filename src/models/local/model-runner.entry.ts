// The process that holds a model. It is the only place where llama.cpp is loaded.
import { ignoreFailure, serve } from '../../platform/workers.ts';
import { LoadedModel } from './loaded-model.ts';
import type { Piece, RunnerApi } from './runner-api.ts';

let model: LoadedModel;
let job = new AbortController();

const api: RunnerApi = {
  async load(options) {
    model = await LoadedModel.load(options);
    return model.describe();
  },
  generate(prompt) {
    job = new AbortController();
    return model.generate(prompt, job.signal, (piece) => ignoreFailure(engine.piece.asEvent(piece)));
  },
  abort: () => job.abort(),
};
const engine = serve<{ piece(piece: Piece): void }>(api);

// An ordinary exit would wait for llama.cpp to finish its batch.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
// Ctrl+C reaches the whole process group, and is the engine's to act on.
process.on('SIGINT', () => {});
