import fs from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { printedBeforeCrash } from '../../../src/tools/shell/output-files.ts';
import { scratchRepository } from '../../support/scratch.js';
import { openRig, patiently, uniqueSleep } from './rig.js';

const secret = 'sk-fixture-9fK2mQ7xLp4Zr8Tn3Vb6';
Object.assign(process.env, {
  OPENAI_API_KEY: 'dummy',
  PAGER: 'sleep 600',
  GIT_PAGER: 'sleep 600',
  EDITOR: 'sleep 600',
});
const rig = openRig(scratchRepository({ '.gitignore': '.env\n', '.env': `API_TOKEN=${secret}\n` }));
afterAll(() => rig.close());

const copyOf = ({ output }) => fs.readFileSync(/ in (\S+\.txt);/.exec(output)[1], 'utf8');

describe('results', () => {
  test('give both streams in order, the exit code and the terminal', async () => {
    const result = await rig.run('pwd; echo two >&2; test -t 0 -a -t 1 && echo terminal; exit 3');
    expect(result).toMatchObject({ status: 'error', outcome: 'exit 3', exitCode: 3 });
    expect(result.output).toBe(`${rig.root}\ntwo\nterminal\n[exit 3]`);
    expect(rig.info(result.id)).toMatchObject({ sessionId: 'session', state: 'exited', exitCode: 3 });
  });

  test.each([
    ['silence', 'true', '(no output)'],
    ['colours', String.raw`printf '\e[31mred\e[0m\n'`, 'red'],
    ['a progress bar', String.raw`printf '10%%\r50%%\r\e[Kdone\n'`, 'done'],
    ['redrawn lines', String.raw`printf 'a: wait\nb: wait\n\e[2A\e[2Ka: ok\n\e[2Kb: ok\n'`, 'a: ok\nb: ok'],
    ['a long line', String.raw`printf '\e[K%0300d\n' 0`, '0'.repeat(300)],
    ['tabs and wide characters', String.raw`printf '\t日本語 🙂\n'`, '\t日本語 🙂'],
    ['a file with CRLF', String.raw`printf 'a\r\nb\r\n'`, 'a\nb'],
    ['bytes that are not UTF-8', String.raw`printf 'caf\xe9!'`, 'caf\ufffd!'],
    ['quotes and dollars', `cat <<'END'\n"$1" '$&' {{x}}\nEND`, `"$1" '$&' {{x}}`],
  ])('show %s as a terminal would', async (_name, command, text) => {
    expect((await rig.run(command)).output).toBe(`${text}\n[exit 0]`);
  });

  test('report a signal as a shell does', async () => {
    expect((await rig.run('kill -TERM $$')).exitCode).toBe(143);
    expect((await rig.run('kill -KILL 0')).exitCode).toBe(137);
  });

  test.each([
    [' ', /empty/],
    ['echo \0', /NUL/],
    [`echo ${'x'.repeat(130_000)}`, /120 KB/],
  ])('refuse a command that cannot run (%#)', async (command, message) => {
    await expect(rig.run(command)).rejects.toThrow(message);
  });

  test('stay apart when commands run together', async () => {
    const results = await Promise.all([1, 2, 3, 4, 5, 6].map((n) => rig.run(`seq ${n}000 | tail -1; exit ${n}`)));
    expect(results.map(({ output }) => output)).toEqual([1, 2, 3, 4, 5, 6].map((n) => `${n}000\n[exit ${n}]`));
  });
});

test("a command gets no provider key, none of the app's variables and none of its files", async () => {
  const { output } = await rig.run('env | cut -d= -f1; ls -l /proc/$$/fd');
  expect(output).toMatch(/^HOME$/m);
  expect(output).not.toMatch(/OPENAI_API_KEY|ELECTRON_|SIGHTLINE_|NODE_CHANNEL|socket:|ptmx/);
});

test('git opens neither a pager nor an editor', async () => {
  expect((await rig.run('git log')).output).toMatch(/Start\n\[exit 0\]$/);
  expect((await rig.run('git commit --allow-empty', { level: 'git' })).output).toMatch(/empty commit message/);
});

