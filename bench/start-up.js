// How long `sightline run` takes to send its first request, and the sandbox to start its host.
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Sandbox } from '../src/safety/sandbox/sandbox.ts';
import { Secrets } from '../src/safety/secrets/secrets.ts';
import { cleanEnvironment, scratchRepository } from '../test/support/scratch.js';
import { startScriptedServer } from '../test/support/scripted-server.js';

const rounds = 15;
const bin = fileURLToPath(new URL('../bin/sightline.js', import.meta.url));
const root = scratchRepository({ 'README.md': '# Fixture\n' });

let askedAt;
const server = await startScriptedServer(() => {
  askedAt = performance.now();
  return { text: 'Done.' };
});
const model = server.model('messages');
const env = cleanEnvironment({ ...model.env, ELECTRON_RUN_AS_NODE: '1' });

async function firstRequest() {
  const startedAt = performance.now();
  await promisify(execFile)(process.execPath, [bin, 'run', ...model.args, 'Hello'], { cwd: root, env });
  return askedAt - startedAt;
}

async function sandboxStart() {
  const places = { root, home: env.SIGHTLINE_HOME };
  const secrets = new Secrets({ ...places, ownKeys: () => [] });
  const sandbox = new Sandbox({ ...places, secrets, environment: async () => env });
  const startedAt = performance.now();
  const { available, problem } = await sandbox.status();
  const took = performance.now() - startedAt;
  await sandbox.dispose();
  if (!available) throw new Error(problem);
  return took;
}

for (const [name, measure] of Object.entries({ 'First request': firstRequest, 'Sandbox start': sandboxStart })) {
  const times = [];
  for (let round = 0; round < rounds; round++) times.push(await measure());
  const sorted = times.toSorted((a, b) => a - b).map(Math.round);
  console.log(`${name}: fastest ${sorted[0]} ms, median ${sorted[rounds >> 1]} ms`);
}
await server.close();
