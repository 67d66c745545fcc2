// Real language servers behind a real turn.
import { randomInt } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { patience } from '../../src/agent/code-errors/error-watch.ts';
import { forgetLoginEnvironment } from '../../src/platform/login-environment.ts';
import { commandLine } from '../support/command.js';
import { call, startSession, until } from '../support/engine.js';
import { git, scratchRepository, writeFiles } from '../support/scratch.js';
import { cases, prepare } from './language-servers-cases.js';

const done = { text: 'Done.' };
const breaking = ({ library, breaks }) => call('edit', { path: library, old_string: breaks[0], new_string: breaks[1] });

async function start(one, root, script) {
  const before = { ...patience };
  Object.assign(patience, { step: 90_000, note: 90_000 });
  for (const [name, value] of Object.entries(one.env ?? {})) vi.stubEnv(name, value);
  forgetLoginEnvironment();
  onTestFinished(() => {
    Object.assign(patience, before);
    vi.unstubAllEnvs();
    forgetLoginEnvironment();
  });
  const session = await startSession(script, { root, settings: { languageServers: { [one.name]: true } } });
  await session.call('project.trust', { trusted: true });
  return session;
}

/** A server's first start can take longer than the usual wait for a turn. */
async function turn(session) {
  await session.send('Add a parameter.');
  await vi.waitUntil(() => session.of('turn.ended')[0], { timeout: 100_000 });
}

const errorsTold = (session) => [
  ...new Set(session.lastSent().flatMap((text) => text?.match(/(?<=^> )\S+:\d+/gm) ?? [])),
];

test.each(cases)('the model and the receipt hear from $title of the error in another file', async (one) => {
  const session = await start(one, prepare(one).root, [call('read', { path: one.library }), breaking(one), done]);
  await turn(session);
  expect(errorsTold(session)).toEqual([`${one.user}:${one.brokenLine}`]);
  const [{ codeErrors }] = await session.call('audit.read', { from: 0 });
  expect(codeErrors.errors).toMatchObject([{ path: one.user, line: one.brokenLine }]);
});

test("a worktree of a monorepo is checked with the Python environment of the user's checkout", async () => {
  const python = cases.find(({ name }) => name === 'python');
  const files = Object.fromEntries(Object.entries(python.files).map(([name, text]) => [`api/${name}`, text]));
  const root = scratchRepository({ ...files, '.gitignore': '.venv\n' });
  python.setUp(path.join(root, 'api'));
  const one = { ...python, library: `api/${python.library}` };
  const session = await start(one, root, [call('read', { path: one.library }), breaking(one), done]);
  session.id = (await session.client.call('worktree.start', { config: session.config, title: 'Tax' })).id;
  session.events = (await session.call('session.subscribe', { after: 0 })).events;
  await turn(session);
  expect(errorsTold(session)).toEqual([`api/${one.user}:${one.brokenLine}`]);
  expect(git(root, 'status', '--porcelain')).toBe('');
});

/** A server that never answers, and a test of whether a process is that one. */
function deafServer() {
  const mark = `600.${randomInt(1e9)}`;
  const isServer = (pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').endsWith(`sleep\0${mark}\0`);
    } catch {
      return false;
    }
  };
  return { settings: { languageServers: { toy: { command: 'sleep', args: [mark], extensions: ['.toy'] } } }, isServer };
}

test('removing a worktree ends its server for good, and that is not taken for a crash', async () => {
  const { settings, isServer } = deafServer();
  const script = ['a', 'b'].map((name) => call('write', { path: `${name}.toy`, content: 'def one\n' }));
  const session = await startSession([...script, done], { root: scratchRepository({ 'notes.md': '' }), settings });
  await session.call('project.trust', { trusted: true });
  session.id = (await session.client.call('worktree.start', { config: session.config, title: 'Toys' })).id;
  session.events = (await session.call('session.subscribe', { after: 0 })).events;
  await turn(session);
  const pid = await until(() => fs.readdirSync('/proc').find(isServer));
  await session.call('worktree.remove');
  await until(() => !isServer(pid));
  // The changes that were waiting for it must not start another.
  expect(await session.call('languageServers.list')).toContainEqual(
    expect.objectContaining({ name: 'toy', state: 'idle' }),
  );
  expect(session.of('notice').map(({ text }) => text)).toEqual([expect.stringContaining('has been removed')]);
  expect(fs.readdirSync('/proc').filter(isServer)).toEqual([]);
});

test('a server that ignores its input still dies when Sightline is killed', async () => {
  const script = [call('write', { path: 'a.toy', content: 'def one\n' }), done];
  const { start: run, env } = await commandLine(script, { files: {} });
  const { settings, isServer } = deafServer();
  writeFiles(env.SIGHTLINE_HOME, { 'settings.json': JSON.stringify(settings) });
  const { child } = run('--trust', '--mode', 'auto', 'Write it.');
  onTestFinished(() => void child.kill('SIGKILL'));
  const pid = await until(() => fs.readdirSync('/proc').find(isServer));
  child.kill('SIGKILL');
  await until(() => !isServer(pid));
});
