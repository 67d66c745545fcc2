import { send } from '../support/app.js';
import { button, expect, gate, long, region, sentIn, test, textbox } from '../support/window.js';

const readme = { name: 'read', args: { intent: 'Checking the README first.', path: 'README.md' } };

const screenOf = (page) => ({
  transcript: region(page, 'Transcript'),
  box: textbox(page, 'Message'),
  queue: page.getByRole('list', { name: 'Waiting to be sent' }).getByRole('listitem'),
});

test('Enter queues, Ctrl+S interjects, and what waits can be edited or removed', async ({ openWindow, server }) => {
  const first = gate();
  server.add({ calls: [readme], hold: first.hold }, { text: 'Half an answer', hold: gate().hold });
  const { page } = await openWindow();
  const { transcript, box, queue } = screenOf(page);
  await send(page, 'Start.');
  await expect(transcript).toContainText('Checking the README first.');
  for (const [text, key] of [
    ['Later one', 'Enter'],
    ['Never mind', 'Enter'],
    ['Use tabs.', 'Control+s'],
  ]) {
    await expect(box).toHaveValue('');
    await send(page, text, key);
  }
  await expect(queue).toHaveText([/Queued.*Later one/, /Queued.*Never mind/, /At the next step.*Use tabs/]);
  await button(queue.nth(1), 'Remove').dblclick();
  await button(queue.first(), 'Edit').click();
  await textbox(page, 'Queued text').fill('Later, edited');
  await page.keyboard.press('Enter');
  first.release();

  await expect(transcript).toContainText('Half an answer');
  await expect(queue).toHaveText([/Later, edited/]);
  expect(sentIn(server.steps[1])).toContain('Use tabs.');
  expect(sentIn(server.steps[1])).not.toMatch(/Later|Never mind/);
  await box.press('ArrowUp');
  await expect(box).toHaveValue('Use tabs.');
});

test('Esc interrupts and gives queued text back, unless it belongs to a menu or an input method', async ({
  openWindow,
  server,
}) => {
  server.add({ text: 'Half an answer', hold: gate().hold }, { text: 'Going on.' });
  const { page } = await openWindow();
  const { transcript, box, queue } = screenOf(page);
  await send(page, 'Start.');
  await expect(transcript).toContainText('Half an answer');
  await send(page, 'Later');
  await expect(queue).toHaveCount(1);
  await button(page, 'Mode: Ask').click();
  await expect(page.getByRole('menu')).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(page.getByRole('menu')).toBeHidden();
  await box.fill('にほん');
  for (const key of ['Enter', 'Escape']) await box.dispatchEvent('keydown', { key, isComposing: true, bubbles: true });
  await button(page, 'Mode: Ask').click();
  await page.getByRole('menuitemradio', { name: /^Auto/ }).click();
  await expect(button(page, 'Mode: Auto')).toBeVisible();
  await expect(region(page, 'Now')).toContainText('Replying');
  await expect(queue).toHaveCount(1);

  await box.press('Escape');
  await expect(transcript).toContainText('Interrupted');
  await expect(box).toHaveValue('Later\n\nにほん');
  await page.reload();
  await expect(transcript).toContainText('Interrupted');
  await expect(box).toHaveValue('Later\n\nにほん');
  await button(transcript, 'Continue').click();
  await expect(transcript).toContainText('Going on.');
});

test('a message that is being edited outlasts the turn, Esc and a reload', long, async ({ openWindow, server }) => {
  const { hold, release } = gate();
  server.add({ text: 'Going on.', hold }, { text: 'Kept.' });
  const { page } = await openWindow();
  const { transcript, box, queue } = screenOf(page);
  await send(page, 'Start.');
  await expect(transcript).toContainText('Going on.');
  await send(page, 'delete the build folder');
  await button(queue, 'Edit').click();
  const edit = textbox(page, 'Queued text');
  await edit.fill('do NOT delete it');
  await edit.press('Escape');
  await expect(box).toBeFocused();
  release();
  await expect(region(page, 'Now')).toBeHidden();
  await page.reload();
  await expect(edit).toHaveValue('do NOT delete it');
  await edit.press('Enter');
  await expect(transcript).toContainText(/do NOT delete it.*Kept\./);
  expect(sentIn(server.steps.at(-1))).not.toContain('delete the build');
  await expect(box).toHaveValue('');
});

test('a mistyped command stays in the box', async ({ openWindow, server }) => {
  const { page } = await openWindow();
  const { transcript, box } = screenOf(page);
  await send(page, '/compcat the tests');
  await button(page, 'Change to /compact').click();
  await expect(box).toHaveValue('/compact the tests');
  server.add({ text: 'Taken as text.' });
  await box.fill('/compcat @README.md');
  await expect(page.getByRole('listbox', { name: 'Files' })).toBeVisible();
  await box.press('Enter');
  await button(page, 'Send as text').dblclick();
  await expect(transcript).toContainText('Taken as text.');
});

test('the transcript follows the stream only while it is at the bottom', async ({ openWindow, server }) => {
  const { hold, release } = gate();
  const paragraphs = (name) => Array.from({ length: 60 }, (_, index) => `${name} ${index}.`).join('\n\n');
  server.add({ text: paragraphs('Early'), calls: [readme] }, { text: paragraphs('Late'), hold, holdAt: 'start' });
  const { page } = await openWindow();
  const transcript = region(page, 'Transcript');
  await send(page, 'Talk at length.');
  await expect.poll(() => server.steps.length).toBe(2);
  await expect(transcript.getByText('Early 59.')).toBeInViewport();

  await transcript.hover();
  await page.mouse.wheel(0, -10_000);
  await expect(transcript.getByText('Talk at length.')).toBeInViewport();
  release();
  await expect(region(page, 'Now')).toBeHidden();
  await expect(transcript.getByText('Talk at length.')).toBeInViewport();
  await button(page, 'Jump to latest').click();
  await expect(transcript.getByText('Late 59.')).toBeInViewport();
});

test('a retry says why, a loop pauses, and a typed model takes over mid-turn', long, async ({ openWindow, server }) => {
  const limited = { fault: { status: 429, headers: { 'retry-after': '3' } } };
  server.add(limited, { calls: [readme] }, { calls: [readme] }, { calls: [readme] }, { text: 'Moving on.' });
  const { page } = await openWindow();
  const card = region(page, 'Approval');
  await send(page, 'Read it.');
  await expect(region(page, 'Now')).toContainText(/Retrying in \ds.*429/);
  await expect(card).toContainText('repeating itself');

  await page.getByRole('button', { name: /^Model:/ }).click();
  await page.getByPlaceholder(/^Search, or type/).fill('compatible/scripted-other');
  await page.keyboard.press('Enter');
  await expect(button(page, 'Model: compatible/scripted-other')).toBeVisible();
  await textbox(card, 'Reason').fill('You have read it already.');
  await page.keyboard.press('Enter');
  await expect(region(page, 'Transcript')).toContainText(/Now using compatible\/scripted-other.*Moving on/);
  expect(server.steps.at(-1).body.model).toBe('scripted-other');
  expect(sentIn(server.steps.at(-1))).toContain('You have read it already.');
});
