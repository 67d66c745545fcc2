import fs from 'node:fs';
import { expect, test } from 'vitest';
import { commandLine } from '../support/command.js';
import { call, startSession, until } from '../support/engine.js';
import { writeFiles } from '../support/scratch.js';

const files = { 'a.txt': 'one\n' };
const done = { text: 'Done.' };
const gone = { code: 'project.gone', message: expect.stringMatching(/project is gone.*Put it back/) };
const write = call('write', { path: 'deep/new.txt', content: 'new\n' });

const away = {
  moved(root) {
    fs.renameSync(root, `${root}-away`);
    return () => fs.renameSync(`${root}-away`, root);
  },
  'deleted and made again'(root) {
    fs.rmSync(root, { recursive: true });
    return () => writeFiles(root, files);
  },
};

test.each(Object.keys(away))('a project folder that is %s stops the work until it is back', async (way) => {
  const session = await startSession([call('shell', { command: 'true' }), done], { files });
  const { root, server } = session;
  async function expectToWork() {
    server.add(call('shell', { command: 'cat a.txt; echo x >> ran.txt' }), done);
    expect(await session.turn('Again')).toMatchObject({ outcome: 'completed' });
    expect(session.lastSent('tool').at(-1)).toMatch(/^one\n/);
    expect(session.state.changedFiles).toContain('ran.txt');
  }
  await session.turn('Go');

  // While idle.
  let back = away[way](root);
  await expect(session.send('Refused')).rejects.toMatchObject(gone);
  await session.client.call('project.describe', {});
  back();
  await expectToWork();

  // While the model replies.
  server.add(() => {
    back = away[way](root);
    return write;
  });
  expect(await session.turn('Write')).toMatchObject({ outcome: 'failed', problem: gone });
  expect(fs.existsSync(root)).toBe(false);
  back();
  await expectToWork();

  // While a question waits.
  await session.configure({ mode: 'ask' });
  server.add(write);
  await session.send('Write');
  await session.approval();
  back = away[way](root);
  await session.decide({ verdict: 'allow' });
  expect(await session.idle()).toMatchObject({ outcome: 'failed', problem: gone });
  expect(fs.existsSync(root)).toBe(false);
  back();
  await session.configure({ mode: 'auto' });

  // While a command runs.
  server.add(
    call('shell', {
      command: 'touch begun; sleep 60',
      wait_seconds: 60,
    }),
  );
  await session.send('Run');
  await until(() => fs.existsSync(session.file('begun')));
  back = away[way](root);
  const { terminalId } = await until(() =>
    session.of('terminal.opened').find(({ callId }) => callId === session.state.openCalls[0].callId),
  );
  await session.client.call('terminal.stop', { terminalId });
  expect(await session.idle()).toMatchObject({ outcome: 'failed', problem: gone });
  back();
  await expectToWork();

  // Before it is opened again.
  back = away[way](root);
  await expect(session.restart()).rejects.toMatchObject({ code: 'project.missing' });
  expect(await session.engine.connect({}).call('projects.recent', {})).toMatchObject([{ missing: true }]);
  back();
  await session.restart();
  await expectToWork();
});

test('the command says so when the folder that it runs in is deleted', async () => {
  const { run, root, server } = await commandLine([], { files });
  let back;
  server.add(() => {
    back = away['deleted and made again'](root);
    return write;
  }, done);
  expect(await run('Go')).toMatchObject({ code: 1, stderr: expect.stringMatching(/project is gone[\s\S]*--resume/) });
  back();
  expect(await run('--resume', 'last', 'Again')).toMatchObject({ code: 0, stdout: 'Done.\n' });
});
