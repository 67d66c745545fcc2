// From a git remote to its forge, or to the link for a new request.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { serves } from '../../../src/features/forges/accounts.ts';
import { gitHubOrigin, linkedPage, parseAddress } from '../../../src/features/forges/addresses.ts';
import { gitHubApiOf } from '../../../src/features/forges/github.ts';
import { newRequestUrl } from '../../../src/protocol/forge.ts';
import { longTest } from '../../support/length.js';
import { git, scratchFolder } from '../../support/scratch.js';
import { whereIs, writePrograms } from '../../support/sshd.js';
import { engineOn, loginWith, withRemotes } from './forge-rig.js';

test.each([
  ['https://user:password@github.com/a/b.git/', 'https://api.github.com'],
  ['git@GitHub.com:a/b.git', 'https://api.github.com'],
  ['ssh://git@ssh.github.com:443/a/b', 'https://api.github.com'],
  ['http://github.com:8080/a/b', 'https://api.github.com'],
  ['acme@acme.ghe.com:a/b.git', 'https://api.acme.ghe.com'],
  ['ssh://git@code.example:2222/a/b.git', 'https://code.example/api/v3'],
  ['http://code.example:8444/a/b', 'https://code.example:8444/api/v3'],
  ['https://github.com@code.example/a/b', 'https://code.example/api/v3'],
  ['https://github.com.example/a/b', 'https://github.com.example/api/v3'],
])('as a GitHub, %s has its API at %s', (remote, api) => {
  const address = parseAddress(remote);
  expect([gitHubApiOf(gitHubOrigin(address)).rest, address.parts]).toEqual([api, ['a', 'b']]);
});

test.each([
  '/srv/a/b.git',
  '../a/b',
  'C:/a/b',
  'file:///a/b',
  'ext::sh a/b',
  '-oX:a/b',
  'https://x.example/a/..%2Fb',
  'x.example:b',
])('%s names no forge', (remote) => expect(parseAddress(remote)).toBeUndefined());

test.each([
  ['https://x.example/git/a/b.git', true],
  ['ssh://git@x.example:2222/a/b.git', true],
  ['git@ssh.x.example:a/b.git', true],
  ['https://x.example/a/b.git', false],
  ['http://x.example/git/a/b.git', false],
  ['https://x.example:444/git/a/b.git', false],
  ['https://x.example.test/git/a/b.git', false],
])('whether a Gitea under a subpath serves %s is %s', (remote, expected) => {
  expect(serves({ url: 'https://x.example/git', aliases: ['ssh.x.example'] }, parseAddress(remote))).toBe(expected);
});

test.each([
  [
    'git@gitlab.com:a/b/c.git',
    'https://gitlab.com/a/b/c/-/merge_requests/new?merge_request%5Bsource_branch%5D=fix%2F%231&merge_request%5Btarget_branch%5D=main',
  ],
  [
    'https://me:secret@bitbucket.org/a/b.git',
    'https://bitbucket.org/a/b/pull-requests/new?source=fix%2F%231&dest=main',
  ],
  [
    'https://x.example/scm/a/b.git',
    'https://x.example/projects/a/repos/b/pull-requests?create&sourceBranch=refs%2Fheads%2Ffix%2F%231&targetBranch=refs%2Fheads%2Fmain',
  ],
  [
    'git@ssh.dev.azure.com:v3/a/My%20Shop/c',
    'https://dev.azure.com/a/My%20Shop/_git/c/pullrequestcreate?sourceRef=fix%2F%231&targetRef=main',
  ],
  ['git@git.sr.ht:~a/b', 'https://git.sr.ht/~a/b'],
])('%s gets a link', (remote, link) => {
  const { url, service } = linkedPage(parseAddress(remote));
  expect(newRequestUrl({ state: 'other', repository: { url }, service }, 'fix/#1', 'main')).toBe(link);
});

/** The real ssh with a configuration of the test's, and a `gh` that has no login. */
function userPrograms() {
  const folder = scratchFolder({ config: 'Host work\nHostName github.com\n' }, 'programs');
  return writePrograms(folder, { ssh: `exec ${whereIs('ssh')} -F ${folder}/config "$@"`, gh: 'exit 1' });
}

longTest(
  'insteadOf and an ssh alias are followed, a fork has its upstream, and a signed-out GitHub gets its link',
  async () => {
    loginWith({}, userPrograms());
    const root = withRemotes({ origin: 'short:shop.git', upstream: 'https://github.com/acme/shop' });
    git(root, 'config', 'url.git@work:me/.insteadOf', 'short:');
    const { call } = engineOn(root);
    const standing = await call('forge.standing');
    expect(standing).toMatchObject({
      state: 'signed-out',
      advice: expect.stringContaining('gh auth login --hostname github.com'),
      repository: { owner: 'acme', remote: 'upstream', fork: { owner: 'me' } },
    });
    expect(newRequestUrl(standing, 'fix/#1', 'main')).toBe(
      'https://github.com/acme/shop/compare/main...me:fix/%231?expand=1',
    );

    git(root, 'config', 'remote.origin.gh-resolved', 'base');
    expect((await call('forge.standing')).repository).toEqual({
      url: 'https://github.com/me/shop',
      host: 'github.com',
      owner: 'me',
      name: 'shop',
      remote: 'origin',
    });
    git(root, 'remote', 'set-url', 'origin', 'https://codeberg.org/me/shop');
    expect(await call('forge.standing')).toMatchObject({ state: 'signed-out', kind: 'gitea' });
    for (const name of ['origin', 'upstream']) git(root, 'remote', 'remove', name);
    expect(await call('forge.standing')).toEqual({ state: 'no-remote' });
  },
);

test("a gh in the project is never run, though PATH names it or a link to it, and the user's token stays in the engine", async () => {
  const root = withRemotes({ origin: 'https://github.com/acme/shop' });
  const planted = writePrograms(path.join(root, 'bin'), { gh: `touch ${root}/ran; echo planted` });
  const links = scratchFolder({}, 'links');
  fs.symlinkSync(path.join(planted, 'gh'), path.join(links, 'gh'));
  loginWith({}, planted, 'bin', links, writePrograms(scratchFolder(), { gh: 'echo gho_throwaway' }));
  const standing = await engineOn(root).call('forge.standing');
  expect([standing.state, fs.existsSync(path.join(root, 'ran'))]).toEqual(['ready', false]);
  expect(JSON.stringify(standing)).not.toContain('gho_');
});
