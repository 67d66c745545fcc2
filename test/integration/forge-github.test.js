// The forges' contract against a GitHub that is held to its published description, and the login of the real `gh`.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, afterEach, describe, expect, test } from 'vitest';
import { gitHubForge } from '../../src/features/forges/github.ts';
import { keepsTheContract, withPull } from '../features/forges/contract.js';
import { engineOn, ghConfig, loginWith, withRemotes } from '../features/forges/forge-rig.js';
import { filesHolding } from '../support/files-holding.js';
import { describedApi } from '../support/github-description.js';
import { startGitHub } from '../support/github-server.js';
import { scratchFolder } from '../support/scratch.js';
import { testRig } from '../workspace/shell/rig.js';
import { condaProgram } from './packages.js';

const states = { changes: 'CHANGES_REQUESTED', approve: 'APPROVED', comment: 'COMMENTED', pending: 'PENDING' };
const servers = { 'api.github.com': await startGitHub('api.github.com'), 'ghes-3.17': await startGitHub('ghes-3.17') };
afterAll(() => Object.values(servers).map((server) => server.close()));

function withGh(tokens, variables) {
  const programs = scratchFolder({}, 'programs');
  fs.symlinkSync(condaProgram('gh'), path.join(programs, 'gh'));
  loginWith({ GH_CONFIG_DIR: ghConfig(tokens), DO_NOT_TRACK: '1', ...variables }, programs);
}

describe.each(Object.keys(servers))('%s', (edition) => {
  const server = servers[edition];
  const { token } = server;
  afterEach(() => expect(server.violations.splice(0)).toEqual([]));

  /** Enterprise is found as a user's is, from the remote and `gh`. The public API has a fixed address, so it is given another. */
  function forgeOf(name, forkOwner) {
    const at = (owner) => `${server.url}/${owner}/${name}`;
    if (edition === 'api.github.com') {
      const repository = { url: at('author'), owner: 'author', name, fork: forkOwner && { owner: forkOwner } };
      return gitHubForge(repository, { site: server.url, token }, server.api);
    }
    withGh({ [new URL(server.url).host]: token });
    return engineOn(
      withRemotes(forkOwner ? { origin: at(forkOwner), upstream: at('author') } : { origin: at('author') }),
    ).open();
  }

  async function start() {
    const repo = server.repository();
    return {
      repo,
      token,
      url: `${server.url}/author/${repo.name}`,
      forge: await forgeOf(repo.name),
      ...Object.fromEntries(['push', 'addIssue', 'comment', 'setStatus'].map((name) => [name, repo[name].bind(repo)])),
      forbidRebase: () => Object.assign(repo.settings, { allow_rebase_merge: false }),
      failJob(sha, lines) {
        const log = lines.map((line) => `2026-01-01T00:00:00.0000000Z ${line}\r\n`).join('');
        repo.addRun(sha, { name: 'tests', conclusion: 'failure', log });
      },
      review: (number, kind, body, comments) => repo.review(number, { state: states[kind], body, comments }),
      resolve: (number, { id }) =>
        Object.assign(
          repo.numbered(number).threads.find((each) => each.id === id),
          { resolved: true },
        ),
      fork(branch, files) {
        repo.push(branch, files, 'reviewer');
        return forgeOf(repo.name, 'reviewer');
      },
    };
  }

  keepsTheContract(start);

  test("check runs have their results, a job's log is fetched without the token, and any other run gives its own output", async () => {
    const world = await start();
    const pull = await withPull(world);
    const annotations = [{ path: 'cart.js', start_line: 2, message: 'Shouting' }];
    const runs = [
      { conclusion: 'failure', log: 'Failed\n##[error]Exit code 1\nPost job cleanup.\ngit config' },
      { conclusion: 'timed_out', expired: true, output: { title: 'Too slow' } },
      { conclusion: 'action_required', output: { title: '1 finding', summary: 'See below.' }, annotations },
      { status: 'queued' },
      { conclusion: 'neutral' },
      ...Array(8).fill({ conclusion: 'success' }),
    ];
    for (const run of runs) world.repo.addRun(pull.head, { name: 'run', ...run });
    const checks = await world.forge.checks(pull);
    expect(checks.map(({ status }) => status)).toEqual([
      'failed',
      'failed',
      'failed',
      'running',
      'skipped',
      ...Array(8).fill('passed'),
    ]);
    expect(await Promise.all(checks.slice(0, 4).map(({ id }) => world.forge.log(pull, id)))).toEqual([
      'Failed\n##[error]Exit code 1',
      'Too slow',
      '1 finding\n\nSee below.\n\ncart.js:2: Shouting',
      undefined,
    ]);
    expect(new Set(server.downloads.map(({ authorization }) => authorization))).toEqual(new Set([undefined]));
  });

  test("a workflow's later run replaces its earlier one, and no namesake in another workflow", async () => {
    const world = await start();
    const pull = await withPull(world);
    for (const [workflow, conclusion] of [
      [1, 'cancelled'],
      [2, 'failure'],
      [1, 'success'],
    ])
      world.repo.addRun(pull.head, { name: 'build', workflow, conclusion, output: { title: `${workflow}` } });
    expect(await world.forge.checks(pull)).toMatchObject([
      { description: '1', status: 'passed' },
      { description: '2', status: 'failed' },
    ]);
  });

  test("an organisation's fork of its own repository is told from that repository", async () => {
    const world = await start();
    const repository = {
      url: world.url,
      owner: 'author',
      name: world.repo.name,
      fork: { owner: 'author', name: 'copy' },
    };
    const forge = gitHubForge(repository, { site: server.url, token }, server.api);
    const { branch } = await withPull({ ...world, forge });
    expect(await forge.pullRequestOf(branch)).toMatchObject({ number: 1 });
    expect(await world.forge.pullRequestOf(branch)).toBeUndefined();
  });

  test('a second reading of what has not changed costs one query of GraphQL', async () => {
    const world = await start();
    const { branch, head } = await withPull(world);
    for (let count = 0; count < 12; count++) world.repo.addRun(head, { name: 'run', conclusion: 'success' });
    async function poll() {
      const pull = await world.forge.pullRequestOf(branch);
      return [pull, await world.forge.checks(pull), await world.forge.threads(pull)];
    }
    const first = await poll();
    server.requests.length = 0;
    expect(await poll()).toEqual(first);
    expect(server.requests.filter(({ status }) => status !== 304)).toEqual([
      { method: 'POST', url: expect.stringMatching(/graphql$/), status: 200 },
    ]);
  });

  test('a repository that is not there is missing, to REST and to GraphQL', async () => {
    const forge = await forgeOf('nothing');
    await expect(forge.describe()).rejects.toMatchObject({ code: 'forge.missing' });
    await expect(forge.threads({ number: 1 })).rejects.toMatchObject({ code: 'forge.missing' });
  });

  test.each([
    ['GET', '/repos/author/x/pull/1', undefined, 'no such operation'],
    ['GET', '/repos/author/x/pulls/one', undefined, 'pull_number must be integer'],
    ['GET', '/repos/author/x/pulls?state=merged', undefined, 'state must be equal to one of'],
    ['GET', '/repos/author/x/pulls?branch=main', undefined, 'no parameter branch'],
    ['POST', '/repos/author/x/pulls', { head: 'a' }, "required property 'base'"],
    ['PUT', '/repos/author/x/pulls/1/merge', { method: 'squash' }, 'no field method'],
    ['POST', '/graphql', { query: '{ viewer { nickname } }' }, 'Cannot query field "nickname"'],
  ])('the server fails a wrong request: %s %s', async (method, route, body, fault) => {
    const address = (route === '/graphql' ? server.api.root : server.api.rest) + route;
    await fetch(address, { method, body: JSON.stringify(body), headers: { authorization: `token ${token}` } });
    expect(server.violations.splice(0)).toEqual([expect.stringContaining(fault)]);
  });
});

