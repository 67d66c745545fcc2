import fs from 'node:fs';
import path from 'node:path';
import { catchNotifications, send } from '../support/app.js';
import { git } from '../support/scratch.js';
import { agree, button, expect, gate, long, region, test, textbox } from '../support/window.js';

const files = {
  'package.json': '{ "scripts": { "test": "grep hello greeting.txt || { echo no-greeting; exit 1; }" } }\n',
  'greeting.txt': 'bye\n',
};
const shell = (command) => ({ calls: [{ name: 'shell', args: { intent: 'Writing the file.', command } }] });
const done = { text: 'Done.' };
const slowly = { timeout: 60_000 };

test.describe.configure({ timeout: 360_000 });

async function openProject(openWindow) {
  const { app, page, root } = await openWindow({ files });
  const read = (name) => fs.readFileSync(path.join(root, name), 'utf8');
  const [task, review] = ['Task', 'Review'].map((name) => region(page, name));
  return { app, page, root, read, task, review };
}

async function startTask(page) {
  await button(page, 'New task').click();
  await textbox(page, 'Title').fill('Greet the reader');
  await textbox(page, 'Description').fill('The greeting should say hello.');
  await expect(textbox(page, 'Check')).toHaveValue('npm test');
  await button(page, 'Start task').click();
}

test('a message to a task may ask, and the task says that it waits', long, async ({ openWindow, server }) => {
  const { hold, release } = gate();
  const guarded = { calls: [{ name: 'write', args: { path: '.claude/settings.json', content: '{}\n' } }] };
  server.add({ text: 'Looking.', hold }, guarded, done, shell('echo hello > greeting.txt'), done);
  const { app, page, task } = await openProject(openWindow);
  const notifications = await catchNotifications(app);
  await startTask(page);
  await button(task, 'Step in').click(slowly);
  await expect(region(page, 'Transcript')).toContainText('Looking.', slowly);
  await send(page, 'Add settings too.');
  await expect(textbox(page, 'Message')).toHaveValue('');
  release();
  await expect(region(page, 'Tasks')).toContainText('needs you', slowly);
  await textbox(page, 'Reason').fill('No settings after all');
  await page.keyboard.press('Enter');
  await button(page, 'Back to the task').click();
  await expect(task.getByRole('status')).toHaveText('passed', slowly);
  expect(await notifications()).toEqual([{ title: 'Task passed: project', body: 'Greet the reader' }]);
});

test('a task passes at its second try, is merged, and leaves the board', long, async ({ openWindow, server }) => {
  server.add(done, shell('echo hello > greeting.txt'), done);
  const { page, root, read, task, review } = await openProject(openWindow);
  await startTask(page);
  await expect(task.getByRole('status')).toHaveText('passed', slowly);
  await region(page, 'Try 1').getByText('Check output').click();
  await expect(region(page, 'Try 1').getByText(/^no-greeting$/m)).toBeVisible();
  expect(read('greeting.txt')).toBe('bye\n');

  await button(region(page, 'Try 2'), 'Step in').click();
  await expect(region(page, 'Transcript')).toContainText('The check passed');
  await expect(region(page, 'Tasks')).toContainText('Greet the readerpassed');
  await expect(page.getByRole('navigation', { name: 'Sessions' })).not.toContainText('· try');
  await button(page, 'Back to the task').click();
  await button(task, 'Review and merge').click();
  await expect(review).toContainText('hello', slowly);
  await button(review, 'Merge into main').click();
  await expect(task.getByRole('status')).toHaveText('merged', slowly);
  expect([read('greeting.txt'), git(root, 'log', '-1', '--format=%s')]).toEqual(['hello\n', 'Greet the reader\n']);

  await button(page.getByRole('navigation', { name: 'Board' }), 'Greet the reader merged').click();
  await button(task, 'Remove').dblclick();
  await agree(page, 'Remove', '“Greet the reader” leaves the board');
});

test(
  'tasks are drafted from a specification or a file, and an unknown dependency is named',
  long,
  async ({ openWindow, server }) => {
    const { page } = await openProject(openWindow);
    await button(page, 'New task').click();
    server.answers.title = { text: '## Parse\nCheck: `npm test`\n\n## Print\nAfter: Parse' };
    await button(page, 'Draft from a specification').click();
    await textbox(page, 'Specification').fill('A parser and a printer.');
    await button(page, 'Draft tasks').click();
    await expect(button(page.getByRole('group', { name: 'Print' }), 'Parse')).toHaveAttribute('aria-pressed', 'true');
    await button(page, 'Add another task').click();
    await textbox(page, 'Title').last().pressSequentially('Parse dates\n');
    const chosen = page.getByRole('group', { name: 'Print' }).getByRole('button', { pressed: true });
    await expect(chosen).toHaveText(['Parse']);
    await button(page, 'Discard').last().dblclick();
    await agree(page, 'Discard', '“Parse dates”');
    const file = { name: 'tasks.md', mimeType: 'text/markdown', buffer: Buffer.from('## Ship\nAfter: Test') };
    await page.getByRole('dialog').locator('input[type=file]').setInputFiles(file);
    await button(page, 'Start 3 tasks').click();
    await expect(page.getByRole('dialog').getByRole('alert')).toContainText('"Test", but no task has that title');
  },
);

test(
  'a session works in a worktree, which is merged into the current branch and removed',
  long,
  async ({ openWindow, server }) => {
    const { page, root, read, review } = await openProject(openWindow);
    await expect(page.locator('.sidebar-project')).toContainText('main');
    git(root, 'switch', '-qc', 'next');
    await expect(page.locator('.sidebar-project')).toContainText('next');

    server.add(shell('echo notes > notes.txt'), done);
    await button(page, 'Work in: This folder').click();
    await page.getByRole('menuitemradio', { name: 'New worktree' }).click();
    await send(page, 'Take notes');
    await button(page, 'Allow').click(slowly);
    await expect(region(page, 'Transcript')).toContainText('Done.', slowly);
    await expect(region(page, 'Worktree')).toContainText('sightline/take-notes-');
    expect(fs.existsSync(path.join(root, 'notes.txt'))).toBe(false);
    await button(page, 'Show or hide the terminal').click();
    await expect(region(page, 'Terminal')).toContainText(/You: bash in .*[$#] /s);
    await region(page, 'Terminal').getByRole('textbox').pressSequentially('echo "<$(cat notes.txt)>"\n');
    await expect(region(page, 'Terminal')).toContainText('<notes>');
    await button(page, 'Review and merge').click();
    await button(review, 'Merge into next').click(slowly);
    await expect(region(page, 'Transcript')).toContainText('You merged', slowly);
    expect(read('notes.txt')).toBe('notes\n');
    await button(page, 'Remove worktree').click();
    await agree(page, 'Remove', 'no branch is kept');
    await expect(region(page, 'Transcript')).toContainText('The worktree has been removed');
  },
);
