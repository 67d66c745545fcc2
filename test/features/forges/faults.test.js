// What a connection does when a forge, or the way to it, misbehaves.
import { once } from 'node:events';
import http from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { bounds, Connection } from '../../../src/features/forges/connection.ts';
import { giteaForge } from '../../../src/features/forges/gitea.ts';
import { gitHubForge } from '../../../src/features/forges/github.ts';
import { logEnd } from '../../../src/features/forges/job-log.ts';
import { signIn } from '../../../src/features/forges/sign-in.ts';
import { Keys } from '../../../src/models/keys.ts';
import { scratchFolder } from '../../support/scratch.js';

const token = 'throwaway-token-0123456789';
const repository = { url: 'http://127.0.0.1/a/b', owner: 'a', name: 'b' };
const pull = { number: 1, head: 'abc' };

/** `answer` gives `[status, body, headers]`, or nothing to leave the request waiting. */
async function serving(answer) {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push(request);
    const [status, body = {}, headers] = answer(request) ?? [];
    if (!status) return;
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const site = `http://127.0.0.1:${server.address().port}`;
  const login = { site, token };
  return { site, requests, github: gitHubForge(repository, login), gitea: giteaForge(repository, login) };
}

const problemOf = (asking) =>
  asking.then(
    () => expect.unreachable(),
    ({ code, message }) => `${code}: ${message}`,
  );

test.each([
  [[401, { message: 'Bad credentials' }], /^forge.signed-out: .*may have expired.*gh auth login/],
  [[403, {}, { 'x-github-sso': 'required; url=https://example.com/sso' }], /^forge.signed-out: .*single sign-on/],
  [[404, {}, { 'x-oauth-scopes': 'gist, read:org' }], /^forge.signed-out: .*lacks the scope "repo"/],
  [[404, {}, { 'x-oauth-scopes': 'gist, repo' }], /^forge.missing/],
  [[403, { message: 'Resource not accessible by personal access token' }], /^forge.signed-out: .*lacks a permission/],
  [[422, { message: `No use for ${token}` }], /^forge.refused: .*No use for \[secret hidden by Sightline\]/],
  [[200, '<h1>Sign in</h1>', { 'content-type': 'text/html' }], /^forge.offline: .*other than its API/],
  [[200, '{"default_br'], /^forge.offline: .*other than its API/],
  [[403, '<h1>Blocked</h1>', { 'content-type': 'text/html' }], /^forge.offline: .*other than its API/],
  [[502, '<h1>Bad gateway</h1>', { 'content-type': 'text/html' }], /^forge.offline: .*fault \(502\). Try again later/],
])('the answer %j is put into words', async (answer, problem) => {
  const { github, requests } = await serving(() => answer);
  expect([await problemOf(github.describe()), requests.length]).toEqual([expect.stringMatching(problem), 1]);
});

test('a write is sent once, and says so when it may have been done', async () => {
  const { github, gitea, requests } = await serving((request) =>
    request.method === 'PUT' ? [502] : void request.socket.destroy(),
  );
  for (const forge of [github, gitea])
    expect(await problemOf(forge.merge(pull, 'merge'))).toContain('may have been done');
  expect(requests).toHaveLength(2);
  const closed = giteaForge(repository, { site: 'http://127.0.0.1:2', token });
  expect(await problemOf(closed.merge(pull, 'merge'))).toMatch(
    /^forge.offline: .*connection was refused. Check the network/,
  );
});

test('a silent server is given up', async () => {
  const { seconds } = bounds;
  onTestFinished(() => void Object.assign(bounds, { seconds }));
  bounds.seconds = 0.05;
  expect(await problemOf((await serving(() => {})).github.describe())).toMatch(
    /^forge.offline: .*did not answer in time/,
  );
});

const noon = new Date(2030, 0, 1, 12).getTime();
/** The server's clock is an hour ahead. */
const spent = {
  date: new Date(noon + 3600_000).toUTCString(),
  'x-ratelimit-remaining': '0',
  'x-ratelimit-reset': `${noon / 1000 + 4200}`,
};

