import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { sightline, startCommand } from '../support/command.js';
import { startEmbeddingsServer } from '../support/embeddings-server.js';
import { until } from '../support/engine.js';
import { longTest } from '../support/length.js';
import { cleanEnvironment, scratchRepository, writeFiles } from '../support/scratch.js';

const files = {
  'hooks/send.py': 'def resend_webhook(event):\n    return post(event)\n',
  'cart.py': 'def total(prices):\n    return sum(prices)\n',
};

function project(settings) {
  const [root, env] = [scratchRepository(files), cleanEnvironment()];
  if (settings) writeFiles(env.SIGHTLINE_HOME, { 'settings.json': JSON.stringify(settings) });
  const run = (args, folder = '') => sightline(args, { cwd: path.join(root, folder), env });
  const paths = async (args, folder) =>
    JSON.parse((await run(['search', '--json', ...args], folder)).stdout).map(({ path }) => path);
  return { root, env, run, paths };
}

async function withEndpoint() {
  const endpoint = await startEmbeddingsServer();
  onTestFinished(() => endpoint.close());
  return { endpoint, ...project(endpoint.settings) };
}

test('search works with no model and no index, and says so beside its JSON', async () => {
  const { code, stdout, stderr } = await project().run(['search', 'resend', 'a', 'webhook', '--json']);
  expect([code, JSON.parse(stdout)]).toEqual([
    0,
    [{ path: 'hooks/send.py', line: 1, text: files['hooks/send.py'].trim() }],
  ]);
  expect(stderr).toContain('by words alone. `sightline index` downloads');
});

longTest('search sees what changed since its last run, and keeps to the folder that it runs in', async () => {
  const { root, run, paths } = project();
  expect(await paths(['refund'])).toEqual([]);
  writeFiles(root, { 'cart.py': 'def refund(order):\n    pass\n', 'hooks/new.py': 'def refund_hook():\n    pass\n' });
  expect((await paths(['refund'])).sort()).toEqual(['cart.py', 'hooks/new.py']);
  expect(await paths(['refund'], 'hooks')).toEqual(['new.py']);
  expect(await paths(['refund', '--project', '..', '--limit', '1'], 'hooks')).toHaveLength(1);
  expect((await run(['search', 'order'])).stdout).toMatch(/^cart\.py:1 {2}refund\n +1 {2}def refund\(order\):\n/);
  expect(await run(['search', 'prices'])).toMatchObject({ code: 0, stdout: '' });
});

longTest('bad usage exits with 2', async () => {
  const { run } = project();
  const mistakes = [
    ['search', ' '],
    ['search', 'x', '--limit=0'],
    ['search', 'x', '--project=gone'],
    ['index', 'src'],
  ];
  for (const args of mistakes) expect((await run(args)).code).toBe(2);
});

longTest('after index, search finds by meaning, in a file that was changed later too', async () => {
  const { root, run, paths } = await withEndpoint();
  const built = await run(['index']);
  expect([built.code, built.stdout]).toEqual([0, '2 files are indexed, by words and by meaning.\n']);
  expect(built.stderr).not.toContain('\r');
  expect((await paths(['money']))[0]).toBe('cart.py');
  writeFiles(root, { 'gallery.py': 'def thumbnail(image):\n    return image\n' });
  expect((await paths(['picture']))[0]).toBe('gallery.py');
});

longTest('a model that fails leaves words indexed, and index exits with 1', async () => {
  const { endpoint, run, paths } = await withEndpoint();
  endpoint.fault = { status: 404, body: { error: { message: 'No such model' } } };
  const { code, stdout, stderr } = await run(['index']);
  expect([code, stdout]).toEqual([1, '2 files are indexed, by words alone.\n']);
  expect(stderr).toContain('No such model');
  expect(await paths(['webhook'])).toEqual(['hooks/send.py']);
});

longTest('search says why a model cannot be used, also before its runtime has come', async () => {
  const { stderr } = await project({ embeddings: { folder: 'no-model-here' } }).run(['search', 'webhook']);
  expect(stderr).toMatch(/by words alone\. .*no-model-here/);
});

longTest('a search that waits for the index does not send its query again and again', async () => {
  const { endpoint, root, run } = await withEndpoint();
  await run(['index']);
  writeFiles(root, Object.fromEntries(Array.from({ length: 400 }, (_, i) => [`${i}.py`, `def f${i}():\n    pass\n`])));
  Object.defineProperty(endpoint, 'hold', { get: () => sleep(100) });
  await run(['search', 'zebra']);
  expect(endpoint.texts.filter((text) => text.includes('zebra')).length).toBeOneOf([1, 2]);
});

longTest("a project's settings cannot name an endpoint, even with trust", async () => {
  const { endpoint } = await withEndpoint();
  const { root, run } = project();
  writeFiles(root, { '.sightline/settings.json': JSON.stringify(endpoint.settings) });
  expect((await run(['search', 'webhook', '--trust'])).stdout).toContain('hooks/send.py');
  expect(endpoint.requests).toEqual([]);
});

longTest('Ctrl+C ends index with 130, and the next run finishes', async () => {
  const { endpoint, root, env, run } = await withEndpoint();
  endpoint.hold = new Promise(() => {});
  const indexing = startCommand(['index'], { cwd: root, env });
  await until(() => endpoint.requests.length > 0);
  indexing.child.kill('SIGINT');
  expect((await indexing.done).code).toBe(130);
  endpoint.hold = undefined;
  expect((await run(['index'])).stdout).toContain('by words and by meaning');
});
