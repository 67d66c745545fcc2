import fs from 'node:fs';
import path from 'node:path';
import { ask } from '../support/app.js';
import { agree, button, expect, gate, long, region, sentIn, test, textbox, turn } from '../support/window.js';

const summaryWith = (...details) => ({
  text: `## Goal\nRetry failed webhooks.\n\n## Important details\n${details.map((detail) => `- ${detail}`).join('\n')}\n\n## Work status\n- Done: traced the send path.\n\n## Next steps\n- Cap the attempts.\n\n## Relevant files\n- src/send.ts`,
});
const write = (path) => ({ calls: [{ name: 'write', args: { intent: `Adding ${path}.`, path, content: 'hello\n' } }] });
const files = { 'src/send.ts': 'send();\n', 'migrations/1.sql': '' };
const project = { files, wire: 'messages', mode: 'auto' };

test('a pin from the request is enforced and lifted', async ({ openWindow, server }) => {
  const { page, root } = await openWindow(project);
  const panel = page.getByRole('complementary');
  await turn(page, server, "Don't touch anything in migrations/. Retry failed webhooks.");
  await expect(region(panel, 'Request')).toContainText('Retry failed webhooks');
  await button(panel, 'Enforce').click();
  await expect(panel).toContainText('Enforced: refuses edit(migrations/**)');
  await turn(page, server, 'Add a migration.', write('migrations/2.sql'));
  expect(fs.readdirSync(path.join(root, 'migrations'))).toEqual(['1.sql']);
  await button(panel, 'Lift').click();
  await agree(page, 'Lift', 'no longer refuses');
  await expect(button(panel, 'Enforce')).toBeVisible();
  const again = turn(page, server, '/again please', write('migrations/2.sql'));
  await button(region(page, 'Approval'), 'Allow').click();
  await again;
  expect(sentIn(server.steps.at(-1))).toContain('/again please');
  expect(fs.readdirSync(path.join(root, 'migrations'))).toEqual(['1.sql', '2.sql']);
});

test('words are pinned from the transcript or by hand, and a pin is recorded in AGENTS.md', async ({
  openWindow,
  server,
}) => {
  const { page, root } = await openWindow(project);
  const [panel, transcript] = [page.getByRole('complementary'), region(page, 'Transcript')];
  await turn(page, server, 'Go far');
  await transcript.getByRole('article', { name: 'You', exact: true }).hover();
  await button(transcript, 'Pin').click();
  await transcript.getByText('Finished Go far').selectText();
  await button(transcript, 'Pin selection').click();
  const { result: sessions } = await ask(page, 'sessions.list', { limit: 2 });
  const sessionId = sessions.find(({ title }) => title === 'Go far').id;
  const pins = async () => (await ask(page, 'summary.read', { sessionId })).result.pins.map(({ text }) => text);
  await expect.poll(pins).toEqual(['Go far', 'Finished Go far']);

  await button(panel, 'Add a pin').click();
  await textbox(panel, 'Text to pin').fill('The payload is public.');
  await page.keyboard.press('Escape');
  await panel.getByRole('tab', { name: 'Usage' }).click();
  await panel.getByRole('tab', { name: 'Summary' }).click();
  await textbox(panel, 'Text to pin').press('Enter');
  const pin = panel.getByRole('listitem').filter({ hasText: 'The payload is public.' });
  await button(pin, 'Write to AGENTS.md').click();
  await expect(button(pin, 'In AGENTS.md')).toBeVisible();
  expect(fs.readFileSync(path.join(root, 'AGENTS.md'), 'utf8')).toBe('- The payload is public.\n');
  await button(pin, 'Add a rule').click();
  await textbox(pin, 'Deny rules').fill('edit(');
  await button(pin, 'Enforce').click();
  await expect(pin.getByRole('alert')).toContainText('is not a rule');
  await button(pin, 'Cancel').click();
});

test(
  'an edit of the summary outlasts a new revision, reaches the model, and shows in History and Usage',
  long,
  async ({ openWindow, server }) => {
    const { page } = await openWindow(project);
    const [panel, box] = [page.getByRole('complementary'), textbox(page, 'Message')];
    const document = region(panel, 'Summary document');
    await turn(page, server, 'Add a migration.', write('migrations/2.sql'));
    await turn(page, server, 'Retry failed webhooks.');
    const { hold, release } = gate();
    const summaries = [summaryWith('The queue is in memory.'), { ...summaryWith('Receivers drop duplicates.'), hold }];
    server.answers.summary = () => summaries.shift();
    await panel.getByRole('button', { name: /^Bring up to date .*\$/ }).click();
    await expect(document).toContainText('The queue is in memory.');
    await button(panel, 'Edit').click();
    await textbox(panel, 'Summary text').fill(summaryWith('The queue is in Redis.').text);
    await box.fill('/com');
    await box.press('Tab');
    await box.pressSequentially('the queue\n');
    await expect(panel.getByRole('status')).toContainText('writing the next revision');
    release();
    await expect(panel).toContainText('Revision 2 arrived while you were editing');
    await panel.getByRole('tab', { name: 'Usage' }).click();
    await panel.getByRole('tab', { name: 'Summary' }).click();
    await button(panel, 'Save').click();
    await expect(document.getByRole('insertion')).toHaveText(['The queue is in Redis.']);
    await panel.getByRole('button', { name: 'Show what this revision removed' }).click();
    await expect(document.getByRole('deletion')).toHaveText(['Receivers drop duplicates.']);
    const sent = sentIn(await turn(page, server, 'Go on.'));
    expect(sent).toContain('The queue is in Redis.');
    expect(sent).not.toContain('Receivers drop duplicates.');

    await button(panel, 'History').click();
    await expect(panel.getByRole('list', { name: 'Revisions' })).toContainText(/Edited by you.*focus: the queue/);
    await panel.getByRole('button', { name: 'What it replaced' }).click();
    await expect(page.getByRole('dialog')).toContainText('Add a migration.');
    await page.keyboard.press('Escape');
    await button(document, 'src/send.ts').click();
    await expect(box).toHaveValue('@src/send.ts ');

    await panel.getByRole('tab', { name: 'Usage' }).click();
    const steps = region(panel, 'Steps').getByRole('button');
    await expect(steps).toHaveCount(server.steps.length);
    await expect(steps.last()).toContainText('Miss: The first request');
    await steps.first().click();
    await expect(page.getByRole('dialog')).toContainText(/Verified: .*[0-9a-f]{64}/);
    await expect(page.getByRole('dialog')).toContainText(`"model": "${server.steps.at(-1).body.model}"`);
  },
);
