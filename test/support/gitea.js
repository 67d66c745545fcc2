// A real Gitea on loopback, with a throwaway home. It serves Vitest and Playwright.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { condaProgram } from '../integration/packages.js';
import { git, scratchFolder, scratchRepository } from './scratch.js';
import { freePort } from './tcp-proxy.js';

/** Gitea refuses to run as root, so root runs it as `nobody`. */
const nobody = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : undefined;

const settings = (home, port, url) => `
RUN_USER = ${nobody ? 'nobody' : os.userInfo().username}
WORK_PATH = ${home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
LOCAL_ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$2$16
[git.config]
core.fsync = none
receive.autogc = false
[oauth2]
ENABLED = false
[api]
MAX_RESPONSE_ITEMS = 10
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

/**
 * It has the users `author` and `reviewer`, whose tokens are in `tokens`. A page of a list holds at most ten items.
 * Call `close` at the end.
 *
 * `await gitea.repository(files)` makes a private repository of the author's, to which the reviewer may write.
 */
export async function startGitea() {
  // The scratch folders are closed to other users, as the folder with the program may be.
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'sightline-gitea-')));
  const program = path.join(home, 'gitea');
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  fs.copyFileSync(condaProgram('gitea'), program, fs.constants.COPYFILE_FICLONE);
  fs.writeFileSync(path.join(home, 'app.ini'), settings(home, port, url));
  if (nobody) for (const name of ['', 'app.ini']) fs.chownSync(path.join(home, name), nobody.uid, nobody.gid);
  // Each push starts the program as git's hooks, and collecting garbage is much of what a start costs.
  const env = { PATH: process.env.PATH, HOME: home, GOGC: 'off', GOMEMLIMIT: '400MiB' };
  const options = { ...nobody, cwd: home, env };
  const config = ['--config', path.join(home, 'app.ini')];

  // Gitea ends when its input closes, as it does however the test's process dies.
  const guarded = 'exec 3<&0; (read _ <&3; kill -KILL $$) >/dev/null 2>&1 & exec "$@"';
  const server = spawn('/bin/sh', ['-c', guarded, 'sh', program, 'web', ...config], options);
  let said = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (said += text));
  const ended = once(server, 'exit');
  while (!(await fetch(`${url}/api/healthz`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error(`Gitea did not start: ${said}`);
    await sleep(50);
  }

  const tokens = {};
  const password = 'throwaway-password';
  for (const name of ['author', 'reviewer']) {
    const user = ['--username', name, '--password', password, '--email', `${name}@example.com`];
    const flags = ['--must-change-password=false', '--access-token', '--access-token-scopes', 'all'];
    const { stdout } = await promisify(execFile)(
      program,
      ['admin', 'user', 'create', ...config, ...user, ...flags],
      options,
    );
    tokens[name] = /[0-9a-f]{40}/.exec(stdout)[0];
  }

  async function send(authorization, method, route, body) {
    const headers = { authorization, 'content-type': 'application/json' };
    const answer = await fetch(`${url}/api/v1${route}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await answer.text();
    if (!answer.ok) throw new Error(`Gitea answered ${method} ${route} with ${answer.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  /** `api('POST', '/repos/…', body, 'reviewer')` throws unless Gitea accepts it. */
  const api = (method, route, body, user = 'author') => send(`token ${tokens[user]}`, method, route, body);

  /** Gives the folder the remote `origin`, and a credential helper of its own with which git can push there. */
  function connect(folder, address, user) {
    const store = path.join(scratchFolder({}, 'credentials'), 'store');
    fs.writeFileSync(store, `${url.replace('//', `//${user}:${password}@`)}\n`);
    git(folder, 'config', 'credential.helper', `store --file=${store}`);
    git(folder, 'remote', 'add', 'origin', `${address}.git`);
  }

  /** Gitea's API cannot resolve a thread, so the reviewer does it through the site's own forms. */
  async function resolveThread(address, commentId) {
    const cookies = new Map();
    async function visit(page, fields) {
      const headers = { cookie: [...cookies].map((pair) => pair.join('=')).join('; ') };
      const body = fields && new URLSearchParams({ ...fields, _csrf: cookies.get('_csrf') });
      const answer = await fetch(page, { method: body ? 'POST' : 'GET', headers, body, redirect: 'manual' });
      for (const cookie of answer.headers.getSetCookie()) cookies.set(...cookie.split(/[=;]/, 2));
      if (answer.status >= 400) throw new Error(`Gitea answered ${page} with ${answer.status}`);
    }
    await visit(`${url}/user/login`);
    await visit(`${url}/user/login`, { user_name: 'reviewer', password });
    await visit(address);
    await visit(`${address}/issues/resolve_conversation`, {
      origin: 'timeline',
      action: 'Resolve',
      comment_id: commentId,
    });
  }

  /** Plays a runner of Gitea Actions, which takes the repository's next job and fails it with these lines. */
  async function failJob(route, lines) {
    const headers = { 'content-type': 'application/json' };
    async function rpc(name, body) {
      const address = `${url}/api/actions/runner.v1.RunnerService/${name}`;
      const answer = await fetch(address, { method: 'POST', headers, body: JSON.stringify(body) });
      if (!answer.ok) throw new Error(`Gitea answered the runner's ${name} with ${await answer.text()}`);
      return answer.json();
    }
    const { token } = await api('POST', `${route}/actions/runners/registration-token`);
    const { runner } = await rpc('Register', { name: 'runner', token, labels: ['test'] });
    Object.assign(headers, { 'x-runner-uuid': runner.uuid, 'x-runner-token': runner.token });
    let task;
    while (!task) [{ task }] = await Promise.all([rpc('FetchTask', {}), sleep(50)]);
    const time = new Date().toISOString();
    await rpc('UpdateLog', { taskId: task.id, rows: lines.map((content) => ({ time, content })), noMore: true });
    await rpc('UpdateTask', { state: { id: task.id, result: 'RESULT_FAILURE', stoppedAt: time } });
  }

  const basic = `Basic ${btoa(`author:${password}`)}`;
  let lastToken;
  let count = 0;
  return {
    url,
    tokens,
    api,
    /** Another token of the author's, with only these scopes. */
    async tokenWith(scopes) {
      lastToken = await send(basic, 'POST', '/users/author/tokens', { name: `token-${++count}`, scopes });
      return lastToken.sha1;
    },
    revokeLastToken: () => send(basic, 'DELETE', `/users/author/tokens/${lastToken.id}`),
    /** `folder` is a clone on `main`. `api` takes a route within the repository, such as `/issues`. */
    async repository(files = { 'README.md': '# Shop\n' }, name = `shop-${++count}`) {
      const route = `/repos/author/${name}`;
      const address = `${url}/author/${name}`;
      await api('POST', '/user/repos', { name, private: true, default_branch: 'main' });
      // This hook only refuses pushes to refs/pull, and costs a start of the program at every push.
      fs.rmSync(path.join(home, 'data/gitea-repositories/author', `${name}.git/hooks/update`));
      await api('PUT', `${route}/collaborators/reviewer`, { permission: 'write' });
      const folder = scratchRepository(files, name);
      connect(folder, address, 'author');
      git(folder, 'push', '-q', '-u', 'origin', 'main');
      git(folder, 'remote', 'set-head', 'origin', 'main');
      // Gitea takes note of a push a moment after it.
      while ((await api('GET', route)).empty) await sleep(50);
      return {
        folder,
        name,
        url: address,
        resolveThread: (commentId) => resolveThread(address, commentId),
        /** Push a workflow with a job that `runs-on: test` first. */
        failJob: (lines) => failJob(route, lines),
        api: (method, within, body, user) => api(method, `${route}${within}`, body, user),
      };
    },
    async close() {
      server.stdin.end();
      await ended;
      fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
