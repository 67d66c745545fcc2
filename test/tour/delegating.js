import { send } from '../support/app.js';
import { delegate, team, together } from '../support/team.js';
import { button, expect, gate, region, textbox } from '../support/window.js';
import { closeDialog, project, saying, shows } from './project.js';

const note = (path) => saying(`I’ll add ${path}.`, 'write', { path, content: 'Deliveries are tried five times.\n' });
const slowly = { timeout: 60_000 };

/** Sub-agents at work, one of which asks. */
export async function delegating({ open, server }, show) {
  const script = team({
    'Retry failed webhooks': [
      {
        text: 'Three jobs can go on at once, so I’m handing them off.',
        ...together(
          delegate('Find the senders', { kind: 'explore' }),
          delegate('Write backoff tests\nCover a 429 reply.'),
          delegate('Update the docs'),
        ),
      },
    ],
    'Find the senders': [{ text: 'There is **one** sender, in `src/send.js:5`.' }],
    'Write backoff tests': [
      saying('Reading the tests that exist.', 'read', { path: 'send.test.js' }),
      { text: 'Adding a case for a 429 reply', hold: gate().hold },
    ],
    'Update the docs': [note('docs/retries.md')],
  });
  server.add(...Array(5).fill(script));
  const { app, page } = await open(project);
  const stop = (name) => show(name, { app, page });
  await send(page, 'Retry failed webhooks');
  await shows(page, 'one sender');
  await expect(button(region(page, 'A sub-agent asks'), 'Allow')).toBeEnabled();
  await stop('sub-agents');
  await button(page, 'Inbox 1').click();
  await expect(button(page.getByRole('dialog'), 'Allow')).toBeEnabled();
  await stop('inbox');
  await closeDialog(page);
  await button(page.getByRole('article', { name: 'Sub-agent: Write backoff tests' }), 'Step in').click();
  await shows(page, 'Adding a case');
  await button(page, 'Timeline').click();
  await shows(page, 'in all');
  await stop('inside-a-sub-agent');
}

/** A task that passes at its second try, and its merge. */
export async function tasking({ open, server }, show) {
  server.add({ text: 'Done.' }, note('docs/retries.md'), { text: 'The page is written.' });
  const { app, page } = await open(project);
  const stop = (name) => show(name, { app, page });
  await button(page, 'Board').click();
  await stop('tasks-empty');
  await button(page, 'Write a task').click();
  await textbox(page, 'Title').fill('Document the retries');
  await textbox(page, 'Description').fill('Say how often a delivery is tried, in docs/retries.md.');
  await textbox(page, 'Check').fill('grep five docs/retries.md');
  await stop('task-form');
  await button(page, 'Start task').click();
  await expect(region(page, 'Task').getByRole('status').first()).toHaveText('passed', slowly);
  await region(page, 'Try 1').getByText('Check output').click();
  await stop('task');
  await button(region(page, 'Try 2'), 'Step in').click();
  await shows(page, 'The check passed');
  await stop('worktree-session');
  await button(page, 'Review and merge').click();
  await expect(button(page, 'Merge into main')).toBeEnabled(slowly);
  await stop('worktree-merge');
}
