import { quit, resize, send } from '../support/app.js';
import { button, expect, gate, long, region, test, textbox, turn } from '../support/window.js';

const files = { 'src/a.ts': 'one\ntwo\nthree\n', 'docs/two words.md': 'Spaced.\n' };
const calling = (name, args) => ({ name, args });

/** The viewer shows this line as the one that was sought, and Esc closes it. */
async function views(page, line) {
  const viewer = region(page, 'Viewer');
  await expect(viewer.locator('.sought')).toContainText(line);
  await page.keyboard.press('Escape');
  await expect(viewer).toBeHidden();
}

test(
  'an approval is heard, reached and answered, and the keyboard comes back',
  long,
  async ({ openWindow, server }) => {
    const { page } = await openWindow({ files, wire: 'messages' });
    const box = textbox(page, 'Message');
    const spoken = page.locator('.session > [aria-live]');
    const { keyboard } = page;
    const { hold, release } = gate();
    server.add(
      { calls: [calling('read', { path: 'src/a.ts' })] },
      { calls: [calling('edit', { intent: 'Renumbering.', path: 'src/a.ts', old_string: 'two', new_string: '2' })] },
      { hold, text: 'Renumbered.' },
    );
    await send(page, 'Renumber it.');
    await expect(spoken).toContainText(/Renumbering\..*needs your decision/);
    await expect(button(page, 'Allow')).toBeEnabled();
    await keyboard.type('A draft');
    await keyboard.press('Shift+F6');
    await expect(textbox(page, 'Reason')).toBeFocused();
    for (let stop = 0; stop < 3; stop++) await keyboard.press('Tab');
    await expect(button(page, 'Allow')).toBeFocused();
    await keyboard.down('Enter');
    await expect(box).toBeFocused();
    await keyboard.down('Enter');
    await keyboard.up('Enter');
    release();
    await expect(spoken).toHaveText('The answer is ready.');
    await expect(box).toHaveValue('A draft');
  },
);

test('only paths of real files are links', long, async ({ openWindow, server }) => {
  server.add(
    { calls: [calling('read', { path: 'src/a.ts' })] },
    { calls: [calling('edit', { intent: 'Renumbering.', path: 'src/a.ts', old_string: 'two', new_string: '2' })] },
    {
      text: 'See `src/a.ts:2`, src/a.ts:3. Or [the note](<docs/two words.md#L1>), and/or `src/gone.ts` in Node.js.',
    },
  );
  const { app, page } = await openWindow({ files, wire: 'messages', mode: 'auto' });
  const [transcript, viewer] = [region(page, 'Transcript'), region(page, 'Viewer')];
  const { keyboard } = page;
  const clipboard = () => app.evaluate(({ clipboard }) => clipboard.readText());
  await send(page, 'Renumber it.');
  const links = transcript.getByRole('article', { name: 'Answer' }).locator('.file-link');
  await expect(links).toHaveText(['src/a.ts:2', 'src/a.ts:3', 'the note']);
  for (const [position, line] of ['22', '3three', '1Spaced.'].entries()) {
    await links.nth(position).press('Enter');
    await views(page, line);
    await expect(links.nth(position)).toBeFocused();
  }
  await transcript
    .getByRole('button', { name: /^Edit src/ })
    .locator('.file-link')
    .click();
  await expect(viewer).toContainText('three');
  await keyboard.press('Escape');
  await button(transcript, 'Copy the path').last().click();
  await expect.poll(clipboard).toBe('src/a.ts');
});

test('a terminal links its paths, and is no trap', long, async ({ openWindow, server }) => {
  const { page } = await openWindow({ files });
  const { keyboard } = page;
  await turn(page, server, 'Start.');
  const screen = page.locator('.xterm-rows');
  await button(page, 'Show or hide the terminal').press('Enter');
  await expect(screen).toContainText(/[$#] /);
  await expect(region(page, 'Terminal').getByRole('textbox')).toBeFocused();
  await keyboard.type("clear; printf 'src/%s:3:1 failed\\n' a.ts\n");
  await expect(screen).toContainText('src/a.ts:3:1 failed');
  const { x, y } = await screen.boundingBox();
  await page.mouse.move(x + 20, y + 8, { steps: 3 });
  await expect(page.locator('.xterm-cursor-pointer')).toBeAttached();
  await page.mouse.click(x + 20, y + 8);
  await views(page, '3three');
  await expect(region(page, 'Terminal').getByRole('textbox')).toBeFocused();
  await keyboard.press('F6');
  await expect(page.getByRole('tab', { name: 'Summary' })).toBeFocused();
});

test('Settings and a form give the keyboard back', long, async ({ openWindow, server }) => {
  const { page } = await openWindow();
  const dialog = page.getByRole('dialog');
  const { keyboard } = page;
  await turn(page, server, 'Start.');
  await button(page, 'Settings').press('Enter');
  await expect(dialog).toBeVisible();
  await keyboard.press('Escape');
  await expect(button(page, 'Settings')).toBeFocused();
  await button(page, 'Add a pin').press('Enter');
  await textbox(page, 'Text to pin').press('Escape');
  await expect(page.getByRole('tabpanel', { name: 'Summary' })).toBeFocused();
});

test('a restart keeps the size, the panes, the history and an unstarted task', long, async ({ open, server }) => {
  const { app, page, reopen } = await open();
  await turn(page, server, 'Renumber it.');
  const sidebarWidth = async (within) =>
    (await within.getByRole('navigation', { name: 'Sessions' }).boundingBox()).width;
  await resize(app, page, 1240, 720);
  await page.waitForFunction(() => outerWidth === 1240);
  await page.getByRole('separator', { name: 'Resize the sidebar' }).press('ArrowRight');
  await expect.poll(() => sidebarWidth(page)).toBeGreaterThan(260);
  const width = await sidebarWidth(page);
  await button(page, 'New task').click();
  await textbox(page, 'Title').fill('Half a task');
  await quit(app);

  const { app: second, page: again } = await reopen();
  expect(await second.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getSize())).toEqual([1240, 720]);
  await expect.poll(() => sidebarWidth(again)).toBeCloseTo(width, -0.5);
  await textbox(again, 'Message').clear();
  await again.keyboard.press('ArrowUp');
  await expect(textbox(again, 'Message')).toHaveValue('Renumber it.');
  await button(again, 'New task').click();
  await expect(textbox(again, 'Title')).toHaveValue('Half a task');
});
