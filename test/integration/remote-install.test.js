// What the far side lacks is supplied, or named. Programs on its PATH play the systems that are not at hand.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startPodman } from '../support/podman.js';
import { box, connect } from '../support/remote-session.js';
import { scratchFolder } from '../support/scratch.js';
import { writePrograms } from '../support/sshd.js';

async function mirror(answer) {
  const server = http.createServer((request, response) => response.end(answer(request)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

test.each([
  [{ uname: 'echo FreeBSD amd64' }, 'box runs FreeBSD. Sightline needs Linux or macOS there.'],
  [{ uname: 'echo Linux riscv64' }, 'box has the processor riscv64. Sightline needs x86-64 or ARM64.'],
  [{ getconf: 'echo glibc 2.31' }, 'box has glibc 2.31. Sightline needs glibc 2.34 or later'],
  [{ df: 'echo Head; echo disk 9000 8000 1000 90% /' }, '.sightline-server on box, where 2 MB are free.'],
  [{ tar: 'echo "tar: No space left on device"; exit 2' }, 'on box: tar: No space left on device.'],
  [
    { node: '[ "$1" = -v ] && echo v24.0.0 || { echo "GLIBCXX not found"; exit 1; }' },
    'does not run on box: GLIBCXX not found.',
  ],
])(
  'names what is wrong with a machine that has %o',
  async (programs, message) => {
    const sshd = await box({ programs });
    expect((await connect(sshd.address('~'), { env: sshd.env }).failure()).message).toContain(message);
    expect(fs.globSync('*', { cwd: sshd.installed })).toEqual([]);
  },
  120_000,
);

test('fetches another system’s packages from the registry, and refuses one that does not match the lock', async () => {
  const asked = [];
  const registry = await mirror(({ url }) => asked.push(url) && 'Something else.');
  const sshd = await box({ programs: { uname: 'echo Darwin arm64' } });
  const client = connect(sshd.address('~'), { env: { ...sshd.env, npm_config_registry: `http://${registry}/npm/` } });
  expect((await client.failure()).message).toContain('@vscode/ripgrep-darwin-arm64 does not match its checksum');
  expect(client.progress).toContainEqual(expect.stringMatching(/image-darwin-arm64.*will do without it/));
  expect(asked.map((url) => url.replace(/[\d.]+tgz$/, ''))).toEqual(
    ['@napi-rs/image', '@napi-rs/keyring', '@parcel/watcher', '@vscode/ripgrep'].map(
      (name) => `/npm/${name}-darwin-arm64/-/${path.basename(name)}-darwin-arm64-`,
    ),
  );
}, 120_000);

describe('a container with no Node', () => {
  let podman;
  beforeAll(async () => {
    podman = await startPodman({ hasNode: false });
  }, 120_000);
  afterAll(() => podman.close(), 60_000);
  const start = (name, args) => podman.container({ name, args, project: scratchFolder() });

  test('is told of the programs that it lacks, and of a home that cannot be written', async () => {
    const bare = await start('bare');
    await bare.sh('rm /usr/bin/git /usr/bin/tar');
    expect((await connect(bare.address, { env: podman.env }).failure()).message).toMatch(/^bare lacks git, tar\./);
    const locked = await start('locked', ['--env=HOME=/proc']);
    expect((await connect(locked.address, { env: podman.env }).failure()).code).toBe('remote.folder');
  }, 120_000);

  test('gets the release from a mirror, if its checksum is right', async () => {
    const name = 'node-v24.1.0-linux-arm64';
    const folder = scratchFolder();
    writePrograms(path.join(folder, name, 'bin'), { node: 'echo v24.1.0' });
    const release = execFileSync('tar', ['-czf', '-', '-C', folder, name]);
    let sum = '0'.repeat(64);
    const host = await mirror(({ url }) =>
      url.endsWith(`/latest-v24.x/${name}.tar.gz`) ? release : `${sum}  ${name}.tar.gz\n`,
    );
    const other = await start('other');
    await other.sh(
      `cd /usr/bin; rm uname; echo 'echo Linux aarch64' > uname; echo 'echo v18.1.0' > node; chmod +x uname node`,
    );
    const env = { ...podman.env, NODEJS_ORG_MIRROR: `http://${host}` };
    expect((await connect(other.address, { env }).failure()).message).toMatch(
      /^other has Node 18.1.0, and none could be supplied. Install Node 22.14 .*\n.*does not match its checksum/,
    );
    sum = hash('sha256', release);
    expect((await connect(other.address, { env }).failure()).message).toMatch(
      /^@vscode\/ripgrep-linux-arm64 could not be downloaded/,
    );
    expect(await other.sh('~/.sightline-server/node-Linux-aarch64/node')).toBe('v24.1.0');
  }, 120_000);

  test('gets this computer’s own runtime when no mirror answers', async () => {
    const client = connect((await start('plain')).address, { env: podman.env });
    expect(await client.describe()).toEqual({ root: '/project' });
    expect(client.progress).toContain('Installing Node on plain');
  }, 240_000);
});
