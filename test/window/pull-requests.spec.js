import { appEnvironment, ask, comeBack, quit } from '../support/app.js';
import { startGitea } from '../support/gitea.js';
import { git, writeFiles } from '../support/scratch.js';
import { button, expect, long, region, sentIn, test, textbox } from '../support/window.js';

const price = 'const rate = 1.25;\nexport const gross = (net) => net * rate;\n';

let gitea;
test.beforeEach(async () => {
  gitea = await startGitea();
});
test.afterEach(() => gitea.close());

async function onBranch(launch, server) {
  const repository = await gitea.repository({ 'price.js': price.replace('1.25', '1.2') });
  const { folder } = repository;
  git(folder, 'switch', '-qc', 'rate');
  git(writeFiles(folder, { 'price.js': price }), 'commit', '-qam', 'Raise the rate');
  const model = server.model('chat');
  const env = appEnvironment(model.env);
  const start = async () => {
    const { app, page } = await launch([folder, ...model.args, '--mode', 'auto'], env);
    await page.getByRole('tab', { name: /^Changes/ }).click();
    return { app, page, section: region(page, 'Pull request'), form: region(page, 'New pull request') };
  };
  const window = await start();
  await ask(window.page, 'forge.signIn', { url: gitea.url, token: gitea.tokens.author });
  return { ...window, start, repository, folder, head: git(folder, 'rev-parse', 'HEAD').trim() };
}

test(
  'with no session, a draft outlives a restart, comments go to a new agent, and the merge leads back to main',
  long,
  async ({ launch, server }) => {
    const { start, repository, folder, head, ...first } = await onBranch(launch, server);
    await button(first.section, 'Open a pull request…').click();
    await expect(textbox(first.form, 'Title')).toHaveValue('Raise the rate');
    await textbox(first.form, 'Description').fill('The law has changed.');
    await button(first.form, 'Close').click();
    await quit(first.app);

    const { page, section, form } = await start();
    await button(section, 'Open a pull request…').click();
    await expect(textbox(form, 'Description')).toHaveValue('The law has changed.');
    await button(form, 'Push and open pull request').dblclick();
    await expect(section).toContainText('Pull request 1');
    await expect(form).toBeHidden();
    expect(await repository.api('GET', '/pulls')).toMatchObject([{ body: 'The law has changed.' }]);

    await repository.api('POST', `/statuses/${head}`, {
      context: 'lint',
      state: 'failure',
      description: 'A magic number',
    });
    await repository.api('POST', `/statuses/${head}`, { context: 'tests', state: 'success' });
    const comments = [{ path: 'price.js', new_position: 1, body: `Name it **VAT**. ![pixel](${gitea.url}/pixel.png)` }];
    await repository.api('POST', '/pulls/1/reviews', { event: 'COMMENT', commit_id: head, comments }, 'reviewer');
    await expect(section).toContainText('Check “lint” failed', { timeout: 30_000 });
    await button(section, 'Refresh the pull request').click();
    await button(section, '1 open review comment').click();
    await expect(section).toContainText('Name it VAT. [image: pixel]');

    server.add({ text: '`price.js:1`: It is the rate of VAT, as the file’s name says.' });
    await button(section, 'Send to agent').click();
    await expect(region(page, 'Transcript')).toContainText('It is the rate of VAT');
    expect(sentIn(server.steps.at(-1))).toContain('> Name it **VAT**.');

    writeFiles(folder, { 'price.js': `// Prices.\n${price}` });
    await comeBack(page);
    await button(section, '1 open review comment').click();
    await button(section, 'price.js:2').click();
    const thread = region(page, 'Diff').getByRole('article');
    await button(thread, 'Reply').click();
    await button(thread, 'Start from the agent’s answer').click();
    await expect(textbox(thread, 'Reply')).toHaveValue('It is the rate of VAT, as the file’s name says.');
    await expect(textbox(thread, 'Reply')).toBeFocused();
    await button(thread, 'Post reply').click();
    await expect(section).toContainText('1 comment answered');

    await page.locator('.beside-head').getByRole('button', { name: 'Close' }).click();
    git(folder, 'checkout', '-q', 'price.js');
    await button(section, 'Merge…').click();
    const question = page.getByRole('dialog');
    await expect(question).toContainText('1 check failed: “lint”.');
    await question.getByRole('radio', { name: 'Squash' }).click();
    await button(question, 'Merge anyway').click();
    await expect(section).toContainText('Merged into main');
    await expect(page.locator('.session-item')).toContainText('pull request 1 merged');
    await button(section, 'Switch to main and pull').click();
    await expect.poll(() => git(folder, 'log', '-1', '--format=%s', 'HEAD')).toContain('Raise the rate (#1)');
    expect(git(folder, 'branch', '--show-current')).toBe('main\n');
  },
);

test(
  'offline, the last known state stays with its age, and a reply that failed outlives a restart',
  long,
  async ({ launch, server }) => {
    const { start, repository, ...first } = await onBranch(launch, server);
    await button(first.section, 'Open a pull request…').click();
    await button(first.form, 'Push and open pull request').click();
    await expect(first.section).toContainText('Pull request 1');
    await repository.api('POST', '/issues/1/comments', { body: 'Why now?' }, 'reviewer');
    await button(first.section, 'Refresh the pull request').click();
    await button(first.section, '1 open review comment').click();
    await button(first.section, 'Reply').click();
    await textbox(first.section, 'Reply').fill('The law has changed.');
    await gitea.close();
    await button(first.section, 'Post reply').click();
    await expect(first.section.getByRole('alert')).toContainText('cannot be reached');
    await quit(first.app);

    const { section } = await start();
    await expect(section.getByRole('status')).toContainText(/This is how it stood .* ago\. .*cannot be reached/);
    await expect(textbox(section, 'Reply')).toHaveValue('The law has changed.');
  },
);