describe('long output', () => {
  test('gives head, tail and size, and all of it in a file', async () => {
    const result = await rig.run('seq 100000', { callId: 'long' });
    expect(result.output).toMatch(/^1\n2\n.*689 KB were printed.*\n100000\n\[exit 0\]$/s);
    expect(result.output).toContain(path.join(rig.home, 'outputs/session/long.txt'));
    expect(result.output.length).toBeLessThan(17_000);
    expect(copyOf(result)).toBe(`${Array.from({ length: 100_000 }, (_, n) => n + 1).join('\n')}\n`);
  });

  test('keeps only both ends of a flood', async () => {
    const result = await rig.run(`echo first; yes ${'x'.repeat(99)} | head -c 20000000; echo last`);
    expect(result.output).toMatch(/^first\n.*20\.2 MB.*first and last 4 MB.*last\n\[exit 0\]$/s);
    const copy = copyOf(result);
    expect(copy.length).toBeLessThan(8_100_000);
    expect([copy.slice(0, 6), copy.includes('[…]'), copy.slice(-5)]).toEqual(['first\n', true, 'last\n']);
  });

  test('is redacted before it is stored', async () => {
    const copy = copyOf(await rig.run(`seq 9000; echo ${secret}; seq 9000`));
    expect(copy).toContain('9000\n[secret hidden by Sightline]\n1\n');
  });
});

