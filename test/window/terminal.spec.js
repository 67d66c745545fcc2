import { spawn } from 'node:child_process';
import path from 'node:path';
import { send } from '../support/app.js';
import { delegate } from '../support/team.js';
import { agree, button, expect, gate, long, region, sentIn, test, textbox } from '../support/window.js';

const bin = path.join(import.meta.dirname, '../../bin/sightline.js');

test('the user is called to a waiting command, and types into it', long, async ({ openWindow, server }) => {
  const command = 'read -p "Name? " name; seq 30; echo "Hello, $name, on $(stty size)"';
  server.add(
    { calls: [{ name: 'shell', args: { command } }] },
    (request) => ({
      calls: [{ name: 'shell_input', args: { id: /sh-\w+/.exec(request.messages.at(-1).text)[0], wait_seconds: 600 } }],
    }),
    { text: 'It has a name.', hold: gate().hold },
  );
  const { page } = await openWindow({ mode: 'full' });
  const terminal = region(page, 'Terminal');
  const screen = terminal.locator('.xterm-rows');
  await send(page, 'Greet me.');
  await expect(screen).toContainText('Name?');
  await expect(textbox(page, 'Message')).toBeFocused();

  await expect(region(page, 'Now')).toContainText('Waiting for you to type in');
  await expect(button(page, 'Greet me. needs you')).toBeVisible();
  await expect(button(page, 'Show terminal')).toBeVisible();
  await button(terminal, 'Collapse the terminal').click();
  await page.getByRole('button', { name: /^Inbox/ }).click();
  // The first key comes before the screen can be drawn.
  await button(page, 'Answer in the terminal').evaluate(async (answer) => {
    answer.click();
    await Promise.resolve();
    document.activeElement.dispatchEvent(new KeyboardEvent('keydown', { key: 'S', bubbles: true }));
  });
  await expect(terminal.getByRole('textbox')).toBeFocused();
  await page.keyboard.type('am\n');
  await expect(screen.getByText(/Hello, Sam, on 24 (8\d|9\d|1\d\d)/)).toBeInViewport();
  await expect(terminal).toContainText('Exited with 0');
  await expect(region(page, 'Transcript').locator('.facts-outcome')).toHaveText(['exit 0', 'exit 0']);
  await expect(button(page, 'Greet me. needs you')).toBeHidden();
});

test(
  'the user’s own shell outlasts a reload, and neither its Esc nor its end interrupts the turn',
  long,
  async ({ openWindow, server }) => {
    const { hold, release } = gate();
    server.add({ calls: [{ name: 'shell', args: { command: 'echo "Hello, Sam"' } }] }, { text: 'Greeted.', hold });
    const { page } = await openWindow({ mode: 'full' });
    const terminal = region(page, 'Terminal');
    const screen = terminal.locator('.xterm-rows');
    await send(page, 'Greet me.');
    await expect(region(page, 'Transcript')).toContainText('Greeted.');
    await button(terminal, 'New shell').click();
    await expect(screen).toContainText(/[$#] /);
    await expect(terminal.getByRole('textbox')).toBeFocused();
    await page.keyboard.type('echo $((6 * 7))-$(ls)\n');
    await expect(screen).toContainText('42-README.md');
    await page.keyboard.press('Escape');

    await page.reload();
    await expect(screen).toContainText('42-README.md');
    await expect(region(page, 'Now')).toBeVisible();
    release();
    await button(terminal, 'End it and close the tab').click();
    await agree(page, 'End it', 'whatever runs in it');
    await expect(screen).toContainText('Hello, Sam');
    await expect(region(page, 'Transcript')).not.toContainText('Interrupted');
  },
);

test('a sub-agent in Full mode is not called sandboxed', long, async ({ openWindow, server }) => {
  const { page } = await openWindow({ mode: 'full' });
  server.add(delegate('Look around'), { text: 'Nothing odd.' }, { text: 'It has looked.' });
  await send(page, 'Have a look.');
  await button(page, 'Step in').click();
  await expect(button(page, 'Mode follows its parent')).toBeVisible();
  await expect(button(page, 'Writes and network open')).toBeVisible();
});

test(
  'Stop says that it waits for a suspended process, and its failure goes when the turn does',
  long,
  async ({ open, server }) => {
    const { page, root, env } = await open({ mode: 'full' });
    await expect(textbox(page, 'Message')).toBeVisible();
    server.add({ text: 'So far', hold: gate().hold });
    const args = [bin, 'run', ...server.model('chat').args, 'From a script'];
    const options = { cwd: root, env: { ...env, ELECTRON_RUN_AS_NODE: '1' }, stdio: 'ignore' };
    const run = spawn(process.env.SIGHTLINE_TEST_ELECTRON, args, options);
    try {
      await page.getByRole('button', { name: /^From a script/ }).click();
      await expect.poll(() => server.steps.map(sentIn).join()).toContain('From a script');
      run.kill('SIGSTOP');
      await button(region(page, 'Now'), 'Stop').click();
      await expect(region(page, 'Now')).toContainText('Stopping');
      await expect(region(page, 'Problem')).toContainText('It may be suspended');
      await expect(region(page, 'Now')).toContainText('Running');
    } finally {
      run.kill('SIGKILL');
    }
    await expect(region(page, 'Problem')).toBeHidden();
  },
);
