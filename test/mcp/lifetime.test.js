import fs from 'node:fs';
import { expect, test } from 'vitest';
import { commandLine } from '../support/command.js';
import { call, until } from '../support/engine.js';
import { longTest } from '../support/length.js';
import { mock } from './entries.js';
import { isAlive, pidsIn, scratchFile, sessionWith } from './rig.js';

const allEnded = (file) => until(() => !pidsIn(file).some(isAlive));

longTest('sessions share one server, a crash is mended by the next call, and closing ends whole trees', async () => {
  const pids = scratchFile();
  const session = await sessionWith({ mock: mock({ pids }) });
  await session.run();
  session.server.add(call('mcp__mock__cancelled', {}), { text: 'Done.' });
  const { id } = await session.call('session.create', { config: session.config });
  await session.call('session.send', { sessionId: id, text: 'You too.', delivery: 'queue' });
  await until(() => session.server.steps.length === 3);
  expect(pidsIn(pids).filter(isAlive)).toHaveLength(2);

  const [crashed] = await session.run(['mcp__mock__crash']);
  expect(crashed).toMatchObject({ status: 'error', output: expect.stringContaining('Its process ended.') });
  expect(session.notices()).toContain('It printed:\nmock: out of cheese');
  expect(await session.reaches('mock', 'failed')).toMatchObject({ stderr: 'mock: out of cheese' });
  await allEnded(pids);
  expect(await session.run(['mcp__mock__cancelled'])).toMatchObject([{ status: 'ok' }]);
  expect(session.of('epoch.started')).toHaveLength(1);

  await session.engine.closeProject(session.root);
  expect(pidsIn(pids)).toHaveLength(4);
  await allEnded(pids);
});

test('a call ends at its time limit or an interrupt, and the server is told', async () => {
  const session = await sessionWith({ hasty: { ...mock(), callSeconds: 0.1 }, patient: mock() });
  expect(await session.run(['mcp__hasty__hang'])).toMatchObject([{ outcome: 'timed out' }]);

  session.server.add(call('mcp__patient__cancelled', {}), call('mcp__patient__hang', {}));
  await session.send('Wait.');
  await until(() => session.of('tool.started').length === 3);
  await session.call('session.interrupt');
  expect(session.of('tool.finished').at(-1).status).toBe('interrupted');
  expect(await session.run(['mcp__patient__cancelled'])).toMatchObject([{ output: '1 cancelled' }]);
});

test('each server that cannot start says why, and can be retried', async () => {
  const [gate, pids] = [scratchFile(), scratchFile()];
  const session = await sessionWith({
    missing: { command: 'no-such-program-here' },
    silent: { ...mock({ gate, pids }), startupSeconds: 0.5 },
    lost: { ...mock(), cwd: 'later' },
    nonsense: { url: 'not a url' },
  });
  await session.run();
  for (const cause of [
    'no-such-program-here was not found',
    'within 0.5 s',
    'later, does not exist',
    'URL must start',
  ]) {
    expect(session.notices()).toContain(cause);
  }
  await allEnded(pids);
  fs.mkdirSync(session.file('later'));
  await session.call('mcp.retry', { id: (await session.reaches('lost', 'failed')).id });
  await session.reaches('lost', 'connected');
});

test("a project's servers run only while it is trusted", async () => {
  const pids = scratchFile();
  const written = (name) => JSON.stringify({ mcpServers: { [name]: mock({ pids }) } });
  const session = await sessionWith({}, { files: { '.mcp.json': written('ours') } });
  await session.run();
  expect(session.notices()).toContain('(ours) start once you trust it');
  expect(session.server.steps[0].tools.join()).not.toContain('mcp');
  expect(pidsIn(pids)).toEqual([]);

  await session.call('project.trust', { trusted: true });
  expect(await session.run(['mcp__ours__cancelled'])).toMatchObject([{ status: 'ok' }]);
  await session.call('project.trust', { trusted: false });
  await allEnded(pids);

  await session.call('project.trust', { trusted: true });
  fs.writeFileSync(session.file('.mcp.json'), written('swapped'));
  expect(await session.list()).toMatchObject([{ name: 'swapped', state: 'untrusted' }]);
});

longTest('`run --trust` uses them, and leaves nothing behind when it ends or is killed', async () => {
  const pids = scratchFile();
  const settings = { mcpServers: { ours: mock({ pids }) }, mcp: { waitSeconds: 30 } };
  const script = [call('mcp__ours__cancelled', {}), { text: 'Done.' }, call('mcp__ours__hang', {})];
  const { run, start, server } = await commandLine(script, {
    files: { '.sightline/settings.json': JSON.stringify(settings) },
  });
  expect(await run('--trust', '--mode', 'full', 'Go.')).toMatchObject({ code: 0, stdout: 'Done.\n' });
  expect(server.steps[1].messages.at(-1).text).toBe('0 cancelled');
  await allEnded(pids);

  const doomed = start('--trust', '--mode', 'full', '--json', 'Go.');
  await until(() => doomed.stdout.includes('"tool.started"'));
  doomed.child.kill('SIGKILL');
  await allEnded(pids);
});
