import { send } from '../support/app.js';
import { button, expect, gate, region, textbox } from '../support/window.js';
import { closeDialog, converse, project, saying, shows, summary } from './project.js';

const todos = [
  { text: 'Trace what happens when a delivery fails', status: 'done' },
  { text: 'Put failed events back on the queue, with backoff', status: 'active' },
  { text: 'Test the delays and the last attempt', status: 'pending' },
];
const edit = {
  path: 'src/send.js',
  old_string: "    console.warn('webhook failed', error.message);",
  new_string:
    '    const attempts = event.attempts + 1;\n    enqueue({ ...event, attempts }, { delay: 2 ** attempts * 1000 });',
};
const answer = `A failed delivery now goes back on the queue, from \`src/send.js:8\`.

| Attempt | Delay |
| --- | --- |
| 1 | 2 s |
| 2 | 4 s |

- The payload is unchanged, and so is \`migrations/\`.
- To try it:

\`\`\`js
await send({ url, attempts: 0 }, () => Promise.reject(new Error('503')));
\`\`\``;

/** One change from the request to its review. */
export async function working({ open, server }, show) {
  const streaming = gate();
  server.answers.summary = { text: summary };
  server.add(
    { text: 'Invoices are rounded once, on the total.' },
    { text: 'Two tests share one queue.' },
    {
      text: 'I’ll trace how a webhook is sent and what happens when it fails.',
      calls: ['src/send.js', 'src/queue.js', 'send.test.js'].map((path) => ({ name: 'read', args: { path } })),
    },
    saying(undefined, 'shell', { command: 'node --test' }),
    saying('The queue already takes a delay, so this needs only the sender and its tests.', 'todo', { todos }),
    saying('The catch block swallows the error. I’ll put the event back on the queue.', 'edit', edit),
    { reasoning: 'The delay doubles with each attempt.', text: answer, hold: streaming.hold },
  );
  const { app, page } = await open(project);
  const stop = (name) => show(name, { app, page });
  const [transcript, panel] = [region(page, 'Transcript'), page.getByRole('complementary')];
  await shows(page, 'Sandboxed');
  await stop('empty-session');
  await page.getByRole('button', { name: /^Mode:/ }).click();
  await stop('mode-menu');
  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: /^Model:/ }).click();
  await expect(page.getByRole('option').first()).toBeVisible();
  await stop('model-menu');
  await closeDialog(page);
  await textbox(page, 'Message').pressSequentially('@se');
  await expect(page.getByRole('option').first()).toBeVisible();
  await stop('mentions');

  await converse(page, 'Where are invoices rounded?', 'on the total');
  await button(page, 'New session').click();
  await converse(page, 'Why is CI flaky?', 'one queue');
  await button(page, 'New session').click();
  await send(page, "Retry failed webhooks with backoff. Don't touch anything in migrations/.");
  await expect(button(page, 'Allow')).toBeEnabled();
  await stop('approve-command');
  await button(page, 'Allow').click();
  await shows(page, 'Allow this edit?');
  await panel.getByRole('button', { name: /up to date/ }).click();
  await shows(page, 'exponential backoff');
  await send(page, 'Also update the docs');
  await shows(page, 'Queued');
  await textbox(page, 'Reason').fill('Keep the warning, and stop after five attempts');
  await expect(page.getByText('const', { exact: true })).toBeVisible();
  await stop('approve-edit');
  await button(page, 'Remove').click();
  await button(page, 'Allow').click();
  await expect(transcript).toContainText('Promise.reject');
  // Once the user has opened it, the panel stays in a narrow window too.
  await button(page, 'Side panel').click();
  await button(page, 'Side panel').click();
  await panel.getByRole('tab', { name: /^Changes/ }).click();
  await expect(region(panel, 'Changed files')).toBeVisible();
  await stop('streaming-and-changes');
  streaming.release();
  await expect(region(page, 'Now')).toBeHidden();

  await button(panel, 'Open beside the session').click();
  await button(region(page, 'Diff'), 'Comment on line 7').click();
  await page.keyboard.type('Cap this at a minute.');
  await stop('diff');
  await button(page, 'View src/send.js').click();
  await expect(page.getByRole('document', { name: 'src/send.js' })).toContainText('enqueue');
  await stop('file-viewer');
  await button(page.getByRole('region', { name: 'Viewer' }), 'Close').click();

  await page.getByRole('radio', { name: 'Everything' }).click();
  await panel.getByRole('tab', { name: 'Usage' }).click();
  await expect(region(panel, 'Steps')).toBeVisible();
  await stop('everything-and-usage');
  await region(panel, 'Steps').getByRole('button').first().click();
  await shows(page, 'Verified');
  await stop('request');
  await closeDialog(page);
  await page.getByRole('radio', { name: 'Narration' }).click();
  await panel.getByText('Narration and habits').click();
  await shows(page, 'Who narrated');
  await button(page, 'Show or hide the terminal').click();
  await expect(page.locator('.xterm-rows')).toContainText(/[$#] /);
  await page.keyboard.type("PS1='$ '; clear; grep -rn enqueue src\n");
  await expect(page.locator('.xterm-rows')).toContainText('src/send.js:8');
  await stop('narration-habits-and-shell');

  await button(transcript, 'Rewind').press('Enter');
  await page.getByRole('radio', { name: /^Conversation and files/ }).check();
  await shows(page, 'changes back');
  await stop('rewind');
}
