// What every way of installing Sightline must be able to do, through its `sightline` command alone.
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { chromium } from '@playwright/test';
import { appEnvironment, send } from '../support/app.js';
import { scratchFolder, scratchRepository, scratchRoot } from '../support/scratch.js';
import { expect, region, sentIn } from '../support/window.js';

const windows = process.platform === 'win32';
const windowsVariables = ['SystemRoot', 'ComSpec', 'PATHEXT', 'ProgramFiles', 'TEMP', 'TMP'];

/** A project, a home and a model for one command. `user` is `{ uid, gid }`, or absent for the current one. */
export function installation(command, server, { user, variables } = {}) {
  const root = scratchRepository({ 'app.js': 'export const needle = 1;\n' });
  const model = server.model('chat');
  const env = appEnvironment({ ...model.env, ...variables });
  if (windows) {
    for (const name of windowsVariables) env[name] = process.env[name];
    env.USERPROFILE = env.HOME;
  }
  if (env.XAUTHORITY) {
    fs.copyFileSync(env.XAUTHORITY, path.join(env.HOME, '.Xauthority'));
    env.XAUTHORITY = path.join(env.HOME, '.Xauthority');
  }
  const other = scratchFolder({}, 'other-project');
  if (user) {
    fs.chmodSync(scratchRoot, 0o755);
    execFileSync('chown', ['-R', `${user.uid}:${user.gid}`, ...[root, other, env.HOME].map(path.dirname)]);
  }

  /** `through` is a program, with its arguments, that starts the command. */
  function start(args, { display = true, through = [] } = {}) {
    const [file, ...rest] = [...through, command, ...args].map((word) => (windows ? `"${word}"` : word));
    const shown = display ? env : { ...env, DISPLAY: undefined };
    const child = spawn(file, rest, { ...user, cwd: root, env: shown, shell: windows, stdio: 'pipe' });
    const result = { child, output: '' };
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (result.output += text));
    result.done = new Promise((resolve, reject) => {
      child.on('error', reject).on('close', (code) => resolve({ code, output: result.output }));
    });
    return result;
  }
  // Windows has no sandbox, so a command would wait for approval in any other mode.
  return { root, other, server, start, args: [...model.args, '--mode', windows ? 'full' : 'auto'] };
}

/** Scripts a turn that needs every native part, and returns the check of what the model was told. */
function scriptTurn({ root, server }) {
  const probe = 'test -t 1 && echo "terminal-$((6 * 7))"\nprintf x > inside.txt\nprintf x > ../outside.txt\n';
  const calls = [
    { name: 'grep', args: { pattern: 'needle' } },
    { name: 'write', args: { path: 'broken.js', content: 'function (' } },
    { name: 'write', args: { path: 'probe.sh', content: probe } },
    { name: 'shell', args: { command: 'sh probe.sh', wait_seconds: 60 } },
  ];
  server.add({ text: 'Trying each part.', calls }, { text: 'Every part works.' });
  return () => {
    const told = sentIn(server.steps.at(-1));
    expect(told, 'ripgrep').toContain('export const needle');
    expect(told, 'tree-sitter').toContain('syntax error in broken.js');
    expect(told, 'the PTY').toContain('terminal-42');
    expect(fs.existsSync(path.join(root, 'inside.txt'))).toBe(true);
    if (!windows) expect(fs.existsSync(path.join(root, '../outside.txt')), 'the sandbox').toBe(false);
    for (const file of ['broken.js', 'probe.sh', 'inside.txt']) fs.rmSync(path.join(root, file));
  };
}

async function withoutWindow(installed) {
  const finish = (...args) => installed.start(args, { display: false }).done;
  const { version } = JSON.parse(fs.readFileSync(new URL('../../package.json', import.meta.url)));
  expect(await finish('--version')).toEqual({ code: 0, output: `${version}\n` });
  const doctor = await finish('doctor', ...installed.args);
  expect(doctor.code, doctor.output).toBe(0);
  const checkTurn = scriptTurn(installed);
  const run = await finish('run', ...installed.args, 'Asked with no display');
  expect(run).toEqual({ code: 0, output: expect.stringContaining('Every part works.') });
  checkTurn();
}

async function inWindow(installed, whileOpen) {
  const switches = ['--remote-debugging-port=0', '--disable-gpu', '--disable-background-networking'];
  const app = installed.start([...switches, '.', ...installed.args, '--resume', 'last']);
  try {
    await expect.poll(() => app.output).toMatch(/ws:\S+\s/);
    const browser = await chromium.connectOverCDP(/ws:\S+/.exec(app.output)[0]);
    const [context] = browser.contexts();
    await expect.poll(() => context.pages().length).toBe(1);
    const [page] = context.pages();
    await expect(region(page, 'Transcript'), 'SQLite').toContainText('Asked with no display');

    const checkTurn = scriptTurn(installed);
    await send(page, 'Asked in the window');
    await expect(region(page, 'Transcript').getByText('Every part works.')).toHaveCount(2);
    checkTurn();

    expect((await installed.start([...switches.slice(1), installed.other]).done).code).toBe(0);
    await expect.poll(() => context.pages().length).toBe(2);
    await expect(context.pages()[1].locator('body')).toContainText('other-project');
    await whileOpen?.(browser);
  } finally {
    if (windows) execFileSync('taskkill', ['/pid', String(app.child.pid), '/t', '/f']);
    else app.child.kill();
    await app.done;
  }
}

/** A turn with `run`, another in the window on the same session, and a second launch. */
export async function journey(installed, whileOpen) {
  await withoutWindow(installed);
  await inWindow(installed, whileOpen);
}
