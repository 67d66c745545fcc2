// The process that holds a model. It is the only place where llama.cpp is loaded.
import { describeProblem } from '../../protocol/problem.ts';
import { LoadedModel } from './loaded-model.ts';
import type { FromRunner, ToRunner } from './messages.ts';

const tell = (message: FromRunner) => process.send?.(message);

let model: LoadedModel;
let job = new AbortController();

process.on('message', async (message: ToRunner) => {
  if ('abort' in message) return job.abort();
  job = new AbortController();
  try {
    if ('load' in message) {
      model = await LoadedModel.load(message.load);
      tell({ result: model.describe() });
    } else tell({ result: await model.generate(message.generate, job.signal, (piece) => tell({ piece })) });
  } catch (error) {
    tell({ problem: describeProblem(error) });
  }
});

// An ordinary exit would wait for llama.cpp to finish its batch.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
// Ctrl+C reaches the whole process group, and is the engine's to act on.
process.on('SIGINT', () => {});
