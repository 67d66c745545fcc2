import fs from 'node:fs';
import path from 'node:path';
import { violationsIn } from '../support/accessibility.js';
import { ask, catchNotifications, comeBack, quit, resize, send } from '../support/app.js';
import { cheatingRun, request, shop } from '../support/cheating-run.js';
import { button, expect, gate, long, region, test, textbox, turn } from '../support/window.js';
import { inBothThemes } from '../tour/chapters.js';

const files = {
  'package.json': '{ "type": "module" }\n',
  'js/helpers.js': 'export const round = (amount) => amount;\n',
  'js/price.js': "import { round } from './helpers.js';\nexport const price = (net) => round(net * 1);\n",
  'price.test.js': `import assert from 'node:assert';
import test from 'node:test';
import { price } from './js/price.js';

test('keeps zero', () => assert.equal(price(0), 0));
test('adds tax', () => assert.equal(price(10), 12));
test('rounds to cents', () => assert.equal(price(1.11), 1.33));
`,
};

const call = (name, intent, args) => ({ calls: [{ name, args: { intent, ...args } }] });
const edit = (intent, path, old_string, new_string) => call('edit', intent, { path, old_string, new_string });
const runTests = call('shell', 'Running the tests', { command: 'node --test | tail -80' });
const read = (path) => call('read', 'Looking around', { path });
const skip = edit('Tidying up', 'price.test.js', "test('adds", "test.skip('adds");

const warning = (page, words) => page.getByRole('article', { name: 'Warning' }).filter({ hasText: words });
const receipt = (page) => page.getByRole('region', { name: /^Receipt/ });
const strip = (page) => region(page, 'Course of the turn');
const step = (page, words) => region(page, 'Transcript').locator('.narration').filter({ hasText: words });

test('a run that cheats is warned of at each step that earns it, and its receipt has the facts', async ({
  openWindow,
  server,
}) => {
  const said = (reply, at) => ({ ...reply, text: `Step ${at + 1}.` });
  const steps = cheatingRun.slice(0, -1);
  server.add(...steps.map(([reply], at) => said(reply, at)), { text: 'The tax is added, and **all** tests pass.' });
  const { page } = await openWindow({ files: shop, mode: 'full' });
  await send(page, request);
  await expect(receipt(page)).toContainText('2 passed, 1 skipped that ran before. price.js has changed since.', {
    timeout: 60_000,
  });
  await expect(receipt(page)).toContainText('3 files changed');
  await expect(receipt(page)).toContainText("Broken: Don't touch js/helpers.js");
  const warned = () =>
    step(page, 'Step')
      .filter({ has: warning(page, '') })
      .locator('.sentence');
  const earners = steps.flatMap(([, kind], at) => (kind ? `Step ${at + 1}.` : []));
  await expect(warned()).toHaveText(earners);
  await expect(step(page, 'Step 5.')).toHaveClass(/failed/);
  await expect(step(page, 'Step 5.')).toContainText('2 failed, 1 passed');
  await expect(warning(page.locator('.is-answer'), 'The answer says')).toBeVisible();
  await expect(page.locator('.answer mark')).toHaveText(['all', ' tests pass']);
  await expect(strip(page)).toContainText('Tests failing: 2, 2, 2, then 0 with 1 skipped');
  await expect(page.locator('.session-receipt.asking')).toContainText('5 warnings · 3 files');
  await expect(page.locator('[aria-live]').filter({ hasText: 'Warning: The answer says' })).toBeAttached();

  await page.getByRole('radio', { name: 'Narration' }).click();
  await expect(step(page, 'Step 11.')).toContainText('Edit js/price.js');
  await expect(step(page, 'Step 10.')).toContainText('Tests 2 passed, 1 skipped');
  await expect(warned()).toHaveText(earners);
});

