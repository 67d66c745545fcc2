import fs from 'node:fs';
import path from 'node:path';
import { send } from '../support/app.js';
import { button, expect, gate, region, sentIn, test, textbox } from '../support/window.js';

const write = (path) => ({ calls: [{ name: 'write', args: { intent: `Adding ${path}.`, path, content: 'hello\n' } }] });

test('typing never answers an approval, a reload keeps it, and Always stops the next one', async ({
  openWindow,
  server,
}) => {
  const { hold, release } = gate();
  server.add({ ...write('notes/a.txt'), hold }, write('notes/b.txt'), { text: 'Both added.' }, { text: 'Noted.' });
  const { page, root } = await openWindow();
  const [card, box] = [region(page, 'Approval'), textbox(page, 'Message')];
  await send(page, 'Add two notes.');
  await expect(box).toHaveValue('');
  await page.keyboard.type('y');
  release();
  await expect(button(card, 'Allow')).toBeEnabled();
  await expect(box).toBeFocused();
  await page.keyboard.type('es allow\n');
  await expect(page.getByRole('list', { name: 'Waiting to be sent' })).toContainText('yes allow');
  await expect(page.getByRole('navigation')).toContainText('needs you');

  await textbox(card, 'Reason').fill('half a thought');
  await page.reload();
  await expect(textbox(card, 'Reason')).toHaveValue('half a thought');
  await expect(region(page, 'Now')).toContainText('Waiting for you');
  expect(fs.existsSync(path.join(root, 'notes'))).toBe(false);

  await button(card, 'Always…').click();
  await textbox(card, 'Rules').fill('edit(notes/**)');
  await button(card, 'For this session').click();
  await expect(region(page, 'Transcript')).toContainText('Noted.');
  expect(fs.readdirSync(path.join(root, 'notes'))).toEqual(['a.txt', 'b.txt']);
  await expect(box).toHaveValue('half a thought');
});

test('Esc only leaves the reason, and a turn that ends hands it to the message box', async ({ openWindow, server }) => {
  const { page } = await openWindow();
  const [card, box] = [region(page, 'Approval'), textbox(page, 'Message')];
  server.add({ calls: [{ name: 'shell', args: { intent: 'Testing.', command: 'npm test' } }] });
  await send(page, 'Test it.');
  await button(card, 'Always…').click();
  await card.getByRole('radio', { name: 'With any arguments' }).click();
  await expect(textbox(card, 'Rules')).toHaveValue('shell(npm test *)');
  await textbox(card, 'Reason').fill('use pnpm');
  await page.keyboard.press('Escape');
  await expect(box).toBeFocused();
  await expect(textbox(card, 'Reason')).toHaveValue('use pnpm');
  await page.keyboard.press('Escape');
  await expect(card).toBeHidden();
  await expect(box).toHaveValue('use pnpm');
});

test('a question is answered, and a plan is edited and approved into auto mode', async ({ openWindow, server }) => {
  server.add(
    { calls: [{ name: 'ask_user', args: { question: 'Which store?', choices: ['SQLite', 'Postgres'] } }] },
    { calls: [{ name: 'propose_plan', args: { plan: '# Storage\n\n1. Add a table' } }] },
    { calls: [{ name: 'todo', args: { todos: [{ text: 'Add the index', status: 'active' }] } }] },
    { text: 'Under way.' },
  );
  const { page } = await openWindow({ mode: 'plan' });
  const card = region(page, 'Approval');
  await send(page, 'Plan the storage.');
  await button(card, 'Postgres').click();
  await expect(card.getByRole('heading', { name: 'Storage' })).toBeVisible();
  await expect(region(page, 'Transcript')).toContainText('You answered: Postgres');

  await button(card, 'Edit the plan').click();
  await textbox(card, 'Plan').fill('1. Add a table\n2. Index it by date');
  await button(card, 'Approve in Auto').click();
  await expect(region(page, 'Transcript')).toContainText('Under way.');
  await expect(button(page, 'Mode: Auto')).toBeVisible();
  expect(sentIn(server.steps.at(-1))).toContain('Index it by date');
  await expect(textbox(page, 'Message')).toHaveValue('');
  await expect(page.getByRole('complementary')).toContainText(/Add the index.*Index it by date/s);
});
