// Runs before each test file, so that no test can pick up the machine's keys, settings or home folder.
import fs from 'node:fs';
import fc from 'fast-check';
import { afterAll } from 'vitest';
import { cleanEnvironment, scratchRoot } from './scratch.js';

const kept = Object.entries(process.env).filter(([name]) =>
  /^(VITEST|SIGHTLINE_TEST_|ELECTRON_RUN_AS_NODE)/.test(name),
);
const clean = cleanEnvironment();
for (const name of Object.keys(process.env)) delete process.env[name];
Object.assign(process.env, clean, Object.fromEntries(kept));

fc.configureGlobal({ seed: Number(process.env.SIGHTLINE_TEST_SEED ?? 20261225) });
afterAll(() => fs.rmSync(scratchRoot, { recursive: true, force: true }));