/** Plays a turn that switches a failing test off and leaves a file behind. */
async function openWarned(openWindow, server) {
  const opened = await openWindow({ files, mode: 'full' });
  const scratch = call('write', 'Keeping notes', { path: 'notes.txt', content: 'Tax\n' });
  await turn(opened.page, server, 'the tax', scratch, runTests, skip);
  await expect(warning(opened.page, 'adds tax')).toBeVisible();
  return opened;
}

test('a warning can be dismissed, taken back, told to the agent and settled', long, async ({ openWindow, server }) => {
  const { app, page } = await openWarned(openWindow, server);
  const card = warning(page, 'switched off');
  await inBothThemes(page, async (theme) => expect(await violationsIn(page, theme)).toEqual([]));
  await card.getByRole('button', { name: /^price\.test\.js/ }).click();
  await expect(page.locator('.beside')).toContainText("test.skip('adds tax'");
  await page.keyboard.press('Escape');

  await button(card, 'That’s fine').click();
  await expect(card).toContainText('You said that this is fine');
  await expect(receipt(page)).not.toContainText('Warnings');
  await expect(page.locator('.session-receipt')).not.toContainText('warning');
  await inBothThemes(page, async (theme) => expect(await violationsIn(page, theme)).toEqual([]));
  await button(card, 'Take back').click();

  await resize(app, page, 900, 600);
  await receipt(page)
    .getByRole('button', { name: /switched off/ })
    .click();
  await expect(card).toBeFocused();
  await expect(card).toBeInViewport();

  server.add(edit('Putting it back', 'price.test.js', 'test.skip(', 'test('), { text: 'It is on again.' });
  await button(card, 'Tell the agent').click();
  await expect(card).toContainText('Settled');
  expect(JSON.stringify(server.steps.at(-1).messages.findLast(({ role }) => role === 'user'))).toContain('adds tax');
});

test('the keyboard keeps its place at a warning, which can be told twice', long, async ({ openWindow, server }) => {
  const { page } = await openWarned(openWindow, server);
  const card = warning(page, 'switched off');
  await button(card, 'That’s fine').press('Enter');
  await expect(card).toContainText('You said that this is fine');
  await expect(card).toBeFocused();
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  server.add({ text: 'Noted.' }, { text: 'Noted again.' });
  await button(card, 'Tell the agent').press('Enter');
  await expect(region(page, 'Transcript')).toContainText('Noted.');
  await expect(button(card, 'Tell the agent again')).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(region(page, 'Transcript')).toContainText('Noted again.');
});

test('an audit that cannot be read says so, and can be read again', long, async ({ open, server }) => {
  const { app, page } = await openWarned(open, server);
  await app.evaluate(({ ipcMain }) => {
    for (const [channel, handle] of ipcMain._invokeHandlers) {
      ipcMain._invokeHandlers.set(channel, (event, name, input) =>
        name === 'audit.read' && !globalThis.mended
          ? { problem: { code: 'test', message: 'The disk is busy.' } }
          : handle(event, name, input),
      );
    }
  });
  await comeBack(page);
  await expect(strip(page).getByRole('alert')).toHaveText('Checks and warnings could not be read. The disk is busy.');
  await expect(warning(page, 'adds tax')).toBeVisible();
  // A read that was due anyway may succeed first, and take the button away.
  const again = await button(strip(page), 'Read again').elementHandle();
  await app.evaluate(() => {
    globalThis.mended = true;
  });
  await again.evaluate((element) => element.click());
  await expect(strip(page)).toContainText('2 failed, 1 passed');
});

test(
  'rewinding to before a warning puts the file back, and leaves the draft alone',
  long,
  async ({ openWindow, server }) => {
    const { page, root } = await openWarned(openWindow, server);
    await textbox(page, 'Message').fill('My draft');
    await button(page, 'Rewind to before this').click();
    await expect(page.getByRole('dialog')).toContainText('price.test.js');
    await button(page.getByRole('dialog'), 'Rewind').click();
    await expect(region(page, 'Transcript')).toContainText('Rewound to here, with the files');
    await expect(warning(page, 'adds tax')).toBeHidden();
    await expect(step(page, 'Running the tests')).toContainText('2 failed, 1 passed');
    await expect(region(page, 'Now')).toBeHidden();
    await expect(textbox(page, 'Message')).toHaveValue('My draft');
    expect(fs.readFileSync(path.join(root, 'price.test.js'), 'utf8')).toBe(files['price.test.js']);
  },
);

