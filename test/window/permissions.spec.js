import { send } from '../support/app.js';
import { writeFiles } from '../support/scratch.js';
import { agree, button, expect, long, region, test, textbox } from '../support/window.js';

const note = (path, intent) => ({ name: 'write', args: { intent, path, content: 'hello\n' } });
const allowing = (...allow) => ({ '.sightline/settings.json': JSON.stringify({ permissions: { allow } }) });

function screenOf(page) {
  const settings = page.getByRole('dialog', { name: 'Settings' });
  return {
    settings,
    rules: settings.getByRole('list', { name: 'Rules in force' }),
    banner: region(page.getByRole('main'), 'Project trust'),
    async openPermissions() {
      await page.getByRole('button', { name: /^Sandboxed/ }).click();
      await button(page, 'Permissions…').click();
    },
  };
}

test('trust covers only what was shown, and can be withdrawn', async ({ openWindow }) => {
  const { page, root } = await openWindow({ files: allowing('host(example.test)') });
  const { settings, rules, banner, openPermissions } = screenOf(page);
  await expect(button(page, 'Sandboxed, no network')).toBeVisible();
  await expect(banner).toContainText('host(example.test)');
  await button(banner, 'Trust this project').click();
  await expect(banner).toBeHidden();
  await expect(button(page, 'Sandboxed, allowed hosts only')).toBeVisible();
  const targets = Array.from({ length: 15 }, (_, number) => `shell(make part${number})`);
  writeFiles(root, allowing('host(example.test)', 'shell(make)', ...targets));
  await page.reload();
  await expect(banner).toContainText(/has changed.*shell\(make\)/);
  await banner.getByRole('button', { name: /^Show \d+ more below, of 17/ }).dblclick();
  await expect(button(banner, 'That is all 17. Back to the top')).toBeVisible();
  await expect(banner.getByRole('listitem').first()).not.toBeInViewport();
  await button(banner, 'Trust this project').click();
  await expect(banner).toBeHidden();

  await openPermissions();
  await expect(rules).toContainText('shell(make)');
  await button(settings, 'Withdraw trust').click();
  await expect(rules).not.toContainText('shell(make)');
  await button(settings, 'Close Settings').click();
  await button(banner, 'Not now').click();
  await expect(banner).toBeHidden();
});

test(
  'a grant is revoked and a rule added in Settings, the edit asks again, and Usage counts the calls',
  long,
  async ({ openWindow, server }) => {
    server.add(
      { text: 'Starting with the first.', calls: [note('notes/a.txt', 'Adding a.')] },
      { calls: [note('notes/b.txt', 'Adding b.')] },
      { calls: [note('notes/c.txt')] },
      { text: 'All added.' },
      { calls: [note('notes/d.txt')] },
      { text: 'One more added.' },
    );
    const { page } = await openWindow();
    const { settings, rules, openPermissions } = screenOf(page);
    const card = region(page, 'Approval');
    await send(page, 'Add three notes.');
    await button(card, 'Always…').click();
    await textbox(card, 'Rules').fill('edit(notes/**)');
    await button(card, 'For this project').click();
    await expect(region(page, 'Transcript')).toContainText('All added.');

    await openPermissions();
    await expect(rules).toContainText('edit(notes/**)Granted for this project');
    await button(rules, 'Revoke edit(notes/**)').click();
    await agree(page, 'Revoke', 'edit(notes/**) is deleted');
    await expect(rules).not.toContainText('edit(notes/**)');
    await settings.getByRole('radio', { name: 'Deny' }).click();
    await textbox(settings, 'New rule').fill('shell(git push');
    await page.keyboard.press('Enter');
    await expect(settings.getByRole('alert')).toContainText('is not a rule');
    await page.keyboard.type(' *)\n');
    await expect(rules).toContainText('denyshell(git push *)Your settings');
    await button(settings, 'Close Settings').click();

    await send(page, 'One more.');
    await button(card, 'Allow').click();
    await expect(region(page, 'Transcript')).toContainText('One more added.');

    await page.getByRole('tab', { name: 'Usage' }).click();
    const model = page.getByRole('region', { name: `compatible/scripted-model on ${new URL(server.url).host}` });
    const figure = (label) => model.locator('dl > div', { has: page.getByText(label, { exact: true }) }).locator('dd');
    for (const scope of ['Session', 'Everything']) {
      await page.getByRole('complementary').getByRole('radio', { name: scope }).click();
      await expect(model).toContainText('4 calls');
      await model.getByText('Narration and habits').click();
      await expect(figure('Derived')).toHaveText(/^2\s*50%$/);
      await expect(figure('Strict rate')).toHaveText('25%');
      await expect(figure('Spoke before acting')).toHaveText('50%');
      await expect(figure('Calls per sentence')).toHaveText('2.0');
      await expect(figure('Edit failures')).toHaveText('0%');
    }
  },
);
