// Real package managers and test runners in the sandbox, with an empty home folder and a registry of the test's own.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/platform/shell-programs.ts';
import { allowing, localServer } from '../safety/sandbox/local-server.js';
import { scratchRepository } from '../support/scratch.js';
import { testRig } from '../workspace/shell/rig.js';

// rustup keeps its compilers under the home folder, which the tests replace.
const rustup = path.join(path.dirname(findProgram('cargo') ?? ''), '../../.rustup');
if (fs.existsSync(rustup)) process.env.RUSTUP_HOME = rustup;

// Go compiles its standard library into an empty cache, which takes ten seconds, so this one is kept between runs.
process.env.GOCACHE = path.join(os.tmpdir(), `sightline-go-cache-${os.userInfo().uid}`);

const inHome = (name) => fs.readdirSync(path.join(os.homedir(), name));

function archive(files, format, prefix = '') {
  const folder = scratchRepository(files);
  return execFileSync('git', ['archive', `--format=${format}`, `--prefix=${prefix}`, 'HEAD^{tree}'], { cwd: folder });
}

/** Runs the command in a new project. It must pass, after asking only about the registry. */
async function passes(files, command, registry) {
  const rig = testRig(scratchRepository(files));
  const { asked, permit } = allowing();
  const { output } = await rig.run(command, { permit });
  expect(output).toMatch(/\[exit 0\]$/);
  expect(asked.map(({ port }) => port)).toEqual([registry.port]);
  return output;
}

test('npm installs a package and runs the tests', async () => {
  const manifest = { name: 'double', version: '1.0.0' };
  const files = { 'package/package.json': JSON.stringify(manifest), 'package/index.js': 'module.exports = n => 2 * n' };
  const registry = await localServer((url) => {
    if (url === '/double.tgz') return archive(files, 'tar.gz');
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `${registry.url}/double.tgz` } } };
    return JSON.stringify({ name: 'double', 'dist-tags': { latest: '1.0.0' }, versions });
  });
  const project = {
    'package.json': '{ "scripts": { "test": "node --test" } }',
    'a.test.js': "require('node:test')('doubles', () => require('assert').equal(require('double')(2), 4))",
  };
  const command = `export npm_config_registry=${registry.url} npm_config_update_notifier=false
    npm install --no-audit double && npm test`;
  expect(await passes(project, command, registry)).toContain('pass 1');
  expect(inHome('.npm')).toContain('_cacache');
});

test('pip installs a package and pytest runs', async () => {
  const wheel = {
    'double.py': 'def double(n): return 2 * n\n',
    'double-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: double\nVersion: 1.0\n',
    'double-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'double-1.0.dist-info/RECORD': '',
  };
  const name = 'double-1.0-py3-none-any.whl';
  const registry = await localServer((url) =>
    url.endsWith('.whl') ? archive(wheel, 'zip') : `<a href="/${name}">.</a>`,
  );
  const project = { 'test_a.py': 'from double import double\ndef test_it(tmp_path): assert double(2) == 4\n' };
  const command = `python3 -m venv --system-site-packages --without-pip .venv && . .venv/bin/activate &&
    PIP_CONFIG_FILE=/dev/null python -m pip install --disable-pip-version-check -i ${registry.url} double &&
    PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q`;
  expect(await passes(project, command, registry)).toContain('1 passed');
});

test('go fetches a module and runs the tests', { timeout: 180_000 }, async () => {
  const module = {
    'go.mod': 'module example.test/double\n',
    'a.go': 'package double\nfunc Of(n int) int { return 2*n }',
  };
  const answers = {
    '/example.test/double/@v/v1.0.0.info': '{"Version":"v1.0.0"}',
    '/example.test/double/@v/v1.0.0.mod': module['go.mod'],
    '/example.test/double/@v/v1.0.0.zip': archive(module, 'zip', 'example.test/double@v1.0.0/'),
  };
  const registry = await localServer((url) => answers[url]);
  const project = {
    'go.mod': 'module app\ngo 1.18\nrequire example.test/double v1.0.0\n',
    'a_test.go': `package app\nimport ("testing"; "example.test/double")
      func TestOf(t *testing.T) { if double.Of(2) != 4 { t.Fail() } }`,
  };
  const command = `GOPROXY=${registry.url} GOSUMDB=off GOTOOLCHAIN=local go test -mod=mod -modcacherw -vet=off ./...`;
  expect(await passes(project, command, registry)).toMatch(/^ok\s+app/m);
  expect(inHome('go/pkg/mod')).toContain('example.test');
});

test('cargo fetches a crate and runs the tests', async () => {
  const manifest = (name) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
  const files = { 'double-1.0.0/Cargo.toml': manifest('double'), 'double-1.0.0/src/lib.rs': 'pub const TWO: u8 = 2;' };
  const crate = archive(files, 'tar.gz');
  const entry = { name: 'double', vers: '1.0.0', deps: [], features: {}, cksum: hash('sha256', crate) };
  const registry = await localServer((url) => {
    if (url === '/config.json') return JSON.stringify({ dl: `${registry.url}/crates` });
    return url.startsWith('/crates') ? crate : JSON.stringify(entry);
  });
  const project = {
    'Cargo.toml': `${manifest('app')}[dependencies]\ndouble = { version = "1", registry = "local" }\n`,
    '.cargo/config.toml': `[registries.local]\nindex = "sparse+${registry.url}/"\n`,
    'src/lib.rs': '#[test] fn two() { assert_eq!(double::TWO, 2) }',
  };
  expect(await passes(project, 'cargo test --lib', registry)).toContain('1 passed');
  expect(inHome('.cargo/registry')).toContain('cache');
});