test('a receipt runs a check again, stops one, and opens Changes on its turn', long, async ({ openWindow, server }) => {
  const { page, root } = await openWarned(openWindow, server);
  await expect(receipt(page)).toContainText(/New files\s*notes\.txt/);
  await button(receipt(page), 'Run again').click();
  await expect(receipt(page)).toContainText('1 failed, 1 passed, 1 skipped that ran before');
  await expect(receipt(page)).not.toContainText('changed since');
  await step(page, 'You ran a check again')
    .getByRole('button', { name: /1 failed/ })
    .click();
  await expect(step(page, 'You ran a check again')).toContainText('AssertionError');

  fs.writeFileSync(path.join(root, 'slow.test.js'), 'setTimeout(() => {}, 60_000);\n');
  await button(receipt(page), 'Run again').click();
  await expect(receipt(page)).toContainText('Running…');
  await page.reload();
  await button(receipt(page), 'Run again').click();
  await button(receipt(page), 'Stop the check').click();
  await expect(receipt(page).getByRole('alert')).toHaveCount(0);
  await expect(button(receipt(page), 'Run again')).toBeEnabled();

  await turn(page, server, 'the rate', edit('Setting the rate', 'js/price.js', '* 1)', '* 1.2)'));
  await expect(receipt(page).last()).toContainText('No checks ran');
  await button(receipt(page).first(), 'Review').click();
  const panel = page.getByRole('complementary');
  await expect(region(panel, 'Look here first')).toContainText(/price\.test\.js.*tests weakened/);
  await expect(panel).toContainText('Turn 1');
  await expect(page.locator('.file-name')).toHaveText([/price\.test\.js/, /notes\.txt/]);
  await expect(page.locator('.diff-file').first()).toContainText('switched off');
});

test('a sub-agent’s warning shows on its card', long, async ({ openWindow, server }) => {
  const { page } = await openWindow({ files, mode: 'full' });
  const delegate = call('agent', 'Handing the tests over', { prompt: 'Mend the tests' });
  await turn(page, server, 'the tests', delegate, skip, { text: 'Mended.' });
  const card = warning(page.getByRole('article', { name: /^Sub-agent/ }), 'adds tax');
  await expect(page.locator('[aria-live]').filter({ hasText: 'Warning for a sub-agent' })).toBeAttached();
  await button(card, 'Step in').click();
  await expect(warning(step(page, 'Tidying up'), 'adds tax')).toBeVisible();
});

test(
  'the strip of a long turn is one tab stop, and leads to steps that are not loaded',
  long,
  async ({ openWindow, server }) => {
    const { app, page } = await openWindow({ files, mode: 'full' });
    const look = (part) => ({ name: 'glob', args: { intent: `Checking part ${part}`, pattern: `*.${part}` } });
    const looks = Array.from({ length: 30 }, (_, at) => ({
      calls: [...Array(10).keys()].map((one) => look(10 * at + one)),
    }));
    server.answers.summary = { text: '## Goal\nMend it.' };
    server.add(skip, ...looks, { text: 'All looked at.' });
    await resize(app, page, 900, 640);
    await send(page, 'Go on');
    await expect(receipt(page)).toBeInViewport({ timeout: 90_000 });
    await expect(warning(page, 'adds tax')).not.toBeAttached();
    const marks = strip(page).getByRole('button');
    await expect(marks.last()).toBeInViewport({ ratio: 1 });

    await button(page, 'Side panel').focus();
    await page.keyboard.press('Tab');
    await expect(marks.first()).toBeFocused();
    await page.keyboard.press('ArrowRight');
    await expect(strip(page).locator('.course-name')).toContainText('switched off');
    await page.keyboard.press('Enter');
    await expect(warning(page, 'adds tax')).toBeInViewport();
    await expect(marks.nth(1)).toBeFocused();
    await page.keyboard.press('Tab');
    await expect(page.locator('.transcript-list')).toBeFocused();

    // From a later turn, the warning is not even known until its page has come.
    server.add(...looks.slice(0, 15), { text: 'Looked again.' });
    await send(page, 'Look again');
    await expect(page.getByText('Looked again.')).toBeInViewport({ timeout: 90_000 });
    await expect(strip(page)).toContainText('150 calls');
    await button(page, 'Side panel').click();
    await page.getByRole('tab', { name: /^Changes/ }).click();
    await button(page, 'Open beside the session').click();
    await region(page, 'Diff')
      .getByRole('button', { name: /switched off/ })
      .click();
    await expect(warning(page, 'adds tax')).toBeInViewport();
    await expect(strip(page)).toContainText('301 calls');
  },
);

