// A model and a runtime that are small enough for a quick test, and a hub and a registry that serve them.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { create } from 'tar';
import { onTestFinished, vi } from 'vitest';
import { defaultModel } from '../../../src/models/embeddings/default-model.ts';
import { onnxRuntime } from '../../../src/models/embeddings/onnx-runtime.ts';
import { scratchFolder } from '../../support/scratch.js';
import { listen } from '../local/servers.js';

export const words = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', 'a', 'red', 'green', 'blue', 'ask'];
const vocab = Object.fromEntries(words.map((word, id) => [word, id]));

export const tokenizerFile = JSON.stringify({
  added_tokens: [],
  normalizer: { type: 'Lowercase' },
  pre_tokenizer: { type: 'BertPreTokenizer' },
  post_processor: { type: 'BertProcessing', cls: ['[CLS]', 2], sep: ['[SEP]', 3] },
  decoder: null,
  model: { type: 'WordPiece', unk_token: '[UNK]', continuing_subword_prefix: '##', vocab },
});

/** A toy graph is the list of its inputs. */
export const graphFile = (inputs = ['input_ids', 'attention_mask', 'token_type_ids']) => JSON.stringify(inputs);

/** Each token's state is 1 at its own id, so a vector shows which tokens were pooled. It notes each batch's shape. */
export const runtimeFiles = {
  'package.json': '{ "main": "dist/index.js" }',
  'dist/index.js': `
    exports.shapes = [];
    exports.Tensor = class { constructor(type, data, dims) { Object.assign(this, { type, data, dims }); } };
    exports.InferenceSession = { async create(file) {
      const inputNames = JSON.parse(require('node:fs').readFileSync(file, 'utf8'));
      async function run(feeds) {
        require('node:assert').deepEqual(Object.keys(feeds), inputNames);
        const { data: ids, dims } = feeds.input_ids;
        exports.shapes.push(dims);
        const data = new Float32Array(ids.length * ${words.length});
        ids.forEach((id, place) => { data[place * ${words.length} + Number(id)] = 1; });
        return { last_hidden_state: { type: 'float32', data, dims: [...dims, ${words.length}] } };
      }
      return { inputNames, outputNames: ['last_hidden_state'], run, async release() {} };
    } };`,
};

export const tokensIn = (vector) => words.filter((_, id) => vector[id] > 0).join(' ');

export const ownBinding = `bin/napi-v6/${process.platform}/${process.arch}/binding.node`;
export const otherBinding = 'bin/napi-v6/other/system/binding.node';

function archive() {
  const files = { ...runtimeFiles, [ownBinding]: 'own', [otherBinding]: 'other', 'script/install.js': '' };
  const cwd = path.dirname(scratchFolder(files, 'package'));
  create({ cwd, gzip: true, sync: true, file: path.join(cwd, 'package.tgz') }, ['package']);
  return fs.readFileSync(path.join(cwd, 'package.tgz'));
}

/** Sets fields of a module's table for the length of the test. */
export function pin(table, fields) {
  const before = { ...table };
  Object.assign(table, fields);
  onTestFinished(() => void Object.assign(table, before));
}

/**
 * Pins the toys in place of the real model and runtime, and serves them as the hub and the registry. `faults` holds, by
 * a file's last name, what its next download meets: 'hang', 'damage' or a status. `release` ends a hang.
 */
export async function serveToys() {
  const model = { 'tokenizer.json': Buffer.from(tokenizerFile), 'onnx/model.onnx': Buffer.from(graphFile()) };
  const tarball = archive();
  const integrity = `sha512-${hash('sha512', tarball, 'base64')}`;
  pin(onnxRuntime, { packages: [{ name: 'onnxruntime-node', version: '1.0.0', integrity, bytes: tarball.length }] });
  const files = Object.entries(model).map(([name, body]) => ({
    name,
    bytes: body.length,
    sha256: hash('sha256', body),
  }));
  pin(defaultModel, { label: 'toy', repository: 'maker/toy', revision: 'c0ffee', files, reading: {} });
  const served = {
    ...Object.fromEntries(Object.entries(model).map(([name, body]) => [`/hub/maker/toy/resolve/c0ffee/${name}`, body])),
    '/npm/onnxruntime-node/-/onnxruntime-node-1.0.0.tgz': tarball,
  };
  const state = { faults: {}, asked: [], bytes: Object.values(served).reduce((sum, { length }) => sum + length, 0) };
  const server = await listen(({ url, headers: { range } }, response) => {
    const name = path.posix.basename(url).replace(/^onnxruntime.*/, 'runtime');
    state.asked.push(range ? `${name} ${range}` : name);
    const fault = served[url] ? state.faults[name] : 404;
    delete state.faults[name];
    if (typeof fault === 'number') return response.writeHead(fault).end();
    const rest = Buffer.from(served[url].subarray(Number(/\d+/.exec(range ?? '0'))));
    if (fault === 'damage') rest[0] ^= 1;
    response.writeHead(range ? 206 : 200, { 'content-length': rest.length });
    if (fault !== 'hang') return response.end(rest);
    response.write(rest.subarray(0, 100));
    state.release = () => response.end(rest.subarray(100));
  });
  vi.stubEnv('HF_ENDPOINT', `${server.url}/hub`).stubEnv('npm_config_registry', `${server.url}/npm/`);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close();
  });
  return Object.assign(state, { runtimeBytes: tarball.length });
}
