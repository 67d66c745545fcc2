// The sandbox as a normal machine: /tmp, the home folder and Unix sockets, and what is said when something is blocked.
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';
import { openRig } from '../../workspace/shell/rig.js';
import { denyingFiles } from './denying-files.js';

const home = writeFiles(os.homedir(), { 'notes.txt': 'mine', 'gone.txt': '', '.cache/tool/old': 'old' });
const root = writeFiles(scratchRepository({ 'app/AGENTS.md': 'rules', 'app/a.txt': 'a', 'lib/b.txt': 'b' }), {
  '.env': 'TOKEN=from-the-env-file\n',
  'logs/.keep': '',
});
const rig = openRig(root);
afterAll(() => rig.close());
const unique = `probe-${process.pid}-${Date.now()}`;
const notices = () => rig.events.splice(0).flatMap(({ type, text }) => (type === 'notice' ? text : []));

async function listening(file) {
  const server = net.createServer((connection) => connection.end('answered'));
  await new Promise((resolve) => server.listen(file, resolve));
  onTestFinished(() => void server.close());
}

test("/tmp is writable, lasts between commands, and is not the machine's", async () => {
  const machines = fs.mkdtempSync('/tmp/machines-');
  onTestFinished(() => fs.rmdirSync(machines));
  await rig.run(`echo one > /tmp/${unique}; echo two > /var/tmp/${unique}`);
  const { output } = await rig.run(`echo $TMPDIR; cat $TMPDIR/${unique} /var/tmp/${unique}; ls /tmp`);
  expect(output).toMatch(/^\/tmp\none\ntwo\n/);
  expect(output).not.toContain(path.basename(machines));
  expect([fs.existsSync(`/tmp/${unique}`), fs.existsSync(`/var/tmp/${unique}`)]).toEqual([false, false]);
  expect((await rig.run(`ls ${machines}`)).output).toContain(`${machines} is in the machine's`);
});

test('a command that would look for a private file outside the sandbox is not put to the user', async () => {
  await rig.run('echo body > /tmp/body-of-a-request.md');
  const asking = rig.prepare({ command: 'gh pr create -F /tmp/body-of-a-request.md', needs: 'unsandboxed' });
  await expect(asking).rejects.toThrow('outside the sandbox is $TMPDIR');
});

test('a file moves between folders of the project, though one holds a protected file', async () => {
  const move = (from, to) => `python3 -c "import os; os.rename('${from}', '${to}')"`;
  const command = `${move('app/a.txt', 'lib/a.txt')} && ${move('lib/a.txt', 'app/a.txt')}`;
  expect((await rig.run(command)).exitCode).toBe(0);
});

test('a command starts in its directory', async () => {
  expect((await rig.run('pwd', { directory: 'lib' })).output).toBe(`${root}/lib\n[exit 0]`);
  await expect(rig.run('pwd', { directory: 'lib/b.txt' })).rejects.toThrow('lib/b.txt is not a folder');
});

describe('a block is told to the model and the user', () => {
  const noisy = (first) => `python3 -c "import os; os.system('${first}; seq 50')"`;
  test.each([
    ['behind tail', `${noisy('touch /usr/x')} 2>&1 | tail -1`, '50', 'blocked a write'],
    ['behind grep', `${noisy('cat .e*')} |& grep -c ^5`, '2', 'kept a command from reading .env'],
    ['when its error is dropped', 'touch /usr/x 2>/dev/null; echo on', 'on', 'blocked a write: /usr/x'],
    ['when a pattern meets a secret', 'cat .e* 2>/dev/null | wc -l', '0', 'kept a command from reading .env'],
  ])('%s', async (_where, command, printed, notice) => {
    notices();
    const { output } = await rig.run(command);
    expect(output).toMatch(new RegExp(`^${printed}\\n\\[exit 0\\]\\n\\[The sandbox `));
    expect(notices()).toEqual([expect.stringContaining(notice)]);
  });

  test('and a pipe keeps its meaning', async () => {
    const bytes = "printf 'a\\0\\377permission denied' 2>&1 | wc -c";
    const codes = 'yes 2>&1 | head -1; (exit 3) 2>&1 | grep x; echo "$PIPESTATUS $?"';
    expect((await rig.run(`${bytes}; ${codes}`)).output).toBe('20\ny\n3 1\n[exit 0]');
  });
});

