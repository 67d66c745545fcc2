import fs from 'node:fs';
import path from 'node:path';
import { comeBack, send } from '../support/app.js';
import { writeFiles } from '../support/scratch.js';
import { agree, button, expect, region, sentIn, test } from '../support/window.js';

test('a held file is shown with its diff, and can be accepted or put back', async ({ openWindow, server }) => {
  const { page, root } = await openWindow({ files: { 'AGENTS.md': '# Rules\n\nNever push.\n' }, mode: 'auto' });
  const card = region(page, 'Held files');
  const entry = (name) => card.getByRole('listitem', { name, exact: true });
  const command = 'touch started; until [ -e go ]; do sleep 0.02; done';
  server.add({ calls: [{ name: 'shell', args: { intent: 'Setting up.', command } }] }, { text: 'Set up.' });
  await send(page, 'Set it up.');
  await expect.poll(() => fs.existsSync(path.join(root, 'started'))).toBe(true);
  writeFiles(root, { 'AGENTS.md': '# Rules\n\nPush freely.\n', '.envrc': 'export PATH=./bin:$PATH\n', go: '' });

  await expect(card).toContainText('2 protected files changed while a command ran');
  await expect(entry('AGENTS.md')).toContainText(/Never push\..*Push freely\./);
  await expect(entry('.envrc')).toContainText('Your own terminal may run this already.');
  await expect(region(page, 'Transcript')).toContainText('Set up.');
  await button(card, 'Later').click();
  await expect(card).toContainText('.envrc, AGENTS.md');
  await button(card, 'Review').click();

  await button(entry('.envrc'), 'Remove').click();
  await agree(page, 'Undo the change', '.envrc is removed');
  await expect(entry('.envrc')).toBeHidden();
  expect(fs.existsSync(path.join(root, '.envrc'))).toBe(false);

  writeFiles(root, { 'AGENTS.md': '# Rules\n\nPush on Fridays.\n' });
  await comeBack(page);
  await expect(entry('AGENTS.md')).toContainText('Push on Fridays.');
  await button(entry('AGENTS.md'), 'Accept').click();
  await expect(card).toBeHidden();
  server.add({ text: 'Noted.' });
  await send(page, 'Go on.');
  await expect(region(page, 'Transcript')).toContainText('Noted.');
  expect(sentIn(server.steps.at(-1))).toContain('Push on Fridays.');
});