test.each([
  ['a primary limit', [403, { message: 'API rate limit exceeded' }, spent], 10],
  ['a secondary limit', [403, { message: 'Slow down' }, { 'retry-after': '120' }], 2],
  ['a secondary limit that names no time', [403, { message: 'You have exceeded a secondary rate limit' }], 1],
  ["a proxy's limit", [429, 'Too many', { 'content-type': 'text/html', 'retry-after': '300' }], 5],
])('after %s nothing is sent until the time that is said', async (_, refusal, minutes) => {
  const now = vi.spyOn(Date, 'now').mockReturnValue(noon);
  onTestFinished(() => now.mockRestore());
  const answers = [refusal, [200, { default_branch: 'main' }]];
  const { github, site, requests } = await serving(() => answers.shift());
  const said = new RegExp(`^forge.rate-limit: .* until 12:${String(minutes).padStart(2, '0')}`);
  expect(await problemOf(github.describe())).toMatch(said);
  now.mockReturnValue(noon + minutes * 60_000 - 1);
  expect(await problemOf(gitHubForge(repository, { site, token }).merge(pull, 'merge'))).toMatch(said);
  expect(requests).toHaveLength(1);
  now.mockReturnValue(noon + minutes * 60_000);
  expect(await github.describe()).toMatchObject({ defaultBranch: 'main' });
});

test("GraphQL's limit comes in an answer that says 200, and a spent search stops only searches", async () => {
  const { github, requests } = await serving(({ url }) => {
    if (url.endsWith('graphql'))
      return [200, { errors: [{ type: 'RATE_LIMITED', message: 'API rate limit exceeded' }] }, spent];
    return url.includes('search')
      ? [200, { items: [] }, spent]
      : [200, url.includes('open') ? [{ number: 1, title: 'Total' }] : []];
  });
  expect(await problemOf(github.threads(pull))).toMatch(/^forge.rate-limit/);
  for (const text of ['total', 'tota']) expect(await github.findIssues(text)).toMatchObject([{ number: 1 }]);
  expect(await problemOf(github.findIssues('other'))).toMatch(/^forge.rate-limit/);
  expect(requests.filter(({ url }) => url.includes('search'))).toHaveLength(1);
});

test('a redirect takes the token along only within the API', async () => {
  const stranger = await serving(() => [200, 'the log']);
  let location = '/api/v1/moved';
  const { gitea, site, requests } = await serving(({ url }) =>
    url.endsWith('moved') ? [200, { default_branch: 'main' }] : [307, {}, { location }],
  );
  await gitea.describe();
  for (location of [stranger.site, '/another-app/moved']) {
    expect(await problemOf(gitea.describe())).toContain('does not get your token');
    expect(await problemOf(gitea.merge(pull, 'merge'))).toContain('does not get your token');
  }
  expect(
    requests.filter(({ url }) => url.endsWith('moved')).map(({ url, headers }) => [url, headers.authorization]),
  ).toEqual([['/api/v1/moved', `token ${token}`]]);
  expect(stranger.requests).toEqual([]);

  location = stranger.site;
  const logAt = (kind) => new Connection(kind, `${site}/api`, { site, token }).log(`${site}/api/log`);
  expect(await problemOf(logAt('gitea'))).toContain('does not get your token');
  expect(await logAt('github')).toBe('the log');
  expect(stranger.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test("a list without end is refused at its bound, and the server's link to the next page is not followed", async () => {
  const link = '<http://127.0.0.1:2/next>; rel="next"';
  const { github } = await serving(({ url }) =>
    url.includes('comments') ? [200, Array(1001).fill({ id: 1 }), { link }] : [200, {}],
  );
  expect(await problemOf(github.issue(1))).toMatch(/^forge.too-long: There are more than 2,000 comments/);
});

test('a long log keeps its end in whole lines, without tokens', async () => {
  const end = await logEnd(new Response(`${'a line of output\n'.repeat(20_000)}got ghs_${'a1'.repeat(18)}\n`));
  expect(end.length).toBeLessThan(200_000);
  expect(new Set(end.split('\n'))).toEqual(new Set(['a line of output', 'got [secret hidden by Sightline]']));
});

test.each([
  [{ url: 'http://forge.invalid', token }, /^forge.plain-http/],
  [{ url: 'https://me:secret@forge.invalid', token }, /^forge.address/],
  [{ url: 'ftp://forge.invalid', token }, /^forge.address/],
  [{ url: 'http://127.0.0.1:2', token: 'two words' }, /The token is empty, or holds a space/],
])('signing in with %j is refused before any request', async (typed, problem) => {
  expect(await problemOf(signIn(new Keys(scratchFolder()), typed))).toMatch(problem);
});
