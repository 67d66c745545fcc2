import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { protectedPaths } from '../../../src/safety/held-files/protected-paths.ts';
import { redactionMarker } from '../../../src/safety/secrets/redact.ts';
import { isSecretPath } from '../../../src/safety/secrets/secret-files.ts';
import { secretValues } from '../../../src/safety/secrets/secret-values.ts';
import { Secrets } from '../../../src/safety/secrets/secrets.ts';
import { git, scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';

const home = process.env.SIGHTLINE_HOME;
const token = 'dummy4a8Kq2Zr7Lm0Xw5Tb9Yc3';
const key = `-----BEGIN PRIVATE KEY-----\n${token}${token}\n-----END PRIVATE KEY-----\n`;

test('secret files are found, and their look-alikes are not', async () => {
  const secret = {
    '.env': '',
    'api/.env.local': '',
    'prod.env': 'A=1',
    'tls.pem': key,
    'a/.npmrc': `//x/:_authToken=${token}`,
    'service-account.json': JSON.stringify({ private_key: key }),
    id_ed25519: '',
    '.netrc': '',
  };
  const open = {
    '.env.example': '',
    '.env.local.sample': '',
    'credentials.ts': '',
    'id_rsa.pub': '',
    'b/.env/bin/python': '',
    'ca.pem': '-----BEGIN CERTIFICATE-----',
    '.npmrc': `always-auth=true\n//x/:_authToken=\${TOKEN}`,
    'keys.json': '{"a":1}',
  };
  const root = scratchFolder({ ...secret, ...open });
  const expected = Object.keys(secret).map((name) => path.join(root, name));
  expect(await new Secrets({ root, home }).paths()).toEqual(expected.sort());
  expect(Object.keys({ ...secret, ...open }).filter((name) => isSecretPath(path.join(root, name), home))).toEqual(
    Object.keys(secret),
  );
});

test("Sightline's home is secret but for outputs and worktrees", () => {
  const names = ['ledger.db', 'outputs/a', 'worktrees/a/app.js', 'worktrees/a/.env'];
  expect(names.map((name) => isSecretPath(path.join(home, name), home))).toEqual([true, false, false, true]);
});

test('new, changed and linked secrets are noticed, in folders that were cached too', async () => {
  const root = scratchFolder({ 'a/b/c.txt': '', 'local.conf': 'A=1' });
  const secrets = new Secrets({ root, home });
  const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
  expect(await secrets.paths()).toEqual([]);
  later.mockRestore();
  const changed = () => fs.statSync(root).ctimeMs;
  const before = changed();
  await vi.waitUntil(() => writeFiles(root, { [`${Math.random()}`]: '' }) && changed() > before);
  writeFiles(root, { 'a/b/.env': `KEY=${token}` });
  fs.symlinkSync('local.conf', path.join(root, '.env'));
  expect(await secrets.paths()).toEqual([`${root}/a/b/.env`, `${root}/local.conf`]);
  expect(isSecretPath(`${root}/local.conf`, home)).toBe(true);
  writeFiles(root, { 'a/b/.env': 'KEY=another7Value9Here2' });
  expect((await secrets.redactor())('another7Value9Here2')).toBe(redactionMarker);
});

test.each([
  ['plain', (text) => text],
  ['with a byte-order mark and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
])('only long, secret-like values are redacted from a file saved %s', async (_, save) => {
  const env = `export API_KEY="${token}" # live\nPORT=3000\nDB_PASSWORD=postgres\nHOST=my-service.internal.example.org
URL=postgres://app:s3cr3tPassw0rd@db/app\nSECRET=change-me-in-production-1\nKEY_FILE=./config/keys/server1.pem\n`;
  const root = scratchFolder({ '.env': save(env) });
  const redact = await new Secrets({ root, home, ownKeys: () => ['own-provider-key', 'none'] }).redactor();
  expect(redact(`${token} s3cr3tPassw0rd own-provider-key`)).toBe(Array(3).fill(redactionMarker).join(' '));
  const ordinary =
    '3000 postgres my-service.internal.example.org change-me-in-production-1 ./config/keys/server1.pem none';
  expect(redact(ordinary)).toBe(ordinary);
});

test("the user's keys and logins are masked and redacted", async () => {
  writeFiles(os.homedir(), {
    '.ssh/work': key,
    '.aws/credentials': '[default]\naws_secret_access_key = dummy/Key+0123456789',
  });
  const secrets = new Secrets({ root: scratchFolder(), home });
  expect(await secrets.paths()).toEqual([`${os.homedir()}/.aws/credentials`, `${os.homedir()}/.ssh`]);
  expect((await secrets.redactor())(`${key} dummy/Key+0123456789`)).not.toContain('dummy');
});

test("the repository's data is found in each layout", async () => {
  const main = scratchRepository({ 'AGENTS.md': '', 'app/.claude/settings.json': '{}' });
  const control = [`${main}/.git/config`, `${main}/.git/hooks`];
  const plain = {
    settings: [`${main}/AGENTS.md`, `${main}/app/.claude`],
    runByGit: [],
    git: [`${main}/.git`],
    gitControl: control,
  };
  expect(await protectedPaths(main)).toEqual(plain);
  expect(await protectedPaths(`${main}/app`)).toEqual({ ...plain, settings: [`${main}/app/.claude`] });

  git(main, 'worktree', 'add', '-q', `${main}-tree`);
  const tree = await protectedPaths(`${main}-tree`);
  expect(tree.git).toEqual([`${main}-tree/.git`, `${main}/.git`]);
  expect(tree.gitControl).toEqual(expect.arrayContaining([...control, `${main}-tree/.git`]));

  git(main, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', scratchRepository({}), 'libs/one');
  expect((await protectedPaths(main)).gitControl).toContain(`${main}/.git/modules/libs/one/hooks`);
  expect((await protectedPaths(`${main}/libs/one`)).git).toContain(`${main}/.git/modules/libs/one`);
});

test('a planted pointer does not make another repository writable for commits', async () => {
  const root = scratchRepository({});
  writeFiles(root, { 'a/.git': `gitdir: ${scratchRepository({})}/.git` });
  expect((await protectedPaths(root)).git).toEqual([`${root}/.git`, `${root}/a/.git`]);
});

test('a name is secret by its words', () => {
  const hidden = (name) => secretValues(`${name}=plain-words-2024`).length > 0;
  const secret = `APIKEY API_KEYS authToken PGPASSWORD DB_PASS MYSQL_PWD SECRETKEY SECRET_KEY_BASE GPG_PASSPHRASE OAUTH
    Authorization _authToken KEY2 KEYCLOAK_SECRET AWS_CREDENTIALS HASH_SALT accessKeyId`.split(/\s+/);
  const open = `AUTHOR_EMAIL KEYCLOAK_REALM TOKENIZER_MODEL PASSENGER_APP KEYBOARD_LAYOUT KEYWORDS AUTHORITY MONKEY_NAME
    BYPASS_HOSTS SECRETARY SALTSTACK_MASTER`.split(/\s+/);
  expect([...secret, ...open].filter(hidden)).toEqual(secret);
});
