// Takes the pictures of docs/first-session.md, by playing the session that the page describes.
import { fileURLToPath } from 'node:url';
import { send } from '../support/app.js';
import { button, expect, gate, region, test, textbox } from '../support/window.js';
import { project, saying, shows } from './project.js';

const swallowed = "    console.warn('webhook failed', error.message);";
const counted = '    const attempts = event.attempts + 1;';
const requeue = 'enqueue({ ...event, attempts }, { delay: 2 ** attempts * 1000 });';
const edit = (...lines) => ({ path: 'src/send.js', old_string: swallowed, new_string: lines.join('\n') });
const summary = `## Goal
Retry failed webhook deliveries with backoff.
## Important details
- Keep the warning, and stop after five attempts.
## Work status
- Done: a failed delivery is queued again.
## Next steps
- Test the last attempt.
## Relevant files
- src/send.js`;

/** The sizes are small, so that the text stays readable in the column of a page. */
async function resize({ app, page }, width, height) {
  const window = await app.browserWindow(page);
  await window.evaluate((browser, size) => browser.setContentSize(...size), [width, height]);
  await page.waitForFunction((size) => innerWidth === size[0] && innerHeight === size[1], [width, height]);
}

async function photograph(page, name, clip) {
  await page.emulateMedia({ colorScheme: 'light' });
  await page.mouse.move(0, 0);
  // Panes and code colours settle over several frames, with nothing to wait for.
  await page.waitForTimeout(500);
  await page.screenshot({ path: fileURLToPath(new URL(`../../docs/images/${name}.png`, import.meta.url)), clip });
}

test('manual: the first run', async ({ launch }) => {
  const shown = await launch();
  await shows(shown.page, 'No API key was found');
  await resize(shown, 900, 760);
  await photograph(shown.page, 'first-run', { x: 120, y: 70, width: 660, height: 590 });
});

test('manual: the first session', async ({ open, server }) => {
  const thinking = gate();
  server.answers.summary = { text: summary };
  server.add(
    {
      text: 'I’ll trace how a webhook is sent and what happens when it fails.',
      calls: ['src/send.js', 'src/queue.js', 'send.test.js'].map((path) => ({ name: 'read', args: { path } })),
    },
    saying(undefined, 'shell', { command: 'node --test' }),
    {
      ...saying(
        'The catch block swallows the error. I’ll put the event back on the queue.',
        'edit',
        edit(counted, `    ${requeue}`),
      ),
      hold: thinking.hold,
    },
    saying(
      'I’ll keep the warning and cap the attempts.',
      'edit',
      edit(swallowed, counted, `    if (attempts < 5) ${requeue}`),
    ),
    { text: 'A failed delivery is now logged and queued again, for five attempts in all.' },
  );
  const shown = await open(project);
  const { page } = shown;
  const panel = page.getByRole('complementary');
  await shows(page, 'Sandboxed');
  await resize(shown, 1200, 720);
  await send(page, "Retry failed webhooks with backoff. Don't touch anything in migrations/.");
  await button(page, 'Allow').click();
  await shows(page, 'back on the queue');
  await resize(shown, 1200, 560);
  await photograph(page, 'narration');

  // Wide enough for the whole reason to show.
  await resize(shown, 1360, 720);
  thinking.release();
  await shows(page, 'Allow this edit?');
  await textbox(page, 'Reason').fill('Keep the warning, and stop after five attempts');
  await expect(button(page, 'Reject with reason')).toBeEnabled();
  const card = await region(page, 'Approval').boundingBox();
  const around = { x: card.x - 36, y: card.y - 32, width: card.width + 52, height: card.height + 44 };
  await photograph(page, 'approval', around);
  await button(page, 'Reject with reason').click();
  await shows(page, 'cap the attempts');
  await button(page, 'Allow').click();
  await shows(page, 'five attempts in all');
  await expect(region(page, 'Now')).toBeHidden();

  await resize(shown, 1360, 740);
  await panel.getByRole('tab', { name: /^Changes/ }).click();
  await button(panel, 'Open beside the session').click();
  await expect(region(page, 'Diff').locator('.diff-line.added').first()).toBeVisible();
  await photograph(page, 'changes');
  await button(region(page, 'Review of changes'), 'Close').click();

  await resize(shown, 1200, 720);
  await panel.getByRole('tab', { name: 'Summary' }).click();
  await panel.getByRole('button', { name: /up to date/ }).click();
  await shows(page, 'Test the last attempt');
  await photograph(page, 'summary', await panel.boundingBox());
});
