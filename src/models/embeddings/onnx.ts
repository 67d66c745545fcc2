// Runs an embedding model on this computer, with ONNX Runtime.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import type * as Onnx from 'onnxruntime-common';
import { hasIntegrity } from '../../platform/downloads.ts';
import { causeOf, Problem } from '../../protocol/problem.ts';
import { type Embedder, type OnnxSpec, type Pooling, toUnitLength } from './embedder.ts';

/** A batch holds the thread, and so a query that waits behind it. Larger ones are no faster on a CPU. */
const batchTokens = 512;
/** Hardly any token is longer, so the rest of a text need not be tokenized. */
const charactersPerToken = 16;

/** The user's editor and build keep most of the cores. */
const fewThreads = () => Math.max(1, Math.min(4, Math.floor(os.availableParallelism() / 2)));

/** Gives a function from a text to its tokens. A text that is cut keeps the tokens that close it. */
function tokenizerOf({ folder, mostTokens }: OnnxSpec): (text: string) => number[] {
  const read = (name: string) => JSON.parse(fs.readFileSync(path.join(folder, name), 'utf8'));
  const hasConfig = fs.existsSync(path.join(folder, 'tokenizer_config.json'));
  const tokenizer = new Tokenizer(read('tokenizer.json'), hasConfig ? read('tokenizer_config.json') : {});
  const framed = tokenizer.encode('a').ids;
  const bare = tokenizer.encode('a', { add_special_tokens: false }).ids;
  const closing = framed.slice(framed.lastIndexOf(bare.at(-1) ?? -1) + 1);
  return (text) => {
    const { ids } = tokenizer.encode(text.slice(0, mostTokens * charactersPerToken));
    if (ids.length === 0) return framed;
    return ids.length > mostTokens ? [...ids.slice(0, mostTokens - closing.length), ...closing] : ids;
  };
}

/** Texts of like length go together, since each is padded to the longest of its batch. */
function batchesOf<Row extends { ids: number[] }>(rows: Row[]): Row[][] {
  const batches: Row[][] = [];
  for (const row of rows.toSorted((one, other) => one.ids.length - other.ids.length)) {
    const last = batches.at(-1);
    if (last && (last.length + 1) * row.ids.length <= batchTokens) last.push(row);
    else batches.push([row]);
  }
  return batches;
}

/** The vector of one row. Some graphs have pooled their tokens already. */
function pooled({ data, dims }: Onnx.Tensor, row: number, length: number, pooling: Pooling): Float32Array {
  const values = data as Float32Array;
  const size = dims.at(-1) ?? 0;
  if (dims.length === 2) return values.slice(row * size, (row + 1) * size);
  const [from, to] = { mean: [0, length], first: [0, 1], last: [length - 1, length] }[pooling] as [number, number];
  const sum = new Float32Array(size);
  for (let token = from; token < to; token++) {
    const start = (row * (dims[1] ?? 0) + token) * size;
    for (let index = 0; index < size; index++) sum[index] = (sum[index] ?? 0) + (values[start + index] ?? 0);
  }
  return sum;
}

function loadRuntime(folder: string): typeof Onnx {
  // Without this, the library stores an id for the computer and reports its use to Microsoft.
  process.env.ORT_DISABLE_TELEMETRY = '1';
  try {
    return createRequire(import.meta.url)(path.join(folder, 'node_modules/onnxruntime-node'));
  } catch (error) {
    throw new Problem(
      'embeddings.runtime',
      `ONNX Runtime does not load on this system (${causeOf(error).split('\n')[0]}). In Settings, under Code search, remove the download and fetch it again, or name an endpoint.`,
    );
  }
}

async function load(spec: OnnxSpec, { InferenceSession, Tensor }: typeof Onnx): Promise<Embedder> {
  const tokenize = tokenizerOf(spec);
  const session = await InferenceSession.create(spec.graph, {
    intraOpNumThreads: spec.threads ?? fewThreads(),
    interOpNumThreads: 1,
    logSeverityLevel: 4,
    // Idle threads would otherwise spin, and take the cores that they were to leave.
    extra: { session: { intra_op: { allow_spinning: '0' } } },
  });
  const { inputNames, outputNames } = session;
  const output = ['sentence_embedding', 'last_hidden_state'].find((name) => outputNames.includes(name));

  async function run(rows: number[][]): Promise<Float32Array[]> {
    const width = Math.max(...rows.map((ids) => ids.length));
    const inputs: Record<string, (id: number, position: number) => number> = {
      input_ids: (id) => id,
      attention_mask: () => 1,
      token_type_ids: () => 0,
      position_ids: (_, position) => position,
    };
    const feeds = Object.entries(inputs)
      .filter(([name]) => inputNames.includes(name))
      .map(([name, value]) => {
        const cells = new BigInt64Array(rows.length * width);
        for (const [row, ids] of rows.entries()) cells.set(ids.map(value).map(BigInt), row * width);
        return [name, new Tensor('int64', cells, [rows.length, width])];
      });
    const [result] = Object.values(await session.run(Object.fromEntries(feeds), [output ?? outputNames[0] ?? '']));
    if (result?.type !== 'float32') throw new Error('its output is not in 32-bit floats');
    return rows.map((ids, row) => toUnitLength(pooled(result, row, ids.length, spec.pooling)));
  }

  const [sample] = await run([tokenize('a')]);
  return {
    id: spec.id,
    dimensions: sample?.length ?? 0,
    mostTokens: spec.mostTokens,
    async embed(texts, role, signal) {
      const vectors = new Array<Float32Array>(texts.length);
      const rows = texts.map((text, place) => ({ place, ids: tokenize(spec.prefixes[role] + text) }));
      for (const batch of batchesOf(rows)) {
        signal?.throwIfAborted();
        const found = await run(batch.map(({ ids }) => ids)).catch((error) => {
          throw unusable(spec, error);
        });
        for (const [row, { place }] of batch.entries()) vectors[place] = found[row] as Float32Array;
      }
      return vectors;
    },
    close: () => session.release(),
  };
}

const unusable = ({ folder }: OnnxSpec, error: unknown) =>
  new Problem(
    'embeddings.model',
    `The model in ${folder} cannot be used (${causeOf(error)}). In Settings, under Code search, download it again or choose another.`,
  );

/** Damaged weights may load, and give vectors that mean nothing. */
async function expectIntact({ label, downloaded = [] }: OnnxSpec): Promise<void> {
  for (const { file, integrity } of downloaded) {
    if (await hasIntegrity(file, integrity)) continue;
    await fs.promises.rm(file, { force: true });
    throw new Problem(
      'embeddings.model',
      `A file of ${label} was damaged. Download it again in Settings, under Code search, or with \`sightline index\`.`,
    );
  }
}

export async function openOnnx(spec: OnnxSpec): Promise<Embedder> {
  try {
    await expectIntact(spec);
    return await load(spec, loadRuntime(spec.runtime));
  } catch (error) {
    throw error instanceof Problem ? error : unusable(spec, error);
  }
}
