import fs from 'node:fs';
import path from 'node:path';
import { ask, press, send } from '../support/app.js';
import { scratchRepository } from '../support/scratch.js';
import { button, expect, gate, long, region, test, textbox, turn } from '../support/window.js';

/** The current match and what follows it on its line, if it can be seen. */
const currentMatch = (page) =>
  page.evaluate(() => {
    const [range] = CSS.highlights.get('current-match') ?? [];
    if (!range || range.collapsed) return undefined;
    const { left, top, width, height } = range.getBoundingClientRect();
    const isSeen = range.startContainer.parentElement.contains(
      document.elementFromPoint(left + width / 2, top + height / 2),
    );
    return isSeen && `${range}${range.endContainer.data.slice(range.endOffset).split('\n')[0]}`;
  });

function screenOf({ app, page }) {
  const title = page.getByRole('heading', { level: 1 });
  const palette = page.getByRole('dialog', { name: 'Command palette' });
  const query = palette.getByRole('combobox');
  const run = async (command) => {
    await press(app, page, 'K', 'control');
    await query.fill(command);
    await query.press('Enter');
  };
  const find = textbox(page, 'Find');
  const tally = page.getByRole('search').getByRole('status');
  return { title, palette, query, run, find, tally };
}

/** A session that says "backoff" four times, and a later one that is on show. */
async function withTwoSessions(open, server) {
  const log = Array.from({ length: 120 }, (_, line) => (line === 100 ? 'backoff gave up' : `line ${line}`));
  const opened = await open({ files: { 'hooks.log': log.join('\n') }, mode: 'auto' });
  const { app, page } = opened;
  const paragraphs = 'A paragraph that takes up room.\n\n'.repeat(60);
  server.add(
    { calls: [{ name: 'read', args: { intent: 'Reading the log', path: 'hooks.log' } }] },
    { text: `The **backoff** is too short.\n\n${paragraphs}Double the Backoff each time.` },
    { text: 'It is the clock.' },
  );
  const title = page.getByRole('heading', { level: 1 });
  await send(page, 'Retry webhooks with backoff please');
  await expect(region(page, 'Transcript')).toContainText('Double the');
  const firstTitle = await title.textContent();
  await press(app, page, 'N', 'control');
  await expect(title).toHaveText('New session');
  await send(page, 'Why is CI flaky?');
  await expect(region(page, 'Transcript')).toContainText('It is the clock.');
  return { ...opened, ...screenOf(opened), firstTitle };
}

// The palette searches every project, so tests that count what it finds have an app of their own.

test('the palette lists commands and sessions, and says when nothing matches', long, async ({ open, server }) => {
  const { page, palette, query } = await withTwoSessions(open, server);
  await button(page, 'Search everything').click();
  await expect(query).toBeFocused();
  await expect(palette.getByRole('option', { name: 'New Session' })).toContainText('CtrlN');
  await expect(palette.getByRole('option', { selected: true })).toContainText('Why is CI flaky?');
  await query.fill('zebra*');
  await expect(palette).toContainText('Nothing matches “zebra*”');
});

test(
  'a hit in the palette opens its session at the match, and find walks through the rest',
  long,
  async ({ open, server }) => {
    const { app, page, title, firstTitle, palette, query, find, tally } = await withTwoSessions(open, server);
    await button(page, 'Search everything').click();
    await query.fill('BACKOFF');
    const hits = palette.getByRole('group', { name: 'In transcripts' }).getByRole('option');
    await expect(hits).toHaveCount(3);
    await expect(hits.last().locator('mark')).toHaveText('backoff');
    await query.dispatchEvent('keydown', { key: 'Escape', isComposing: true, cancelable: true });
    await query.press('ArrowUp');
    await query.press('Enter');

    const expectAt = async (count, text) => {
      await expect(tally).toHaveText(count);
      await expect.poll(() => currentMatch(page)).toBe(text);
    };
    await expect(title).toHaveText(firstTitle);
    await expectAt('2 of 4', 'backoff gave up');
    await expect(find).toBeFocused();
    await find.press('Enter');
    await expectAt('3 of 4', 'backoff');
    await press(app, page, 'F3');
    await expectAt('4 of 4', 'Backoff each time.');
    await find.press('Enter');
    await expectAt('1 of 4', 'backoff please');
    await find.press('Shift+Enter');
    await expectAt('4 of 4', 'Backoff each time.');
    await find.fill('the backoff is');
    await expectAt('1 of 1', 'The backoff is too short.');
    await button(page, 'Close find').click();
    await press(app, page, 'F', 'control');
    await expect(find).toBeFocused();
  },
);

