import fs from 'node:fs';
import path from 'node:path';
import { ask, catchNotifications, menu, send } from '../support/app.js';
import { delegate, team, together } from '../support/team.js';
import { button, expect, gate, long, region, sentIn, test, textbox } from '../support/window.js';

const calling = (name, args) => ({ calls: [{ name, args }] });
const write = (path) => calling('write', { intent: `Adding ${path}.`, path, content: 'hello\n' });
const find = (pattern, intent) => calling('glob', { pattern, intent });

const article = (scope, name) => scope.getByRole('article', { name, exact: true });
const paragraphs = (word) => Array.from({ length: 25 }, (_, index) => `${word} ${index}.`).join('\n\n');

function play(server, scripts) {
  const script = team(scripts);
  server.add(...Object.values(scripts).flatMap((replies) => replies.map(() => script)));
}

/** Three children are at work. The second delegates a write once `steered` is released, and two end with `ending`. */
async function withThreeChildren(openWindow, server) {
  const [steered, ending] = [gate(), gate()];
  play(server, {
    'Retry failed webhooks': [
      { text: paragraphs('Earlier') },
      {
        text: 'Three jobs can go on at once.',
        ...together(
          delegate('Find the senders', { kind: 'explore', background: true }),
          delegate('Write backoff tests\nCover a 429 reply.', { background: true }),
          delegate('Update the docs', { background: true }),
        ),
      },
      { text: paragraphs('Meanwhile') },
      { text: 'Noted.' },
      ...Array(10).fill({ text: 'All are in.' }),
    ],
    'Find the senders': [
      find('*.md', 'Listing the senders.'),
      { text: 'There are **two** senders.', hold: ending.hold },
    ],
    'Write backoff tests': [
      { ...find('*.js'), hold: steered.hold },
      delegate('Add a fixture'),
      { text: 'The tests are written.', hold: ending.hold },
    ],
    'Update the docs': [{ text: 'Reading the docs', hold: gate().hold }],
    'Add a fixture': [write('fixture.txt'), { text: 'I left the fixture out.' }],
  });
  const { app, page, root } = await openWindow();
  const [transcript, now] = [region(page, 'Transcript'), region(page, 'Now')];
  const sidebar = page.getByRole('navigation', { name: 'Sessions' });
  const title = page.getByRole('heading', { level: 1 });
  const card = (name) => article(transcript, `Sub-agent: ${name}`);
  const notifications = await catchNotifications(app);
  await send(page, 'Retry failed webhooks');
  await expect(transcript).toContainText('Earlier 24.');
  await expect(now).toBeHidden();
  await send(page, 'Split the work.');
  await expect(now).toContainText(/Waiting for 3 sub-agents.*Find the senders/);
  await expect(card('Find the senders')).toContainText(/Listing the senders\..*1 step/);
  const asked = region(page, 'A sub-agent asks');
  const lastTo = (brief) =>
    sentIn(
      server.steps.findLast((step) =>
        step.messages.some(({ role, text }) => role === 'user' && text.startsWith(brief)),
      ),
    );
  return { app, page, root, steered, ending, notifications, transcript, now, sidebar, title, card, asked, lastTo };
}

test('the user steps into a child, steers it, answers a grandchild from the root, and keeps their place', async ({
  openWindow,
  server,
}) => {
  const { app, page, root, steered, transcript, title, card, asked, lastTo } = await withThreeChildren(
    openWindow,
    server,
  );
  await transcript.hover();
  await page.mouse.wheel(0, -450);
  await expect(button(page, 'Jump to latest')).toBeVisible();
  const top = async () => (await card('Write backoff tests').boundingBox())?.y;
  await button(card('Write backoff tests'), 'Step in').hover();
  const place = await top();
  await button(card('Write backoff tests'), 'Step in').click();
  await expect(title).toHaveText('Write backoff tests');
  await expect(article(transcript, 'Brief')).toContainText('Cover a 429 reply.');
  await expect(article(transcript, 'You')).toHaveCount(0);
  await send(page, 'Use fake timers.', 'Control+s');
  await expect(textbox(page, 'Message')).toHaveValue('');
  steered.release();
  await expect(asked).toContainText('Add a fixture asks');
  await expect(button(asked, 'Allow')).toBeEnabled();
  await menu(app, page, 'parent-session');
  await expect(title).toHaveText('Retry failed webhooks');
  await expect.poll(top).toBeCloseTo(place, -0.5);

  await expect(asked).toContainText(/Write backoff tests › Add a fixture asks.*Adding fixture\.txt\./);
  await textbox(asked, 'Reason').fill('Build it in the test');
  await textbox(asked, 'Reason').press('Enter');
  await expect(asked).toBeHidden();
  await expect.poll(() => server.steps.map(sentIn).join()).toContain('I left the fixture out.');
  expect(lastTo('Add a fixture')).toContain('Build it in the test');
  expect(lastTo('Write backoff tests')).toContain('Use fake timers.');
  expect(fs.existsSync(path.join(root, 'fixture.txt'))).toBe(false);
  await expect.poll(top).toBeCloseTo(place, -0.5);
});

