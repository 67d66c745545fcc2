// One piece of work from its issue to its merge, with a real Gitea, git, sandbox and browser, and a scripted model.
import fs from 'node:fs';
import { appEnvironment } from '../support/app.js';
import { filesHolding } from '../support/files-holding.js';
import { startGitea } from '../support/gitea.js';
import { colourAt, withDevServer } from '../support/preview.js';
import { git } from '../support/scratch.js';
import { freePort } from '../support/tcp-proxy.js';
import { agree, button, expect, long, region, sentIn, test, textbox } from '../support/window.js';

const shop = `<!doctype html>
<title>Shop</title>
<style>body { background: #ffffff }</style>
<h1>Socks</h1>
<button>Submit</button>
`;
const edit = (intent, old_string, new_string) => ({
  name: 'edit',
  args: { intent, path: 'index.html', old_string, new_string },
});

let gitea;
test.beforeEach(async () => {
  gitea = await startGitea();
});
test.afterEach(() => gitea.close());

test('from an issue to a merged pull request, without leaving the window', long, async ({ launch, server }) => {
  test.slow();
  const forge = await gitea.repository(withDevServer({ 'index.html': shop }));
  const body = 'The button should say Buy, on a blue page. Never edit serve.mjs. @serve.mjs';
  await forge.api('POST', '/issues', { title: 'Nobody knows what Submit does', body }, 'reviewer');
  const model = server.model('chat');
  const env = appEnvironment(model.env);
  const { page } = await launch([forge.folder, ...model.args, '--mode', 'auto'], env);
  const [transcript, changes, pull] = [
    region(page, 'Transcript'),
    page.getByRole('tabpanel'),
    region(page, 'Pull request'),
  ];
  const finished = async (words) => {
    await expect(transcript).toContainText(words, { timeout: 60_000 });
    await expect(region(page, 'Now')).toBeHidden();
  };
  const commitAndPush = async (message) => {
    await changes.getByRole('button', { name: /^Commit to sightline\// }).click();
    await expect(textbox(changes, 'Commit message')).toHaveValue('Scripted session');
    await textbox(changes, 'Commit message').fill(message);
    await changes.getByRole('button', { name: /^Commit 1 file to sightline\// }).click();
    await expect(changes).toContainText('Committed 1 file');
    await button(changes, 'Push').click();
    const pushed = async () => (await forge.api('GET', '/branches')).find(({ name }) => name !== 'main')?.commit;
    await expect.poll(async () => (await pushed())?.message.trim(), { timeout: 20_000 }).toBe(message);
    return (await pushed()).id;
  };

  await test.step('sign in, and attach the issue', async () => {
    await page.getByRole('tab', { name: /^Changes/ }).click();
    await button(changes, 'Sign in with a token…').click();
    await changes.getByLabel('Token', { exact: true }).fill(gitea.tokens.author);
    await button(changes, 'Sign in').click();
    await expect(changes.getByRole('form')).toBeHidden();
    await page.getByRole('button', { name: /^Work in/ }).click();
    await page.getByRole('menuitemradio', { name: 'New worktree' }).click();
    await textbox(page, 'Message').pressSequentially('Fix #1');
    await page.getByRole('option', { name: /Nobody knows what Submit does/ }).click();
    await expect(page.getByRole('list', { name: 'Attachments' })).toContainText('Issue #1');
  });

  await test.step('the agent edits, and looks at the page while the user watches', async () => {
    const port = await freePort();
    const browse = (intent, args) => ({ calls: [{ name: 'browser', args: { intent, ...args } }] });
    server.add(
      { calls: [{ name: 'read', args: { intent: 'Reading the page.', path: 'index.html' } }] },
      { calls: [edit('Naming the button.', 'Submit', 'Buy'), edit('Making the page blue.', '#ffffff', '#c8f0ff')] },
      {
        calls: [
          {
            name: 'shell',
            args: { intent: 'Starting the server.', command: `node serve.mjs ${port}`, wait_seconds: 2 },
          },
        ],
      },
      browse('Opening the page.', { action: 'open', url: `http://localhost:${port}/` }),
      browse('Looking at the result.', { action: 'screenshot' }),
      { text: 'The button now says Buy, on a blue page.' },
    );
    await textbox(page, 'Message').press('Enter');
    await finished('The button now says Buy');
    expect(sentIn(server.steps[0])).toContain(`> ${body}`);
    expect(sentIn(server.steps[0])).not.toContain('createServer');
    expect(sentIn(server.steps.at(-1))).toContain('button "Buy"');
    await expect.poll(() => colourAt(page, 300, 300)).toEqual([0xc8, 0xf0, 0xff]);
    await expect(page.getByRole('region', { name: /^Receipt/ }).getByRole('img')).toBeVisible();
    await page.getByRole('tab', { name: 'Summary' }).click();
    await expect(changes).toContainText('Fix #1');
    await expect(changes).not.toContainText('Never edit');
  });

  let head;
  await test.step('review, commit, push and open a pull request', async () => {
    await page.getByRole('tab', { name: /^Changes/ }).click();
    await changes
      .getByRole('button', { name: /index\.html/ })
      .first()
      .click();
    await expect(region(page, 'Diff')).toContainText('<button>Buy</button>');
    await expect(page.getByRole('dialog')).toBeHidden();
    head = await commitAndPush('Name the button');
    await button(pull, 'Open a pull request…').click();
    const form = region(page, 'New pull request');
    await expect(textbox(form, 'Description')).toHaveValue(/Closes #1/);
    await textbox(form, 'Title').fill('Say what the button does');
    await button(form, 'Open pull request').click();
    await expect(pull).toContainText('Pull request 2');
  });

  await test.step('a failed check goes to the agent', async () => {
    const description = 'index.html:5 A button needs a type';
    await forge.api('POST', `/statuses/${head}`, { context: 'lint', state: 'failure', description });
    await button(pull, 'Refresh the pull request').click();
    await expect(pull).toContainText('Check “lint” failed');
    server.add(
      { calls: [edit('Giving it a type.', '<button>', '<button type="button">')] },
      { text: 'It has a type.' },
    );
    await button(pull, 'Ask to fix').click();
    await finished('It has a type.');
    expect(sentIn(server.steps.at(-1))).toContain(description);
    head = await commitAndPush('Give the button a type');
    await forge.api('POST', `/statuses/${head}`, { context: 'lint', state: 'success' });
  });

  await test.step('a review comment stands on its line, goes to the agent, and is answered', async () => {
    const comments = [{ path: 'index.html', new_position: 5, body: 'Say “Buy now”.' }];
    await expect.poll(async () => (await forge.api('GET', '/pulls/2')).head.sha).toBe(head);
    const review = await forge.api(
      'POST',
      '/pulls/2/reviews',
      { event: 'COMMENT', commit_id: head, comments },
      'reviewer',
    );
    await button(pull, 'Refresh the pull request').click();
    await expect(pull).toContainText('1 check passed');
    await button(pull, '1 open review comment').click();
    await button(pull, 'index.html:5').click();
    const thread = region(page, 'Diff').getByRole('article');
    await expect(thread).toContainText('Say “Buy now”.');
    await expect(thread).toBeInViewport({ ratio: 1 });
    server.add({ calls: [edit('Rewording it.', '>Buy<', '>Buy now<')] }, { text: 'It says Buy now.' });
    await button(pull, 'Send to agent').click();
    await finished('It says Buy now.');
    expect(sentIn(server.steps.at(-1))).toContain('> Say “Buy now”.');
    head = await commitAndPush('Say when to buy');
    await forge.api('POST', `/statuses/${head}`, { context: 'lint', state: 'success' });

    const said = async () => JSON.stringify(await forge.api('GET', '/issues/2/timeline'));
    await button(thread, 'Reply').click();
    await textbox(thread, 'Reply').fill('Done, thank you.');
    expect(await said()).not.toContain('Done, thank you.');
    await button(thread, 'Post reply').click();
    await expect(pull).toContainText('1 comment answered');
    await expect(thread).toContainText('Done, thank you.');
    await forge.resolveThread((await forge.api('GET', `/pulls/2/reviews/${review.id}/comments`))[0].id);
  });

  await test.step('merge, and remove the worktree', async () => {
    const worktree = git(forge.folder, 'worktree', 'list', '--porcelain')
      .match(/^worktree .*/gm)[1]
      .slice(9);
    await button(pull, 'Merge…').click();
    await agree(page, 'Merge', head.slice(0, 7));
    await expect(pull).toContainText('Merged into main');
    await button(pull, 'Remove the worktree…').click();
    await agree(page, 'Remove', 'It has no work that is not merged');
    await expect(transcript).toContainText('The worktree has been removed');
    expect(fs.existsSync(worktree)).toBe(false);
    await expect(changes).toContainText('This folder is gone.');
    await expect(page.getByRole('alert')).toBeHidden();
  });

  expect(await forge.api('GET', '/pulls/2')).toMatchObject({ merged: true, title: 'Say what the button does' });
  await expect.poll(async () => (await forge.api('GET', '/issues/1')).state).toBe('closed');
  const merged = await forge.api('GET', '/contents/index.html?ref=main');
  expect(atob(merged.content)).toContain('<button type="button">Buy now</button>');
  expect(JSON.stringify(server.steps)).not.toContain(gitea.tokens.author);
  expect(filesHolding(env.SIGHTLINE_HOME, gitea.tokens.author)).toEqual([`${env.SIGHTLINE_HOME}/keys.json`]);
});
