// The forges' contract, and signing in, against a real Gitea.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { cart, keepsTheContract, withPull } from '../features/forges/contract.js';
import { engineOn, withRemotes } from '../features/forges/forge-rig.js';
import { filesHolding } from '../support/files-holding.js';
import { startGitea } from '../support/gitea.js';
import { git, writeFiles } from '../support/scratch.js';
import { startTcpProxy } from '../support/tcp-proxy.js';

const gitea = await startGitea();
afterAll(() => gitea.close());
const { url } = gitea;
const token = gitea.tokens.author;
const events = { changes: 'REQUEST_CHANGES', approve: 'APPROVED', comment: 'COMMENT', pending: 'PENDING' };

async function start(ownToken = token) {
  const repository = await gitea.repository({ 'cart.js': cart });
  const { folder, api, name } = repository;
  const engine = engineOn(folder);
  await engine.call('forge.signIn', { url, token: ownToken, forFolder: true });

  async function push(branch, files) {
    git(folder, 'checkout', '-q', '-B', branch);
    git(writeFiles(folder, files), 'add', '-A');
    git(folder, 'commit', '-q', '-m', 'Change');
    git(folder, 'push', '-q', 'origin', branch);
    return git(folder, 'rev-parse', 'HEAD').trim();
  }

  let pendingReview;
  return {
    ...repository,
    token,
    push,
    forge: await engine.open(),
    forbidRebase: () => api('PATCH', '', { has_pull_requests: true, allow_rebase: false }),
    async addIssue({ labels = [], ...issue }) {
      const made = await Promise.all(labels.map((label) => api('POST', '/labels', { name: label, color: '#ff0000' })));
      await api('POST', '/issues', { ...issue, labels: made.map(({ id }) => id) }, 'reviewer');
    },
    comment: (number, body) => api('POST', `/issues/${number}/comments`, { body }, 'reviewer'),
    setStatus: (sha, status) => api('POST', `/statuses/${sha}`, status),
    failJob: (_, lines) => repository.failJob(lines),
    async review(number, kind, body, places, user = 'reviewer') {
      if (pendingReview) await api('DELETE', `/pulls/${number}/reviews/${pendingReview}`, undefined, user);
      const comments = places.map(({ line, removed, ...rest }) => ({
        ...rest,
        [removed ? 'old_position' : 'new_position']: line,
      }));
      const { id } = await api('POST', `/pulls/${number}/reviews`, { event: events[kind], body, comments }, user);
      pendingReview = kind === 'pending' && id;
    },
    resolve: (_, thread) => repository.resolveThread(thread.comments[0].id),
    async fork(branch, files) {
      await api('POST', '/forks', {}, 'reviewer');
      await gitea.api('PUT', `/repos/reviewer/${name}/collaborators/author`, { permission: 'write' }, 'reviewer');
      git(folder, 'remote', 'rename', 'origin', 'upstream');
      git(folder, 'remote', 'add', 'origin', `${url}/reviewer/${name}.git`);
      await push(branch, files);
      return engine.open();
    },
  };
}

keepsTheContract(start);

/** The tests of signing in change nothing in it. */
const untouched = await gitea.repository();

test('a token is checked, kept only among the keys, outlasts a restart, and can be removed', async () => {
  const { folder, name } = untouched;
  const { call, home, open } = engineOn(folder);
  const signIn = (input) => call('forge.signIn', { url, token, forFolder: true, ...input });
  expect(await call('forge.standing')).toMatchObject({ state: 'other' });
  await expect(open()).rejects.toMatchObject({ code: 'forge.signed-out' });
  await expect(signIn({ token: 'f'.repeat(40) })).rejects.toThrow('does not accept the token');
  await expect(signIn({ token: await gitea.tokenWith(['read:user', 'write:repository']) })).rejects.toThrow(
    'lacks a permission',
  );
  await expect(signIn({ url: `${url}/author` })).rejects.toThrow(/no Gitea or Forgejo at|other than its API/);
  expect(await call('forge.accounts')).toEqual([]);

  const advised = await gitea.tokenWith(['read:user', 'write:repository', 'write:issue']);
  expect(await signIn({ url: `${url}/`, token: ` ${advised}\n` })).toEqual({ url, login: 'author' });
  expect(filesHolding(home, advised).filter((file) => path.basename(file) !== 'keys.json')).toEqual([]);
  const again = engineOn(folder, home);
  const repository = { url: `${url}/author/${name}`, host: new URL(url).host, owner: 'author', name, remote: 'origin' };
  expect(await again.call('forge.standing')).toEqual({ state: 'ready', kind: 'gitea', repository });

  await call('forge.signOut', { url });
  expect([await call('forge.accounts'), filesHolding(home, advised)]).toEqual([[], []]);
  expect(await again.call('forge.standing')).toMatchObject({ state: 'other' });
});

test('a server that git reaches under another name is asked only at the address that was entered', async () => {
  const { name } = untouched;
  const other = await startTcpProxy(2);
  onTestFinished(() => other.close());
  const { call, open, home } = engineOn(withRemotes({ origin: `http://127.0.0.1:${other.port}/author/${name}.git` }));
  await call('forge.signIn', { url, token, forFolder: true });
  expect(await (await open()).describe()).toMatchObject({ defaultBranch: 'main' });

  const stranger = engineOn(withRemotes({ origin: 'http://127.0.0.1:2/some/thing.git' }), home);
  await expect(stranger.call('forge.signIn', { url, token, forFolder: true })).rejects.toThrow(
    'has no repository some/thing',
  );
  fs.writeFileSync(path.join(home, 'forges.json'), JSON.stringify({ 'http://127.0.0.1:2': { login: 'author' } }));
  expect(await stranger.call('forge.standing')).toMatchObject({ state: 'signed-out' });
});

test('a server under a subpath is found from its remote', async () => {
  const { name } = untouched;
  const front = http.createServer((request, response) => {
    if (!request.url.startsWith('/git/')) return response.writeHead(404).end();
    const options = { headers: request.headers };
    http.get(url + request.url.slice(4), options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
  });
  await once(front.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => front.close().closeAllConnections());
  const site = `http://127.0.0.1:${front.address().port}/git`;
  const { call, open } = engineOn(withRemotes({ origin: `${site}/author/${name}.git` }));
  await call('forge.signIn', { url: site, token });
  expect((await call('forge.standing')).repository).toMatchObject({ url: `${site}/author/${name}`, owner: 'author' });
  expect(await (await open()).describe()).toMatchObject({ defaultBranch: 'main' });
});

test('a token that may only read is told what it lacks when it writes', async () => {
  const world = await start(await gitea.tokenWith(['read:user', 'read:repository', 'read:issue']));
  await expect(withPull(world)).rejects.toMatchObject({
    code: 'forge.signed-out',
    message: expect.stringContaining('lacks a permission'),
  });
});

test("a reply does not publish the user's unfinished review, and a renamed repository is still read", async () => {
  const world = await start();
  const pull = await withPull(world);
  await world.review(1, 'comment', '', [{ path: 'cart.js', line: 2, body: 'Why?' }]);
  await world.review(1, 'pending', 'Mine.', [{ path: 'cart.js', line: 4, body: 'Not yet.' }], 'author');
  await world.api('PATCH', '', { name: 'renamed' });
  const [thread, ...rest] = await world.forge.threads(pull);
  expect(rest).toEqual([]);
  await expect(world.forge.reply(pull, thread, 'Because.')).rejects.toThrow('unfinished review');
  await expect(world.forge.merge(pull, 'merge')).rejects.toThrow('has moved');
});