test(
  'a child is stopped while its siblings go on, and each one’s end is shown',
  long,
  async ({ openWindow, server }) => {
    const { app, page, steered, ending, notifications, transcript, now, sidebar, title, card, asked } =
      await withThreeChildren(openWindow, server);
    await button(card('Write backoff tests'), 'Step in').click();
    await expect(title).toHaveText('Write backoff tests');
    await menu(app, page, 'next-sibling');
    await expect(title).toHaveText('Update the docs');
    await button(now, 'Stop').click();
    await expect(transcript).toContainText('Interrupted');
    await expect(page.getByRole('navigation', { name: 'Breadcrumb' })).toContainText(/Retry failed webhooks.*3 of 3/);
    steered.release();
    await expect(sidebar.getByText('needs you')).toHaveCount(3);
    await expect(asked).toBeHidden();
    await button(page, 'Previous sub-agent').click();
    await expect(title).toHaveText('Write backoff tests');
    await textbox(asked, 'Reason').fill('Build it in the test');
    await textbox(asked, 'Reason').press('Enter');
    await expect(asked).toBeHidden();
    await menu(app, page, 'parent-session');
    await expect(title).toHaveText('Retry failed webhooks');

    ending.release();
    await expect(now).toBeHidden();
    await expect(card('Write backoff tests')).toContainText(/Finished.*5 steps.*The tests are written\./);
    await expect(card('Find the senders')).toContainText('There are two senders.');
    await expect(card('Update the docs')).toContainText('Stopped');
    await expect(sidebar).not.toContainText('Find the senders');
    await button(sidebar, '3 finished').click();
    await expect(sidebar).toContainText('Find the senders');
    const announced = (await notifications()).map(({ body }) => body);
    expect(announced.filter((body) => body !== 'Retry failed webhooks')).toEqual(['Add a fixture']);

    await button(page, 'Timeline').click();
    const lanes = page.getByRole('dialog', { name: 'Timeline' }).getByRole('button');
    await expect(lanes).toHaveText([/Retry/, /Find the senders/, /Write backoff/, /Add a fixture/, /Update the docs/]);
    await lanes.nth(3).click();
    await expect(transcript).toContainText('You rejected this: Build it in the test');
  },
);

test('the inbox gathers a repeat and a budget from two sessions', async ({ openWindow, server }) => {
  play(server, {
    'Go in circles': [find('*.md'), find('*.md'), find('*.md'), { text: 'I will stop circling.' }],
    'Go far': [...['a', 'b', 'c', 'd'].map((name) => find(`${name}*`)), { text: 'Went the distance.' }],
  });
  const { app, page } = await openWindow();
  const transcript = region(page, 'Transcript');
  await ask(page, 'settings.write', { path: ['budget', 'steps'], value: 4 });
  await send(page, 'Go in circles');
  await expect(region(transcript, 'Approval')).toContainText('The model is repeating itself');
  await menu(app, page, 'new-session');
  await expect(transcript).toBeHidden();
  await send(page, 'Go far');
  await expect(region(transcript, 'Approval')).toContainText('budget of 4 steps');

  await page.reload();
  await button(page, 'Inbox 2').click();
  const inbox = page.getByRole('dialog', { name: 'Inbox' });
  await expect(inbox.getByRole('article')).toHaveText([/Go in circles.*third identical/, /Go far.*budget is used up/]);
  await textbox(article(inbox, 'Go in circles'), 'Reason').fill('Try another pattern');
  await button(article(inbox, 'Go in circles'), 'Reject with reason').click();
  await expect(inbox.getByRole('article')).toHaveCount(1);
  await button(inbox, 'Allow').click();
  await expect(inbox).toContainText('Nothing is waiting for you');
  await page.keyboard.press('Escape');
  await expect(transcript).toContainText('Went the distance.');
  await expect.poll(() => server.steps.map(sentIn).join()).toContain('Try another pattern');
});