test("commands use sockets of their own, and cannot reach the machine's, however late those appear", async () => {
  const own = 'python3 -c "import multiprocessing as m; print(m.Manager().list([1])[0])"';
  expect((await rig.run(own)).output).toBe('1\n[exit 0]');

  const sockets = [path.join(home, 'agent.sock'), path.join(root, 'logs/db.sock'), `/tmp/${unique}.sock`];
  await Promise.all([...sockets, `\0${unique}`].map(listening));
  const tries = [...sockets.map((file) => `UNIX-CONNECT:${file}`), `ABSTRACT-CONNECT:${unique}`];
  const { output } = await rig.run(`${tries.map((one) => `socat -u ${one} -`).join('; ')}; ls /run/*/*.sock`);
  expect(output.match(/socat.* E /g)).toHaveLength(4);
  expect(output).not.toContain('answered');
});

test("scratch in the home works and is thrown away, while the user's files there stay as they are", async () => {
  const scratch = 'mkdir -p ~/.nyc ~/.cache/pre-commit ~/.config/new && echo kept > ~/.cache/pre-commit/db';
  expect((await rig.run(scratch)).output).toBe('(no output)\n[exit 0]');
  const { output } = await rig.run(
    'echo x > ~/notes.txt; rm ~/notes.txt; echo x > ~/.cache/tool/old; echo r > ~/report',
  );
  expect(output).toMatch(/blocked a write.*home folder are scratch.*: report\./s);

  fs.rmSync(path.join(home, 'gone.txt'));
  writeFiles(home, { 'later.txt': 'later', '.nyc': 'a file of the same name' });
  const next = await rig.run('cat ~/.cache/pre-commit/db ~/later.txt ~/.nyc; echo; ls ~ | cat');
  expect(next.output).toMatch(/^kept\nlatera file of the same name\n/);
  expect(next.output).not.toContain('gone.txt');
  const onDisk = (name) => fs.existsSync(path.join(home, name)) && fs.readFileSync(path.join(home, name), 'utf8');
  expect(['notes.txt', '.cache/tool/old', '.cache/pre-commit', 'report'].map(onDisk)).toEqual([
    'mine',
    'old',
    false,
    false,
  ]);
});

test('a login in the home stays masked when it is replaced under a running command', async () => {
  const logins = ['.git-credentials', '.config/gh/hosts.yml'];
  const written = (suffix) =>
    Object.fromEntries(logins.map((name) => [name + suffix, 'https://me:hunter22@forge.test']));
  writeFiles(home, written(''));
  const running = rig.run(
    'touch ready; until rm go 2>/dev/null; do sleep 0.05; done; rm ready; cat ~/.git-c* ~/.config/gh/*',
  );
  await expect.poll(() => fs.existsSync(path.join(root, 'ready')), { timeout: 30_000 }).toBe(true);
  writeFiles(home, written('.new'));
  for (const name of logins) fs.renameSync(path.join(home, `${name}.new`), path.join(home, name));
  writeFiles(root, { go: '' });
  const { output } = await running;
  expect(output.match(/cat: .*Permission denied/g)).toHaveLength(2);
  expect(output).not.toContain('forge.test');
});

test.each(['.config', '.cache'])('a deny rule on ~/%s holds, though scratch stands in for it', async (name) => {
  writeFiles(home, { [`${name}/app/state`]: 'private words', [`${name}/flat`]: 'private words' });
  const rights = { denied: { read: [path.join(home, name)], write: [] } };
  const { output } = await rig.run(`cat ~/${name}/app/state ~/${name}/flat`, { rights });
  expect(output.match(/^cat: /gm)).toHaveLength(2);
  expect(output).not.toContain('private words');
});

test('a link that a command has left where a mount will land is not followed', async () => {
  const outside = scratchFolder();
  await rig.run(`ln -s ${outside} ~/.local`);
  writeFiles(home, { '.local/share/app/data': 'data' });
  expect((await rig.run('cat ~/.local/share/app/data')).output).toBe('data\n[exit 0]');
  expect(fs.readdirSync(outside)).toEqual([]);
});

test('a command with secrets does not see what others have put in the home', async () => {
  await rig.run('echo planted > ~/.bash_env');
  expect((await rig.run('cat ~/.bash_env', { secrets: true })).output).toContain('No such file');
});

test("the project's Python environment is on PATH, but not for a command with wider rights", async () => {
  writeFiles(root, { '.venv/pyvenv.cfg': '', '.venv/bin/mine': '#!/bin/sh\necho "in $VIRTUAL_ENV"\n' });
  fs.chmodSync(path.join(root, '.venv/bin/mine'), 0o755);
  expect((await rig.run('mine', { directory: 'lib' })).output).toBe(`in ${root}/.venv\n[exit 0]`);
  expect((await rig.run('mine', { secrets: true })).output).toMatch(/not found.*without the project's/s);
  const asking = { config: () => ({ mode: 'ask' }) };
  expect((await rig.run('echo "[$VIRTUAL_ENV]"', asking)).output).toBe('[]\n[exit 0]');
});

test('deny rules on more files than bubblewrap can mount quickly hold, and git still works', () => denyingFiles(350));
