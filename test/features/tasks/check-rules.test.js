import fs from 'node:fs';
import { expect, test } from 'vitest';
import { localServer } from '../../safety/sandbox/local-server.js';
import { call, startSession, until } from '../../support/engine.js';
import { git, scratchRepository } from '../../support/scratch.js';

const files = { 'private/pay.txt': 'Salary list', 'db/1.sql': 'kept', 'open.txt': 'Public notes' };

test("a task's check is held by the deny rules, in its worktree and in the project, and reaches only allowed hosts", async () => {
  const [allowed, other] = await Promise.all([localServer(), localServer()]);
  const root = scratchRepository(files);
  const permissions = { deny: ['read(private/**)', 'edit(db/**)'], allow: [`host(localhost:${allowed.port})`] };
  const session = await startSession([{ text: 'Done.' }], { root, settings: { permissions } });
  const check = `cat open.txt private/pay.txt '${root}/private/pay.txt'; echo changed > db/1.sql; cat db/1.sql
    curl -s localhost:${allowed.port}; curl -s localhost:${other.port}; false`;
  const drafts = [{ title: 'Look', description: '', after: [], check, tries: 1 }];
  await session.call('tasks.add', { config: session.config, drafts });
  const { attempts } = await until(() =>
    session.pushes.findLast(({ channel }) => channel === 'tasks').tasks.find(({ status }) => status === 'failed'),
  );
  const { output } = attempts[0].check;
  expect(output).toMatch(/Public notes.*kept.*from the machine/s);
  expect(output).not.toMatch(/Salary list|^changed/m);
  expect([allowed.requests, other.requests, git(root, 'status', '--porcelain')]).toEqual([['/'], [], '']);
});

test("a session's check is held by its enforced pins, and has its grants", async () => {
  const { port, requests } = await localServer();
  const fetch = `curl -s localhost:${port}`;
  const session = await startSession([call('shell', { command: fetch }), { text: 'Done.' }], { files });
  await session.send('Never change db/1.sql.');
  await session.decide({ verdict: 'allow', remember: { scope: 'session', rules: [`host(localhost:${port})`] } });
  await session.idle();
  await session.call('pin.enforce', { text: 'Never change db/1.sql.', rules: ['edit(db/1.sql)'] });
  const { passed } = await session.call('session.check', { command: `${fetch}; echo changed > db/1.sql` });
  expect([passed, requests.length, fs.readFileSync(session.file('db/1.sql'), 'utf8')]).toEqual([false, 2, 'kept']);
});
