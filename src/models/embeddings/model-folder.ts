// Reads a model's folder as sentence-transformers and the hub lay it out. It loads neither the graph nor the tokenizer.
import { hash } from 'node:crypto';
import path from 'node:path';
import { z } from 'zod';
import { readJsonFile } from '../../platform/json-file.ts';
import { targetStatsOf } from '../../platform/paths.ts';
import { Problem } from '../../protocol/problem.ts';
import type { OnnxSpec, Pooling } from './embedder.ts';

/** How a model is to be used. */
export interface Reading {
  pooling: Pooling;
  mostTokens: number;
  queryPrefix: string;
  passagePrefix: string;
}

const graphs = ['onnx/model_quantized.onnx', 'onnx/model.onnx', 'model_quantized.onnx', 'model.onnx'];
/** Time and memory grow with the square of a text's length, and pieces of code are short. */
const longestText = 512;

const fieldsSchema = z.record(z.string(), z.unknown());
const promptsSchema = z.object({ prompts: z.record(z.string(), z.string()).nullish() });

const unusable = (folder: string, fault: string) => new Problem('embeddings.model', `${folder} ${fault}`);

/** Older files have a flag for each mode, and newer ones name the mode. */
const poolings: Record<string, Pooling> = {
  mean: 'mean',
  mean_tokens: 'mean',
  mean_sqrt_len_tokens: 'mean',
  cls: 'first',
  cls_token: 'first',
  lasttoken: 'last',
};

function poolingOf(folder: string): Pooling {
  const config = readJsonFile(path.join(folder, '1_Pooling/config.json'), fieldsSchema);
  if (!config) return 'mean';
  const flagged = Object.keys(config).filter((name) => name.startsWith('pooling_mode_') && config[name] === true);
  const mode = String(config.pooling_mode ?? flagged.map((name) => name.slice('pooling_mode_'.length)));
  const pooling = poolings[mode];
  if (pooling) return pooling;
  throw unusable(folder, `pools its tokens by "${mode}", which Sightline cannot do. Choose another model.`);
}

function readingOf(folder: string): Reading {
  const field = (file: string, name: string) => readJsonFile(path.join(folder, file), fieldsSchema)?.[name];
  const limits = [
    field('sentence_bert_config.json', 'max_seq_length'),
    field('tokenizer_config.json', 'model_max_length'),
    field('config.json', 'max_position_embeddings'),
  ].filter((limit) => typeof limit === 'number');
  const prompts = readJsonFile(path.join(folder, 'config_sentence_transformers.json'), promptsSchema)?.prompts ?? {};
  return {
    pooling: poolingOf(folder),
    mostTokens: Math.min(longestText, ...limits),
    queryPrefix: prompts.query ?? '',
    passagePrefix: prompts.document || prompts.passage || '',
  };
}

/** What is `given` stands in for what the folder says. A Problem says what the folder lacks. */
export function describeFolder(folder: string, runtime: string, given: Partial<Reading> = {}): OnnxSpec {
  const statsOf = (name: string) => targetStatsOf(path.join(folder, name));
  if (!statsOf('.')?.isDirectory()) throw unusable(folder, 'is not a folder. Name the folder that holds the model.');
  const graph = graphs.find((name) => statsOf(name)?.isFile());
  if (!graph) throw unusable(folder, 'has no onnx/model.onnx or model.onnx. Get the model in ONNX form, or export it.');
  if (!statsOf('tokenizer.json')?.isFile()) throw unusable(folder, 'has no tokenizer.json. Get it with the model.');
  const stated = readingOf(folder);
  const pooling = given.pooling ?? stated.pooling;
  const mostTokens = given.mostTokens ?? stated.mostTokens;
  const prefixes = {
    query: given.queryPrefix ?? stated.queryPrefix,
    passage: given.passagePrefix ?? stated.passagePrefix,
  };
  // A graph may have hundreds of megabytes, so its size and time stand in for its content.
  const stamps = [graph, 'tokenizer.json'].map(statsOf).map((stats) => [stats?.size, stats?.mtimeMs]);
  const id = idOf(stamps, pooling, mostTokens, prefixes);
  const label = path.basename(folder);
  return { kind: 'onnx', id, label, folder, graph: path.join(folder, graph), runtime, pooling, mostTokens, prefixes };
}

/** An id that is safe in a file's name. */
export const idOf = (...parts: unknown[]): string => hash('sha256', JSON.stringify(parts)).slice(0, 16);
