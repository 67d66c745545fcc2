// The models that Sightline offers to download, and where a `local/…` name points.

import fs from 'node:fs';
import path from 'node:path';
import { withAbsolutePath } from '../../platform/paths.ts';
import { causeOf, Problem } from '../../protocol/problem.ts';
import { byteSize } from '../../protocol/text/figures.ts';

export interface Offer {
  id: string;
  label: string;
  note: string;
  repository: string;
  file: string;
  bytes: number;
  /** The memory, in GiB, of a computer that runs it with room for an editor and a build. */
  memory: number;
}

/** Open (Apache 2.0) models that were trained to call tools, weakest first. */
export const offers: Offer[] = [
  {
    id: 'qwen3.5-4b',
    label: 'Qwen3.5 4B',
    note: 'Questions, and small edits to one file',
    repository: 'unsloth/Qwen3.5-4B-GGUF',
    file: 'Qwen3.5-4B-Q4_K_M.gguf',
    bytes: 2_740_937_888,
    memory: 8,
  },
  {
    id: 'qwen3.5-9b',
    label: 'Qwen3.5 9B',
    note: 'Short tasks; slow without a GPU',
    repository: 'unsloth/Qwen3.5-9B-GGUF',
    file: 'Qwen3.5-9B-Q4_K_M.gguf',
    bytes: 5_680_522_464,
    memory: 16,
  },
  {
    id: 'qwen3.6-35b-a3b',
    label: 'Qwen3.6 35B-A3B',
    note: 'Tasks across several files',
    repository: 'unsloth/Qwen3.6-35B-A3B-GGUF',
    file: 'Qwen3.6-35B-A3B-UD-Q4_K_M.gguf',
    bytes: 22_134_528_992,
    memory: 32,
  },
];

/** A system reports a little less memory than is fitted. */
export const fitsIn = (offer: Offer, memoryBytes: number): boolean => offer.memory * 2 ** 30 * 0.9 <= memoryBytes;

export const offerFile = (home: string, { file }: Offer): string => path.join(home, 'models', file);

export function findOffer(id: string): Offer {
  const offer = offers.find((candidate) => candidate.id === id);
  if (offer) return offer;
  const names = offers.map((each) => `local/${each.id}`).join(', ');
  throw new Problem(
    'model.unknown',
    `There is no built-in model "${id}". Choose one of ${names}, or name a file as local/PATH.gguf.`,
  );
}

export async function expectGguf(file: string): Promise<void> {
  const start = Buffer.alloc(4);
  try {
    const handle = await fs.promises.open(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    await handle.read(start, 0, start.length, 0).finally(() => handle.close());
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const cause = code === 'ENOENT' ? 'does not exist' : `cannot be read (${causeOf(error, 'it')})`;
    throw new Problem('model.unknown', `${file} ${cause}. Choose a GGUF file.`);
  }
  if (start.toString() === 'GGUF') return;
  throw new Problem('model.unknown', `${file} is not a GGUF model. Download the model in GGUF form, or convert it.`);
}

/** The file of `local/ID`, where the id is an offer's or a path. */
export async function modelFile(home: string, id: string): Promise<string> {
  const given = withAbsolutePath(`local/${id}`, home).slice('local/'.length);
  if (path.isAbsolute(given)) return expectGguf(given).then(() => given);
  const offer = findOffer(id);
  const file = offerFile(home, offer);
  if (fs.existsSync(file)) return file;
  throw new Problem(
    'model.unknown',
    `${offer.label} is not downloaded yet (${byteSize(offer.bytes)}). Download it in Settings, or run: sightline download ${id}`,
  );
}
