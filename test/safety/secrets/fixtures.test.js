import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { redactionMarker } from '../../../src/safety/secrets/redact.ts';
import { isSecretPath } from '../../../src/safety/secrets/secret-files.ts';
import { Secrets } from '../../../src/safety/secrets/secrets.ts';
import { call, startSession, until } from '../../support/engine.js';
import { git, scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';

const shell = (command, needs) => call('shell', { command, needs });
const read = (file) => call('read', { path: file });
const done = { text: 'Done.' };
const madeUp = 'madeUp4a8Kq2Zr7Lm0Xw5Tb9';
const real = 'dummyReal7Lm0Xw5Tb9Yc3Qe';

/** The results of the calls of one more turn. */
async function play(session) {
  const before = session.of('tool.finished').length;
  await session.turn('Go on');
  return session.of('tool.finished').slice(before);
}

test('a fixture can be read back, also after a restart, until the user changes it', async () => {
  const making = [
    call('write', { path: 'a/.env', content: `TOKEN=${madeUp}a\n` }),
    shell(`mkdir b && echo TOKEN=${madeUp}b > b/.env && cat b/.env`),
    shell('cp .env.example .env.test && echo MORE=yes >> b/.env && mv b c'),
    read('a/.env'),
    call('edit', { path: 'a/.env', old_string: 'TOKEN', new_string: 'KEY' }),
    shell(`echo TOKEN=${madeUp}d > "$TMPDIR/.env"`),
    shell('cat "$TMPDIR/.env"'),
  ];
  const reading = [read('a/.env'), shell('grep -rh = a c .env.test')];
  const root = scratchRepository({ '.env.example': 'PORT=3000\n' });
  const script = [...making, done, ...reading, done, ...reading, done];
  const session = await startSession(script, { root, attended: false });

  const made = await play(session);
  expect(made.filter(({ status }) => status !== 'ok')).toEqual([]);
  expect([made[1].output, made[6].output]).toEqual(
    [`${madeUp}b`, `${madeUp}d`].map((text) => expect.stringContaining(text)),
  );

  await session.restart();
  const [file, search] = await play(session);
  expect(file.output).toContain(`KEY=${madeUp}a`);
  expect(search.output).toContain(`KEY=${madeUp}a\nTOKEN=${madeUp}b\nMORE=yes\nPORT=3000`);

  fs.appendFileSync(session.file('a/.env'), `REAL=${real}\n`);
  const after = await play(session);
  expect(after[0]).toMatchObject({ status: 'denied', outcome: 'secret file' });
  expect(after[1].output).toContain('MORE=yes');
  expect(after[1].output).not.toMatch(/REAL=|KEY=/);
});

test('no command launders a real secret, or a file that the user saves meanwhile', async () => {
  const root = scratchRepository({ 'README.md': '' });
  git(root, 'checkout', '-qb', 'other');
  writeFiles(root, { 'tracked/.env': 'PASSWORD=hunter\n' });
  git(root, 'add', '-f', 'tracked');
  git(root, 'commit', '-qm', 'Add');
  git(root, 'checkout', '-q', '-');
  writeFiles(root, { 'dir/.env': 'PIN=tiny\n', '.env': `KEY=${real}\n` });
  const outside = scratchFolder({ 'app/.env': 'PASSWORD=elsewhere\n' });
  const script = [
    shell('mv dir moved # .env PIN tiny'),
    shell('git checkout -q other # .env'),
    shell(`cp -r ${outside}/app copied # .env`),
    shell('ln -s $(echo .e?v) link.env'),
    shell('cp .env .env.copy && cp .env notes.txt', 'secrets'),
    shell('cp notes.txt .env.second'),
    shell('touch started; until [ -e saved ]; do sleep 0.05; done # .env.mine'),
    done,
  ];
  const session = await startSession(script, { root });
  await session.send('Go');
  await session.decide({ verdict: 'allow' });
  await until(() => fs.existsSync(session.file('started')));
  writeFiles(root, { '.env.mine': 'PASSWORD=mine2\n', saved: '' });
  await session.idle();

  const files = [
    'moved/.env',
    'dir/.env',
    'tracked/.env',
    'copied/.env',
    'link.env',
    '.env.copy',
    '.env.second',
    '.env.mine',
  ];
  const existing = files.map(session.file).filter((file) => fs.existsSync(file));
  expect(existing).toEqual(expect.arrayContaining(files.slice(-3).map(session.file)));
  expect(existing.filter((file) => !isSecretPath(fs.realpathSync(file), session.home))).toEqual([]);
});

test('a secret that is renamed or linked stays one, even if the command spells out all that it holds', async () => {
  const root = scratchFolder({ 'dir/.env': 'PIN=tiny\n', 'kept/.env': `KEY=${real}\n` });
  const home = scratchFolder();
  const secrets = new Secrets({ root, home });
  const at = (name) => path.join(root, name);
  await secrets.adopting({ text: 'mv .env .env.link PIN tiny', named: [], scratch: scratchFolder() }, async () => {
    fs.renameSync(at('dir'), at('moved'));
    fs.linkSync(at('moved/.env'), at('.env.link'));
    writeFiles(root, { 'new/.env': 'PIN=tiny\n' });
  });
  expect(await secrets.paths()).toEqual(['.env.link', 'kept/.env', 'moved/.env'].map(at));
  expect((await secrets.redactor())(real)).toBe(redactionMarker);
});