describe('input', () => {
  test('a question returns early, and the model can answer it', async () => {
    const asked = await rig.run('read -p "Go on? [y/n] " answer; echo "got $answer"');
    expect(asked).toMatchObject({ status: 'ok', outcome: 'waiting for input', running: true });
    expect(asked.output).toContain(`Go on? [y/n]\n[May be waiting for input, id ${asked.id}`);
    const typing = rig.prepareInput({ id: asked.id, text: 'y' });
    expect(typing.action).toMatchObject({ type: 'input', text: 'y', rights: { level: 'project' } });
    expect((await typing.run()).output).toBe('Go on? [y/n] y\ngot y\n[exit 0]');
  });

  test('the user can type a password, which the model never sees', async () => {
    const { id } = await rig.run('read -p "Name: " name; read -sp "Password: " word </dev/tty; echo; wc -c <<<$word');
    expect((await rig.input({ id, text: 'me\n' })).output).toMatch(/Password:\n.*input is hidden/);
    const poll = rig.prepareInput({ id });
    expect(poll.action).toEqual({ type: 'none' });
    const polled = poll.run();
    rig.terminals.write(id, 'hunter2\r');
    expect((await polled).output).toBe('Password: \n8\n[exit 0]');
  });

  test("a prompt from Node's event loop is noticed", async () => {
    const script = `const r = require('readline').createInterface(process.stdin, process.stdout);
      r.question('Name? ', (name) => { console.log('hello', name); r.close(); })`;
    const { id, outcome } = await rig.run(`node -e "${script}"`);
    expect(outcome).toBe('waiting for input');
    expect((await rig.input({ id, text: 'you' })).output).toBe('Name? you\nhello you\n[exit 0]');
  });

  test('a quiet command that only looks like a prompt is waited for', async () => {
    expect((await rig.run('printf "Compiling: "; sleep 1.5 | cat; echo ok')).output).toBe('Compiling: ok\n[exit 0]');
  });

  test('a full-screen program is shown as its screen', async () => {
    const { id, output } = await rig.run(
      String.raw`printf 'before\e[?1049h\e[2;3Hmenu'; read; printf '\e[1;1Htop'; read`,
    );
    expect(output).toMatch(/^\n {2}menu\n\[May be/);
    expect((await rig.input({ id, text: '\n' })).output).toMatch(/^top\n {2}menu\n\[May be/);
    expect((await rig.input({ id, text: '\x03' })).exitCode).toBe(130);
  });

  test('a full-screen program leaves no trace once it is over', async () => {
    const { id } = await rig.run(String.raw`printf '\e[?1049hmenu'; read; printf 'saving\e[?1049lsaved'`);
    expect((await rig.input({ id, text: '\n' })).output).toBe('saved\n[exit 0]');
  });

  test('a program that asks where the cursor is gets an answer', async () => {
    const result = await rig.run(String.raw`stty -echo; printf 'ab\e[6n'; read -d R at; echo " at $(cut -c3- <<<$at)"`);
    expect(result.output).toBe('ab at 1;3\n[exit 0]');
  });

  test("a session cannot touch another's command", async () => {
    const { id } = await rig.run('cat');
    expect(() => rig.prepareInput({ id, stop: true }, { sessionId: 'other' })).toThrow(/no command with id[^(]*$/);
    expect(() => rig.prepareInput({ id: 'sh-wrong' })).toThrow(`Running: ${id} (cat)`);
    expect(await rig.input({ id, stop: true })).toMatchObject({ status: 'ok', outcome: 'stopped' });
  });
});

describe('commands that go on', () => {
  test('a slow one yields, and each poll gives only what is new', async () => {
    const first = await rig.run('echo one; until [ -e go ]; do sleep 0.02; done; echo two', { wait_seconds: 0.2 });
    expect(first).toMatchObject({ outcome: 'still running', running: true });
    fs.writeFileSync(path.join(rig.root, 'go'), '');
    const second = await rig.input({ id: first.id });
    expect(`${first.output}\n${second.output}`.match(/^(one|two|\[exit 0\])$/gm)).toEqual(['one', 'two', '[exit 0]']);
  });

  test.each(['', 'setsid', 'nohup 2>&- >&-'])(
    'a background child (%s) is listed and can be stopped',
    async (prefix) => {
      const { sleep, count } = uniqueSleep();
      const { id, output } = await rig.run(`${prefix} ${sleep} & echo ok`);
      expect(output).toMatch(/^ok\n\[exit 0\]\n\[Still running in the background/);
      expect(rig.info(id).state).toBe('detached');
      await expect.poll(count, patiently).toBe(1);
      await rig.terminals.stop(id);
      expect([rig.info(id).state, count()]).toEqual(['exited', 0]);
    },
  );

  test('what a background child prints later can be polled', async () => {
    const { id } = await rig.run('(until [ -e later ]; do sleep 0.02; done; echo late) &');
    fs.writeFileSync(path.join(rig.root, 'later'), '');
    expect((await rig.input({ id })).output).toBe('late\n[exit 0]');
  });

  test('an interrupt kills the whole tree and keeps the output, which was on disk meanwhile', async () => {
    const { sleep, count } = uniqueSleep();
    const interrupt = new AbortController();
    const command = `trap '' TERM; setsid ${sleep} & echo "so far ${secret}"; ${sleep}`;
    const running = rig.run(command, { signal: interrupt.signal, callId: 'cut' });
    const onDisk = () => printedBeforeCrash(rig.home, 'session', 'cut');
    await expect.poll(onDisk, patiently).toBe('so far [secret hidden by Sightline]');
    await expect.poll(count, patiently).toBe(2);
    interrupt.abort();
    expect(await running).toMatchObject({ status: 'interrupted', output: expect.stringMatching(/^so far/) });
    await expect.poll(count, patiently).toBe(0);
    expect(onDisk()).toBeUndefined();
  });

  test('an interrupt before the start runs nothing', async () => {
    const running = rig.run('touch never', { signal: AbortSignal.abort() });
    await expect(running).rejects.toMatchObject({ status: 'interrupted' });
    await rig.run('true');
    expect(rig.exists('never')).toBe(false);
  });

  test('the next command works after one has killed its host', async () => {
    const result = await rig.run('kill -KILL $(ps -o ppid= $PPID); sleep 30', { level: 'open' });
    expect(result).toMatchObject({ status: 'error', outcome: 'killed' });
    expect((await rig.run('echo back', { level: 'open' })).output).toBe('back\n[exit 0]');
  });
});
