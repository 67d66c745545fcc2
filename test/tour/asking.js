import { quote } from 'shell-quote';
import { referenceScript } from '../mcp/entries.js';
import { send } from '../support/app.js';
import { button, expect, gate, region, textbox } from '../support/window.js';
import { converse, files, project, saying, shows, summary } from './project.js';

const plan = `## Store the retries

1. Add a \`retries\` table, keyed by event id
2. Write to it from \`src/queue.js\`
3. Read it again at start-up`;
const log = Array.from({ length: 400 }, (_, line) => `2026-03-02 delivery ${line} failed with 503`).join('\n');
const tooLong = { fault: { error: 'overflow', at: 'start' } };

/** The other things that an agent asks. The calls are turned down, so nothing is fetched or written. */
export async function asking({ open, server }, show) {
  const listing = saying('Looking for the schema.', 'glob', { pattern: '*.prisma' });
  server.add(
    saying('One choice shapes the rest.', 'ask_user', {
      question: 'Where should pending retries be kept?',
      choices: ['In SQLite, beside the events', 'In Redis'],
    }),
    saying('Here is what I propose.', 'propose_plan', { plan }),
    saying('I’ll check what the receiver expects.', 'web_fetch', { url: 'https://docs.example.test/webhooks' }),
    saying('The team’s notes may name a limit.', 'read', { path: 'notes/limits.md' }),
    saying('I’ll keep a note through the file server.', 'mcp__files__write_file', {
      path: 'notes/retries.md',
      content: 'Five.',
    }),
    listing,
    listing,
    listing,
    { text: 'There is no schema file, so I’ll follow the migrations.' },
  );
  const { app, page, root } = await open({
    ...project,
    files: { ...files, 'notes/limits.md': 'Five.\n' },
    mode: 'plan',
  });
  const call = (name, input) => page.evaluate(([name, input]) => window.sightline.call(name, input), [name, input]);
  await expect(textbox(page, 'Message')).toBeVisible();
  await call('permissions.add', { rule: 'read(notes/**)', effect: 'ask' });
  await call('settings.write', { path: ['budget', 'steps'], value: 8 });
  await call('mcp.add', {
    name: 'files',
    target: quote([process.execPath, referenceScript('filesystem'), root]),
    headers: '',
  });
  await expect.poll(async () => (await call('mcp.list', {})).result.servers[0].state).toBe('connected');
  const card = region(page, 'Approval');
  const asked = async (name, title, control) => {
    await expect(card).toContainText(title);
    await expect(button(card, control)).toBeEnabled();
    await show(name, { app, page });
    await button(card, control).click();
  };
  await send(page, 'Keep retries over a restart');
  await asked('question', 'A question for you', 'In SQLite, beside the events');
  await asked('plan', 'Go ahead with this plan?', 'Approve in Ask');
  await expect(card).toContainText('docs.example.test');
  await button(card, 'Always…').click();
  await textbox(card, 'Reason').fill('Use the notes');
  await asked('approve-connection', 'Allow this connection?', 'Reject with reason');
  await asked('approve-read', 'Allow this read?', 'Reject with reason');
  await asked('approve-tool', 'Use this tool?', 'Reject with reason');
  await asked('approve-repeat', 'repeating itself', 'Allow');
  await asked('approve-budget', 'budget is used up', 'Allow');
  await shows(page, 'follow the migrations');
}

/** A provider that falters, and a conversation that outgrows its window. */
export async function faltering({ open, server }, show) {
  const summarising = gate();
  server.answers.summary = { text: summary, hold: summarising.hold };
  const { app, page } = await open({ ...project, files: { ...files, 'deliveries.log': log }, mode: 'auto' });
  const stop = (name) => show(name, { app, page });
  server.add(saying('I’ll read the log.', 'read', { path: 'deliveries.log' }), {
    fault: { status: 429, headers: { 'retry-after': '50' }, message: 'Rate limit reached for this minute.' },
  });
  await send(page, 'Why do deliveries fail?');
  await shows(page, 'Retrying in');
  await stop('retrying');
  await button(page, 'Stop').click();
  await expect(button(page, 'Continue')).toBeVisible();
  server.add({ fault: { status: 401, type: 'authentication_error', message: 'invalid x-api-key' } });
  await converse(page, 'Try once more.', 'Try again');
  await stop('interrupted-and-failed');

  server.add(
    { text: `The receiver answers 503.\n\n~~~\n${log.split('\n', 150).join('\n')}\n~~~` },
    { text: 'All 400 of them.' },
    tooLong,
    tooLong,
    { text: 'Since 2 March.' },
  );
  await button(page, 'Try again').click();
  await shows(page, 'The receiver answers 503.');
  await expect(region(page, 'Now')).toBeHidden();
  await converse(page, 'How many failed?', 'All 400');
  await send(page, 'Since when?');
  await shows(page, 'Making room');
  await stop('making-room');
  summarising.release();
  await shows(page, 'Since 2 March.');
  await button(page, 'History').click();
  await stop('compacted');
}
