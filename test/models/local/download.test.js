import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Engine } from '../../../src/engine/engine.ts';
import { fitsIn, offers } from '../../../src/models/local/offers.ts';
import { sightline } from '../../support/command.js';
import { until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { cleanEnvironment, scratchFolder } from '../../support/scratch.js';
import { startHub } from './servers.js';

const [{ id, file, repository }] = offers;
const weights = () => Buffer.concat([Buffer.from('GGUF'), randomBytes(199_996)]);

async function setUp(...faults) {
  const hub = await startHub(weights(), faults);
  process.env.HF_ENDPOINT = `${hub.url}/`;
  const home = scratchFolder();
  const engine = new Engine(home);
  onTestFinished(() => engine.close().then(hub.close));
  const client = engine.connect({ attended: false });
  const send = (command) => client.call(`local.${command}`, { id });
  const offer = async () => (await send('describe')).offers[0];
  const halfway = () => until(async () => (await offer()).received === 100_000);
  const files = () => fs.readdirSync(path.join(home, 'models'));
  const isWhole = () => files().length === 1 && fs.readFileSync(path.join(home, 'models', file)).equals(hub.content);
  return { hub, client, send, offer, halfway, files, isWhole };
}

test('a download shows its size first, then its progress, and resumes where it was paused', async () => {
  const { hub, client, send, offer, halfway, files, isWhole } = await setUp('hang');
  expect(await offer()).toMatchObject({ state: 'absent', bytes: 2_740_937_888 });
  expect(hub.paths).toEqual([]);

  const first = send('download');
  await halfway();
  expect(await offer()).toMatchObject({ state: 'downloading', bytes: 200_000 });
  await send('pause');
  expect(await first).toBe(false);
  const { state, problem, received } = await offer();
  expect([state, problem]).toEqual(['paused', undefined]);
  expect(files()).not.toContain(file);

  expect(await send('download')).toBe(true);
  expect(hub.ranges).toEqual([undefined, `bytes=${received}-`]);
  expect(hub.paths[0]).toBe(`/${repository}/resolve/main/${file}`);
  expect(isWhole()).toBe(true);
  expect((await client.call('models.list', {}))[0].name).toBe(`local/${id}`);
  await send('remove');
  expect(files()).toEqual([]);
});

test.each([
  ['a server that ignores ranges', (hub) => hub.faults.push('no ranges')],
  ['a file that was replaced meanwhile', (hub) => Object.assign(hub, { content: weights() })],
])('after a dropped connection, the model is whole even with %s', async (_case, change) => {
  const { hub, send, offer, halfway, isWhole } = await setUp('hang');
  const first = send('download');
  await halfway();
  hub.drop();
  expect(await first).toBe(false);
  expect((await offer()).problem).toMatch(/stopped .* is kept/);
  change(hub);
  expect(await send('download')).toBe(true);
  expect(isWhole()).toBe(true);
  expect((await offer()).problem).toBeUndefined();
});

test('a damaged, refused or cancelled download leaves no file', async () => {
  const { hub, send, offer, halfway, files } = await setUp('damage', 'hang');
  await send('download');
  expect(await offer()).toMatchObject({ state: 'absent', problem: expect.stringContaining('damaged') });
  void send('download');
  await halfway();
  await send('remove');
  hub.status = 403;
  await send('download');
  expect((await offer()).problem).toContain('answered 403');
  expect(files()).toEqual([]);
});

test('a model fits a computer that reports a little less than its nominal memory', () => {
  const fitting = (gibibytes) => offers.filter((offer) => fitsIn(offer, gibibytes * 2 ** 30)).length;
  expect([3.8, 7.6, 15.3, 24, 31].map(fitting)).toEqual([0, 1, 2, 2, 3]);
});

longTest('run says how to get a model that is missing, and that command gets it', async () => {
  const hub = await startHub(weights());
  onTestFinished(hub.close);
  const options = { cwd: scratchFolder(), env: cleanEnvironment({ HF_ENDPOINT: hub.url }) };
  const missing = await sightline(['run', '--model', `local/${id}`, 'Hi'], options);
  expect(missing).toMatchObject({ code: 1, stderr: expect.stringContaining(`sightline download ${id}`) });
  expect(hub.paths).toEqual([]);
  expect(await sightline(['download', id], options)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('100%'),
  });
  expect(fs.readFileSync(path.join(options.env.SIGHTLINE_HOME, 'models', file)).equals(hub.content)).toBe(true);
});
