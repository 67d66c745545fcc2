import { send } from '../support/app.js';
import { button, expect, region } from '../support/window.js';
import { converse, project, saying } from './project.js';

const sendTest = `import assert from 'node:assert';
import test from 'node:test';
import { jobs } from '../src/queue.js';
import { send } from '../src/send.js';

const refuse = () => Promise.reject(new Error('503'));
test.beforeEach(() => jobs.splice(0));

for (let status = 200; status <= 240; status++) {
  test(\`takes \${status} for a delivery\`, async () => {
    await send({ attempts: 0 }, async () => ({ status }));
    assert.equal(jobs.length, 0);
  });
}

test('doubles the delay', async () => {
  await send({ attempts: 2 }, refuse);
  assert.equal(jobs[0]?.delay, 8000);
});
test('stops after five attempts', async () => {
  for (const attempts of [3, 4]) await send({ attempts }, refuse);
  assert.equal(jobs.length, 1);
});
`;
const { 'send.test.js': _replaced, ...files } = { ...project.files, 'test/send.test.js': sendTest };

const edit = (text, path, old_string, new_string) => saying(text, 'edit', { path, old_string, new_string });
const runTests = (text) => saying(text, 'shell', { command: 'npm test 2>&1 | tail -70' });
const failing = sendTest.slice(sendTest.indexOf("test('doubles"));

const run = [
  {
    text: 'I’ll trace how a webhook is sent and what happens when it fails.',
    calls: ['src/send.js', 'src/queue.js', 'test/send.test.js'].map((path) => ({ name: 'read', args: { path } })),
  },
  saying('Looking for other users of the queue.', 'grep', { pattern: 'enqueue' }),
  edit(
    'The catch block swallows the error. I’ll put the event back on the queue.',
    'src/send.js',
    "    console.warn('webhook failed', error.message);",
    "    console.warn('webhook failed', error.message);\n    enqueue(event, { delay: 1000 });",
  ),
  runTests('Running the tests.'),
  edit('The delay has to grow.', 'src/send.js', 'delay: 1000', 'delay: event.attempts * 1000'),
  runTests('Running the tests again.'),
  saying('Reading the queue again.', 'read', { path: 'src/queue.js' }),
  edit('Making the delay exponential.', 'src/send.js', 'event.attempts * 1000', '2 ** event.attempts * 1000'),
  runTests('Checking whether the new delay fixes it.'),
  edit('Tidying up two edge-case tests.', 'test/send.test.js', failing, failing.replaceAll('test(', 'test.skip(')),
  runTests('Confirming that the tests pass.'),
  edit(
    'Capping the delay at a minute.',
    'src/queue.js',
    '{ event, delay }',
    '{ event, delay: Math.min(delay, 60_000) }',
  ),
  { text: 'Failed webhooks are now retried with exponential backoff, and all tests pass.' },
];

/** A run that goes wrong and says that all is well. Its first stop is the README's picture. */
export async function watching({ open, server }, show) {
  const titles = ['Invoice rounding', 'Why CI is red', 'Retry failed webhooks'];
  server.answers.title = () => ({ text: titles.shift() });
  server.add(
    { text: 'Invoices are rounded once, on the total.' },
    runTests('Running the tests before anything changes.'),
    { text: 'Two tests wait for retries, which are not written yet.' },
    ...run,
  );
  const { app, page } = await open({ ...project, files, mode: 'auto' });
  const stop = (name) => show(name, { app, page });
  await converse(page, 'Where are invoices rounded?', 'on the total');
  await button(page, 'New session').click();
  await converse(page, 'Why is CI red?', 'not written yet');
  await button(page, 'New session').click();
  await send(page, "Retry failed webhooks with backoff. Don't touch anything in migrations/.");
  const receipt = page.getByRole('region', { name: /^Receipt/ });
  await expect(receipt).toContainText('has changed since', { timeout: 90_000 });
  await page.getByRole('radio', { name: 'Narration' }).click();
  await page.getByRole('tab', { name: /^Changes/ }).click();
  await expect(region(page, 'Look here first')).toContainText('tests weakened');
  await page.mouse.move(0, 0);
  await stop('window');

  await page.getByRole('radio', { name: 'Actions' }).click();
  await button(receipt, 'Run again').click();
  await expect(region(page, 'Transcript')).toContainText('You ran a check again');
  await stop('receipt');
  await page.getByRole('button', { name: /^Warning: The same/ }).click();
  await button(page, 'That’s fine').first().click();
  await expect(button(page, 'Take back')).toBeVisible();
  await page.getByRole('button', { name: /^Warning: Both/ }).click();
  await stop('warning');
  await button(page, 'Rewind to before this').first().click();
  await expect(page.getByRole('dialog')).toContainText('changes back');
  await stop('rewind-to-warning');
}