test('a hit in another project opens that project’s window again', long, async ({ open, server }) => {
  const { app, page } = await withTwoSessions(open, server);
  const second = app.waitForEvent('window');
  await ask(page, 'window.openProject', { root: scratchRepository({ a: '' }) });
  const other = await second;
  await button(other, 'Search everything').click();
  await page.close();
  await other.getByRole('combobox').fill('"is the clock"');
  const third = app.waitForEvent('window');
  await other.getByRole('option', { name: 'It is the clock.' }).click();
  const reopened = await third;
  await expect.poll(() => currentMatch(reopened)).toBe('is the clock.');
});

test(
  'find follows new messages, and Esc closes it or the palette without interrupting',
  long,
  async ({ openWindow, server }) => {
    const { app, page } = await openWindow();
    const { query, find, tally } = screenOf({ app, page });
    await turn(page, server, 'Start.');
    const { hold, release } = gate();
    server.add({ text: 'Done.', hold });
    await press(app, page, 'F', 'control');
    await expect(find).toBeFocused();
    await find.fill('jitter');
    await expect(tally).toHaveText('No matches');

    await send(page, 'Add jitter too');
    await expect(tally).toHaveText('1 of 1');
    await find.dispatchEvent('keydown', { key: 'Escape', isComposing: true });
    await expect(find).toBeVisible();
    await page.keyboard.press('Escape');
    await expect(find).toBeHidden();
    expect(await page.evaluate(() => CSS.highlights.size)).toBe(0);
    await press(app, page, 'K', 'control');
    await query.press('Escape');
    await expect(textbox(page, 'Message')).toBeFocused();
    release();
    await expect(region(page, 'Transcript')).toContainText('Done.');
  },
);

test(
  'the palette’s commands move the keyboard, and a sheet lists the shortcuts',
  long,
  async ({ openWindow, server }) => {
    const { app, page } = await openWindow();
    const { run } = screenOf({ app, page });
    await turn(page, server, 'Start.');
    await run('changes');
    await expect(page.getByRole('tab', { name: 'Changes', selected: true })).toBeFocused();
    await run('rename');
    await expect(textbox(page, 'Title')).toBeFocused();
    await page.keyboard.press('Escape');
    await press(app, page, '/', 'control');
    const sheet = page.getByRole('dialog', { name: 'Keyboard shortcuts' });
    await expect(sheet).toContainText('Find in SessionCtrlF');
    await expect(sheet).toContainText('Interject at the next stepCtrlS');
  },
);

test('the palette opens the logs and zooms', long, async ({ open }) => {
  const { app, page, env } = await open();
  const { run } = screenOf({ app, page });
  await expect(textbox(page, 'Message')).toBeFocused();
  await app.evaluate(({ shell }) => {
    shell.openPath = async (folder) => {
      globalThis.opened = folder;
      return '';
    };
  });
  await run('open logs');
  const logs = path.join(env.SIGHTLINE_HOME, 'logs');
  await expect.poll(() => app.evaluate(() => globalThis.opened)).toBe(logs);
  expect(fs.existsSync(logs)).toBe(true);
  await run('zoom in');
  const zoom = () => app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].webContents.zoomLevel);
  await expect.poll(zoom).toBeGreaterThan(0);
  await run('actual size');
  await expect.poll(zoom).toBe(0);
});