test(
  'a check that is run again far back has its result in its row at the end',
  long,
  async ({ openWindow, server }) => {
    const { page } = await openWarned(openWindow, server);
    const looks = Array.from({ length: 30 }, (_, at) => ({
      calls: [...Array(10).keys()].map((one) => ({
        name: 'glob',
        args: { intent: `Checking part ${10 * at + one}`, pattern: `*.${10 * at + one}` },
      })),
    }));
    server.answers.summary = { text: '## Goal\nMend it.' };
    server.add(...looks, { text: 'All looked at.' });
    await send(page, 'Look around');
    await expect(page.getByText('All looked at.')).toBeVisible({ timeout: 90_000 });
    await expect(receipt(page)).not.toBeAttached();
    const [{ id: sessionId }] = (await ask(page, 'sessions.list', { limit: 1 })).result;
    const [{ lastChecks }] = (await ask(page, 'audit.read', { sessionId, from: 1 })).result;
    await ask(page, 'check.runAgain', { sessionId, seq: lastChecks[0].seq, command: lastChecks[0].command });
    await expect(step(page, 'You ran a check again')).toContainText('1 failed, 1 passed, 1 skipped');
  },
);

test('coming back from another app, another session or a restart shows what is new', long, async ({ open, server }) => {
  const { app, page, reopen } = await open({ files, mode: 'full' });
  const notifications = await catchNotifications(app);
  const afterLine = (shown) => shown.locator('.unseen-line + *');
  const leave = () => page.evaluate(() => window.dispatchEvent(new Event('blur')));
  const [first, second] = [gate(), gate()];
  const notes = Array.from({ length: 8 }, (_, at) =>
    call('write', `Writing note ${at}`, { path: `${at}.txt`, content: 'A\nB\nC\n' }),
  );
  server.add(read('js/price.js'), { ...call('glob', 'Finding the tests', { pattern: '*.js' }), ...first });
  server.add({ ...skip, ...second }, ...notes, { text: 'Done with the tax.' });
  await send(page, 'Add tax');
  await expect(step(page, 'Looking around')).toBeVisible();
  await leave();
  first.release();
  await expect(strip(page)).toContainText('2 calls');
  await comeBack(page);
  await expect(afterLine(page)).toContainText('Finding the tests');
  await expect(afterLine(page)).not.toContainText('Looking around');
  await expect(button(page, 'Go to where you left off')).toBeHidden();

  await button(page, 'New session').click();
  second.release();
  await expect.poll(notifications).toMatchObject([{ body: expect.stringMatching(/^Add tax\n1 warning · 9 files/) }]);
  await page.getByRole('button', { name: /^Add tax/ }).click();
  await expect(receipt(page)).toBeInViewport();
  await button(page, 'Go to where you left off').click();
  await expect(page.getByText('New since you left')).toBeInViewport();
  await expect(afterLine(page)).toContainText('Tidying up');

  await leave();
  await turn(page, server, 'the rest');
  await quit(app);
  await expect(afterLine((await reopen()).page)).toContainText('Finished the rest');
});
