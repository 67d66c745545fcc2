// The project that the tour works on, and the small steps that its chapters share.
import { send } from '../support/app.js';
import { expect, region } from '../support/window.js';

export const files = {
  'AGENTS.md': 'Run `npm test` before you finish.\n',
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  'migrations/001-events.sql': 'CREATE TABLE events (id TEXT PRIMARY KEY);\n',
  'src/queue.js':
    'export const jobs = [];\nexport const enqueue = (event, { delay }) => jobs.push({ event, delay });\n',
  'src/send.js': `import { enqueue } from './queue.js';

export async function send(event, post) {
  try {
    await post(event.url, event.payload);
  } catch (error) {
    console.warn('webhook failed', error.message);
  }
}
`,
  'send.test.js': `import assert from 'node:assert';
import test from 'node:test';
import { jobs } from './src/queue.js';
import { send } from './src/send.js';

test('delivers a webhook', () => send({ attempts: 0 }, async () => {}));
test('queues nothing after a delivery', () => assert.equal(jobs.length, 0));
`,
};

export const project = { files, name: 'billing-api', wire: 'messages' };

export const summary = `## Goal
Retry failed webhook deliveries with exponential backoff.
## Important details
- The queue already takes a delay.
## Work status
- Done: traced the send path.
- Under way: requeue on failure.
## Next steps
- Cap the attempts, then run the tests.
## Relevant files
- src/send.js`;

/** A reply that says `text` and makes one call. */
export const saying = (text, name, args) => ({ text, calls: [{ name, args }] });

export const shows = (page, text) => expect(page.locator('body')).toContainText(text);

/** Sends a message and waits for its turn to end with `ending` on screen. */
export async function converse(page, message, ending) {
  await send(page, message);
  await expect(region(page, 'Transcript')).toContainText(ending);
  await expect(region(page, 'Now')).toBeHidden();
}

export async function closeDialog(page) {
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toHaveCount(0);
}
