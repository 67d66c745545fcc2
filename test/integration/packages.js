import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

/**
 * The Debian packages that the integration tests need, each with a shell command that passes where it is not needed.
 * So a toolchain from another source, such as rustup or pyenv, is used as it is.
 */
export const packages = {
  bubblewrap: 'command -v bwrap',
  // Debian 12's plain `cargo` is too old for sparse registries.
  'cargo-web': 'cargo --version',
  chromium: 'command -v chromium',
  clangd: 'command -v clangd',
  direnv: 'command -v direnv',
  fish: 'command -v fish',
  gnupg: 'command -v gpg',
  'golang-go': 'command -v go',
  lsof: 'command -v lsof',
  maven: 'command -v mvn',
  'openssh-client': 'command -v ssh',
  'openssh-server': 'test -x /usr/sbin/sshd',
  podman: 'command -v podman',
  procps: 'command -v ps',
  'python3-pip': 'python3 -c "import pip"',
  'python3-pytest': 'python3 -c "import pytest"',
  'python3-venv': 'python3 -c "import ensurepip"',
  runc: 'command -v runc',
  socat: 'command -v socat',
  tcsh: 'command -v tcsh',
};

/** Programs that Debian lacks, and GitHub's description of its API, as their makers publish them on npm. */
export const npmPackages = [
  'mise@2026.9.15',
  '@devcontainers/cli@0.91.0',
  '@octokit/openapi@24.0.0',
  'pyright@1.1.414',
  'typescript@5.9.3',
  'typescript-language-server@5.3.0',
];

/** Programs from conda-forge, with their versions. One that is on PATH is used as it is. */
export const condaPackages = { gitea: '1.25', gh: '2', gopls: '0.20' };

/** Where the packages from npm and conda-forge are installed. */
export const prefix = fileURLToPath(new URL('../../node_modules/.cache/integration', import.meta.url));

/** conda-forge's folder stays off PATH, since it also holds a git and a curl. */
export const findCondaProgram = (name) =>
  [...process.env.PATH.split(path.delimiter), path.join(prefix, 'conda/bin')]
    .map((folder) => path.join(folder, name))
    .find((file) => fs.existsSync(file));

export function condaProgram(name) {
  const file = findCondaProgram(name);
  if (!file) throw new Error(`${name} is missing. Put it on PATH, or let "npm run test:integration" install it.`);
  return file;
}