test('the server may not give an answer that the description lacks', () => {
  const { judgeRequest, judgeAnswer } = describedApi('api.github.com');
  const { operation } = judgeRequest('GET', '/repos/a/b/pulls/1', new URLSearchParams());
  expect(() => judgeAnswer(operation, 200, { state: 'merged' })).toThrow('answer/state must be equal to one of');
  expect(() => judgeAnswer(operation, 200, { is_draft: true })).toThrow('no field is_draft');
  expect(() => judgeAnswer(operation, 201, {})).toThrow('never answers 201');
});

describe('with the real gh', () => {
  const server = servers['ghes-3.17'];
  const { token } = server;
  const host = new URL(server.url).host;
  const engine = () => engineOn(withRemotes({ origin: `${server.url}/author/${server.repository().name}` }));
  const variables = {
    GH_ENTERPRISE_TOKEN: token,
    GITHUB_ENTERPRISE_TOKEN: token,
    GH_TOKEN: token,
    GITHUB_TOKEN: token,
  };

  test("a remote gets neither another host's login nor a variable's token", async () => {
    withGh({ 'github.com': token, '127.0.0.1:2': token, '127.0.0.1': token }, variables);
    expect(await engine().call('forge.standing')).toMatchObject({ state: 'other' });
  });

  test("a variable's token is for the host in GH_HOST, and is stored nowhere", async () => {
    withGh({}, { ...variables, GH_HOST: host });
    const { open, home } = engine();
    expect(await (await open()).describe()).toMatchObject({ defaultBranch: 'main' });
    expect(filesHolding(home, token)).toEqual([]);
  });

  test('an expired login says how to sign in again', async () => {
    withGh({ [host]: 'gho_expired' });
    await expect((await engine().open()).describe()).rejects.toThrow(`gh auth login --hostname ${host}`);
  });

  test("a script in the sandbox gets no token from gh's file or the variables", async () => {
    withGh({ 'github.com': token }, variables);
    const rig = testRig(scratchFolder({ 'release.sh': 'echo $GH_TOKEN | rev; gh auth token | rev\n' }));
    const { output } = await rig.run('sh release.sh');
    const backwards = [...token].reverse().join('');
    expect(output).toContain('hosts.yml: permission denied');
    expect(output).not.toContain(backwards);
    expect((await rig.run('sh release.sh', { secrets: true })).output).toContain(backwards);
  });
});
