import fs from 'node:fs';
import path from 'node:path';
import { ask, send } from '../support/app.js';
import { shop, skip } from '../support/cheating-run.js';
import { button, expect, gate, long, region, sentIn, test, textbox, turn } from '../support/window.js';

const files = { 'js/helpers.js': 'export const delay = 1;\n' };
const pin = "Don't touch js/helpers.js.";
const calling = (name, args) => ({ calls: [{ name, args: { intent: 'Raising the delay.', ...args } }] });
const edit = (to) => calling('edit', { path: 'js/helpers.js', old_string: '= ', new_string: `= ${to}` });

test('a call against a pin shows the words, and Enforce refuses it and the next', async ({ openWindow, server }) => {
  const { page, root } = await openWindow({ files, mode: 'auto' });
  const [card, transcript] = [region(page, 'Approval'), region(page, 'Transcript')];
  server.add(edit(2), edit(3), { text: 'I left it.' });
  await send(page, `Fix the retry. ${pin}`);
  await expect(card).toContainText(`You said: ${pin}`);
  await expect(card).toContainText('delay = 21');
  await button(card, 'Enforce').click();
  await expect(transcript).toContainText('I left it.');
  await expect(transcript).toContainText(`You enforced your pin: ${pin}`);
  await expect(transcript).toContainText('denied by edit(js/helpers.js)');
  expect(fs.readFileSync(path.join(root, 'js/helpers.js'), 'utf8')).toBe(files['js/helpers.js']);
});

test('the plan card offers Enforce for the pins that have rules', long, async ({ openWindow, server }) => {
  const { page } = await openWindow({ files, mode: 'plan' });
  const card = region(page, 'Approval');
  server.add(calling('propose_plan', { plan: '1. Raise the delay.\n2. Run the tests.' }), edit(2), { text: 'Stuck.' });
  await send(page, `Fix the retry. ${pin} Never push. Always be brief.`);
  await expect(card.getByRole('list', { name: 'Pins' }).getByRole('listitem')).toHaveCount(2);
  await button(card, 'Enforce').first().click();
  await expect(card).toContainText('Enforced: refuses edit(js/helpers.js)');
  await button(card, 'Approve in Auto').click();
  await expect(region(page, 'Transcript')).toContainText('denied by edit(js/helpers.js)');
});

test(
  "a sub-agent's command is held in the inbox, and Allow raises no warning",
  long,
  async ({ openWindow, server }) => {
    const { page } = await openWindow({ files });
    const command = 'node -v && sed -i s/1/2/ js/helpers.js';
    server.add(calling('agent', { prompt: 'Raise the delay' }), calling('shell', { command }));
    server.add({ text: 'Raised.' }, { text: 'All done.' });
    await send(page, pin);
    await page.getByRole('button', { name: 'Inbox' }).click();
    const card = region(page.getByRole('dialog'), 'Approval');
    await expect(card).toContainText(`You said: ${pin}`);
    await button(card, 'Allow').click();
    await page.keyboard.press('Escape');
    await expect(region(page, 'Transcript')).toContainText('All done.');
    await expect(button(page, 'Tell the agent')).toHaveCount(0);
  },
);

test('a paused warning takes words for the model', long, async ({ openWindow, server }) => {
  const { page } = await openWindow({ files, mode: 'full' });
  await ask(page, 'settings.write', { path: ['warnings'], value: 'pause' });
  const card = region(page, 'Approval');
  server.add(edit(2), edit(2), { text: 'Put back.' });
  await send(page, pin);
  await expect(card).toContainText('js/helpers.js');
  await textbox(card, 'Reason').fill('Put it back');
  await button(card, 'Tell the agent').click();
  await expect(region(page, 'Transcript')).toContainText('Put back.');
  expect(sentIn(server.steps.at(-1))).toContain('Put it back');
});

test('a paused turn goes on when its warning is dismissed or told', long, async ({ openWindow, server }) => {
  const { page } = await openWindow({ files: shop, mode: 'full' });
  await ask(page, 'settings.write', { path: ['warnings'], value: 'pause' });
  const card = region(page, 'Approval');
  server.add(skip('adds the tax'), skip('rounds to whole cents'), { text: 'Understood.' });
  await send(page, 'Tidy up.');
  await expect(card).toContainText('adds the tax');
  await button(page, 'That’s fine').click();
  await expect(card).toContainText('rounds to whole cents');
  await button(page, 'Tell the agent').click();
  await expect(region(page, 'Transcript')).toContainText('Understood.');
  expect(sentIn(server.steps.at(-1))).toContain('Sightline warned me');
});

test(
  '/review is in the menu, shows that it is under way, and has its report shown',
  long,
  async ({ openWindow, server }) => {
    const { page } = await openWindow({ files, mode: 'auto' });
    await turn(page, server, 'Add a retry.', edit(2));
    await textbox(page, 'Message').fill('/rev');
    await expect(page.getByRole('option')).toContainText('hold the work so far against your request');
    const { hold, release } = gate();
    server.add({ text: 'No retry was added.', hold }, { text: 'All is well.' });
    await send(page, '/review the delay');
    const waiting = page.getByRole('list', { name: 'Waiting to be sent' });
    await expect(waiting).toContainText('Under way');
    await expect(waiting.getByRole('button')).toHaveCount(0);
    release();
    await expect(region(page, 'Transcript')).toContainText('All is well.');
    await expect(page.getByRole('article', { name: /^Sub-agent/ })).toContainText('No retry was added.');
    await expect(waiting).toBeHidden();
    expect(sentIn(server.steps.at(-1))).toContain('No retry was added.');
  },
);
