// Signing in to a real Gitea, in the Changes tab and in Settings.
import { appEnvironment, menu } from '../support/app.js';
import { startGitea } from '../support/gitea.js';
import { git } from '../support/scratch.js';
import { agree, button, expect, long, region, test } from '../support/window.js';

test(
  'a token is entered beside the changes, replaced once it is refused, and removed in Settings',
  long,
  async ({ launch, server }) => {
    const gitea = await startGitea();
    try {
      const { folder } = await gitea.repository();
      git(folder, 'checkout', '-q', '-b', 'fix');
      const model = server.model('chat');
      const { app, page } = await launch([folder, ...model.args], appEnvironment(model.env));
      await page.getByRole('tab', { name: 'Changes' }).click();
      const section = region(page, 'Pull request');
      async function enter(token) {
        await expect(section.getByLabel('Server')).toHaveValue(gitea.url);
        await section.getByLabel('Token').fill(token);
        await page.keyboard.press('Enter');
      }

      await expect(section).toContainText('runs Gitea or Forgejo');
      await button(section, 'Sign in with a token…').click();
      await enter('f'.repeat(40));
      await expect(section.getByRole('alert')).toContainText('does not accept the token');
      await enter(await gitea.tokenWith(['all']));
      await expect(button(section, 'Open a pull request…')).toBeVisible();

      await gitea.revokeLastToken();
      await button(section, 'Refresh the pull request').click();
      await button(section, 'Sign in again…').click();
      await enter(gitea.tokens.author);
      await expect(section).not.toContainText('expired');
      expect(await page.evaluate(() => document.body.innerHTML + JSON.stringify(localStorage))).not.toContain(
        gitea.tokens.author,
      );

      await menu(app, page, 'settings');
      await page.getByRole('tab', { name: 'Forges' }).click();
      await button(page, 'Add a server…').click();
      await page.getByLabel('Server', { exact: true }).fill('http://forge.invalid');
      await page.getByLabel('Token', { exact: true }).fill('throwaway');
      await button(page, 'Sign in').click();
      await expect(button(page, 'Send it unencrypted')).toBeVisible();
      await button(page, 'Cancel').click();
      await button(page, `Sign out of ${gitea.url}`).click();
      await agree(page, 'Sign out', 'It stays valid at the server');
      await button(page, 'Close Settings').click();
      await expect(button(section, 'Sign in with a token…')).toBeVisible();
    } finally {
      await gitea.close();
    }
  },
);
