import path from 'node:path';
import { expect, test } from 'vitest';
import { foldersAbove, kindsOf } from '../../src/language-servers/kinds.ts';
import { scratchFolder } from '../support/scratch.js';

function locate(name, files, from = '.', chosen = {}) {
  const root = scratchFolder(files);
  const env = { PATH: path.join(root, 'bin'), RUSTUP_HOME: path.join(root, 'rustup') };
  const kind = kindsOf(chosen, chosen, {}).find((one) => one.name === name);
  const launch = kind.locate({ root, above: foldersAbove(path.join(root, from), root), twins: [], env });
  return launch && [launch.program, launch.folder].map((file) => path.relative(root, file));
}
const typescript = (folder, version) => ({
  [`${folder}/node_modules/typescript/package.json`]: JSON.stringify({ version }),
});

test('each package of a monorepo gets the server of its own TypeScript', () => {
  const files = { ...typescript('.', '5.9.0'), ...typescript('new', '7.0.0'), 'bin/typescript-language-server': '' };
  expect(locate('typescript', files, 'new/src')).toEqual(['new/node_modules/typescript/bin/tsc', '']);
  expect(locate('typescript', files, 'old/src')).toEqual(['bin/typescript-language-server', '']);
  expect(locate('typescript', typescript('.', '5.9.0'))).toBeUndefined();
});

test("the server in a project's Python environment comes before the machine's", () => {
  const venv = { 'api/.venv/pyvenv.cfg': '', 'api/.venv/bin/basedpyright-langserver': '' };
  const files = { ...venv, 'bin/pyright-langserver': '' };
  expect(locate('python', files, 'api/shop')).toEqual(['api/.venv/bin/basedpyright-langserver', 'api']);
  expect(locate('python', files, 'tools')).toEqual(['bin/pyright-langserver', '']);
});

test("rustup's proxy counts only with the component, and a crate is served from its workspace", () => {
  const crates = { 'rs/Cargo.toml': '[workspace]', 'rs/one/Cargo.toml': '[package]' };
  const files = { ...crates, 'bin/rustup': 'proxy', 'bin/rust-analyzer': 'proxy' };
  expect(locate('rust', files, 'rs/one/src')).toBeUndefined();
  const installed = { ...files, 'rustup/toolchains/stable/bin/rust-analyzer': 'real' };
  expect(locate('rust', installed, 'rs/one/src')).toEqual(['bin/rust-analyzer', 'rs']);
});

test('a server of the settings starts in the nearest of its roots', () => {
  const ruby = { command: 'ruby-lsp', extensions: ['.rb'], roots: ['Gemfile'] };
  const files = { 'bin/ruby-lsp': '', 'web/Gemfile': '' };
  expect(locate('ruby', files, 'web/app', { ruby })).toEqual(['bin/ruby-lsp', 'web']);
});

test('a project cannot switch on what the user has switched off', () => {
  const on = (user, inForce) => kindsOf(user, inForce, {}).flatMap(({ name, isOff }) => (isOff ? [] : name));
  expect(on(false, { go: true })).toEqual([]);
  expect(on({ go: false }, { go: true, c: false })).toEqual(['typescript', 'python', 'rust']);
});
