import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { defineConfig } from 'vitest/config';
import engine from '../../vitest.config.js';

/** A skipped test fails the run, unless tests were picked by name. */
const refuseSkips = {
  onInit(vitest) {
    this.picked = Boolean(vitest.config.testNamePattern);
  },
  onTestRunEnd(files) {
    if (this.picked) return;
    for (const test of files.flatMap((file) => [...file.children.allTests('skipped')])) {
      console.error(`An integration test must not be skipped: ${test.fullName}`);
      process.exitCode = 1;
    }
  },
};

const sampled = fs.globSync('test/**/*.test.js').filter((file) => fs.readFileSync(file, 'utf8').includes('/length.js'));

/** Each test file starts with a cleared environment. One that downloads needs to know the machine's way out. */
const network = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => /^(HF_ENDPOINT|NODE_EXTRA_CA_CERTS|\w+_proxy)$/i.test(name)),
  ),
  npm_config_registry: execSync('npm config get registry', { encoding: 'utf8' }).trim(),
};

export default defineConfig({
  test: {
    ...engine.test,
    include: ['test/integration/**/*.test.js', ...sampled],
    env: { SIGHTLINE_TEST_AT_LENGTH: '1', SIGHTLINE_TEST_NETWORK: JSON.stringify(network) },
    exclude: [],
    reporters: ['default', refuseSkips],
  },
});
