import { z } from 'zod';
import type { LocalModels } from '../events/models.ts';
import { command, hostCommand } from './define.ts';

const ofOffer = z.object({ id: z.string() });

export const localCommands = {
  'local.describe': command(z.object({}))<LocalModels>(),
  /** What may keep a model from running here, which is worth knowing before a download. */
  'local.warning': command(z.object({}))<string | undefined>(),
  /** Starts or resumes, and resolves to whether the model is ready. `local.describe` has the progress and any problem. */
  'local.download': command(ofOffer)<boolean>(),
  /** Stops a download, and keeps what has arrived. */
  'local.pause': command(ofOffer)(),
  /** Stops a download, and deletes the model or what has arrived of it. */
  'local.remove': command(ofOffer)(),
  /** Checks that a file is a GGUF, and returns its name as a model. */
  'local.nameFile': command(z.object({ file: z.string().min(1) }))<string>(),
  /** Returns a built-in model's name and size, and the file that a download fills. */
  'local.locate': hostCommand(ofOffer)<{ label: string; bytes: number; file: string }>(),
  /** Downloads a model and pushes the progress. Unlike `local.download`, it fails when the download does. */
  'local.fetch': hostCommand(ofOffer)(),
};
