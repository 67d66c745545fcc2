import { createRequire } from 'node:module';
import path from 'node:path';
import { expect, test } from 'vitest';
import { describeFolder } from '../../../src/models/embeddings/model-folder.ts';
import { openEmbedder } from '../../../src/models/embeddings/open.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.js';
import { graphFile, runtimeFiles, tokenizerFile, tokensIn } from './toy-model.js';

const plain = { 'tokenizer.json': tokenizerFile, 'model.onnx': graphFile() };
const pooling = (config) => ({ '1_Pooling/config.json': JSON.stringify(config) });

async function open(files, given) {
  const runtime = scratchFolder();
  const library = writeFiles(path.join(runtime, 'node_modules/onnxruntime-node'), runtimeFiles);
  const embedder = await openEmbedder(describeFolder(scratchFolder({ ...plain, ...files }), runtime, given));
  const pooled = async (texts, role = 'passage') => (await embedder.embed(texts, role)).map(tokensIn);
  return { embedder, pooled, shapes: createRequire(import.meta.url)(library).shapes };
}

test('gives unit vectors in the order asked, from batches of like length whose padding does not count', async () => {
  const { embedder, pooled, shapes } = await open();
  const long = 'blue '.repeat(300);
  expect(await pooled([long, 'red green', '', long, 'Red'])).toEqual(
    [' blue', ' red green', '', ' blue', ' red'].map((tokens) => `[CLS] [SEP]${tokens}`),
  );
  expect(shapes.slice(1).map(String)).toEqual(['3,4', '1,302', '1,302']);
  const [vector] = await embedder.embed(['red'], 'query');
  expect([embedder.dimensions, Math.hypot(...vector)]).toEqual([vector.length, expect.closeTo(1)]);
  await expect(embedder.embed(['red'], 'query', AbortSignal.abort(new Error('Stop')))).rejects.toThrow('Stop');
});

test.each([
  [{ pooling_mode_cls_token: true, pooling_mode_mean_tokens: false }, '[CLS]'],
  [{ pooling_mode: 'lasttoken' }, '[SEP]'],
])('pools as %j says', async (config, token) => {
  expect(await (await open(pooling(config))).pooled(['red', 'red green blue'])).toEqual([token, token]);
});

test('a text that is cut keeps its closing token', async () => {
  const { embedder, pooled } = await open({ 'sentence_bert_config.json': '{ "max_seq_length": 4 }' });
  expect([embedder.mostTokens, await pooled(['red green blue'])]).toEqual([4, ['[CLS] [SEP] red green']]);
});

test('prefixes come from the folder unless the user gives them', async () => {
  const prompts = { 'config_sentence_transformers.json': '{ "prompts": { "query": "ask " } }' };
  const { pooled } = await open(prompts, { passagePrefix: 'blue ' });
  expect([...(await pooled([''], 'query')), ...(await pooled(['']))]).toEqual(['[CLS] [SEP] ask', '[CLS] [SEP] blue']);
});

test('prefers the quantized graph, and gives it only the inputs that it takes', async () => {
  const graphs = { 'model.onnx': 'no', 'onnx/model.onnx': 'no', 'onnx/model_quantized.onnx': graphFile(['input_ids']) };
  expect(await (await open(graphs)).pooled(['red'])).toEqual(['[CLS] [SEP] red']);
});

test('the id follows whatever changes the vectors', () => {
  const folder = scratchFolder(plain);
  const idOf = (given) => describeFolder(folder, '', given).id;
  const ids = [idOf(), idOf(), idOf({ queryPrefix: 'ask ' })];
  for (const change of [pooling({ pooling_mode: 'cls' }), { 'model.onnx': 'other' }])
    ids.push(writeFiles(folder, change) && idOf());
  expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2, 3, 4]);
});

test('says what is wrong with a folder or the runtime', async () => {
  const describing = (files) => () => describeFolder(scratchFolder(files), '');
  expect(describing({ 'model.safetensors': '' })).toThrow('in ONNX form');
  expect(describing({ 'model.onnx': '' })).toThrow('has no tokenizer.json');
  expect(describing({ ...plain, ...pooling({ pooling_mode_max_tokens: true }) })).toThrow('by "max_tokens"');
  await expect(open({ 'model.onnx': 'garbage' })).rejects.toMatchObject({ code: 'embeddings.model' });
  const withoutRuntime = describeFolder(scratchFolder(plain), scratchFolder());
  await expect(openEmbedder(withoutRuntime)).rejects.toMatchObject({ code: 'embeddings.runtime' });
});
