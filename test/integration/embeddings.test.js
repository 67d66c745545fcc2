// The real ONNX Runtime from npm's registry, and the real default model from the hub. Both are kept between runs.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { build } from 'rolldown';
import { expect, onTestFinished, test, vi } from 'vitest';
import { embedderOf } from '../../src/models/embeddings/choice.ts';
import { downloadEmbeddings } from '../../src/models/embeddings/download.ts';
import { onnxRuntime } from '../../src/models/embeddings/onnx-runtime.ts';
import { Keys } from '../../src/models/keys.ts';
import { runtimeFolder, sizesIn, thisSystem } from '../../src/platform/runtimes/runtime.ts';
import { cleanEnvironment, scratchFolder } from '../support/scratch.js';
import { prefix } from './packages.js';

const home = path.join(prefix, 'embeddings');

/** Each question has no word of its answer. */
const pairs = [
  [
    'try a failed request again after a while',
    'function retryWithBackoff(send) { await sleep(delay * 2 ** attempt); }',
  ],
  ['make a photo smaller', 'def resize_image(image, width, height): return image.thumbnail((width, height))'],
  ['is the user allowed to log in', 'func verifyPassword(account, password) bool { return bcrypt.Compare(hash) }'],
];

/** Vitest's loader is not there in another process, so the embedder is bundled as the build bundles it. */
async function embedderScript() {
  const dir = scratchFolder({ 'package.json': '{ "type": "module" }' });
  const input = path.join(import.meta.dirname, '../../src/models/embeddings/open.ts');
  fs.symlinkSync(path.join(import.meta.dirname, '../../node_modules'), path.join(dir, 'node_modules'), 'junction');
  await build({ input, platform: 'node', external: /^[\w@]/, logLevel: 'silent', output: { dir } });
  return `
    const [spec, pairs] = JSON.parse(process.argv[1]);
    const embedder = await (await import('${pathToFileURL(path.join(dir, 'open.js'))}')).openEmbedder(spec);
    const questions = await embedder.embed(pairs.map(([question]) => question), 'query');
    const answers = await embedder.embed([...pairs.map(([, answer]) => answer), 'word '.repeat(5000), ''], 'passage');
    await embedder.close();
    const near = questions.map((one) => answers.map((other) => one.reduce((sum, value, at) => sum + value * other[at], 0)));
    console.log(JSON.stringify({ near, length: Math.hypot(...answers[0]), electron: 'electron' in process.versions }));`;
}

test('the default model puts a question nearest to its answer, on Node and on Electron', {
  timeout: 600_000,
}, async () => {
  for (const [name, value] of Object.entries(JSON.parse(process.env.SIGHTLINE_TEST_NETWORK))) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  await downloadEmbeddings(home, 'default', { signal: new AbortController().signal, onProgress() {} });
  const kept = Object.values(sizesIn(runtimeFolder(home, onnxRuntime))).reduce((sum, size) => sum + size);
  expect(kept / onnxRuntime.systems[thisSystem]).toBeCloseTo(1, 1);

  const given = JSON.stringify([await embedderOf(home, new Keys(home)), pairs]);
  const args = ['--input-type=module', '--eval', await embedderScript(), given];
  const env = cleanEnvironment({ ELECTRON_RUN_AS_NODE: '1' });
  for (const program of ['node', process.env.SIGHTLINE_TEST_ELECTRON]) {
    const { near, length, electron } = JSON.parse((await promisify(execFile)(program, args, { env })).stdout);
    expect(near.map((row) => row.indexOf(Math.max(...row)))).toEqual([0, 1, 2]);
    expect([length, electron]).toEqual([expect.closeTo(1, 4), program !== 'node']);
    // The library's telemetry would keep its id and its queue there.
    expect(fs.readdirSync(env.HOME)).toEqual(['.gitconfig']);
  }
});
