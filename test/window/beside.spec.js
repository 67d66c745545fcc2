import { menu, resize, send } from '../support/app.js';
import { button, expect, gate, long, region, test, textbox } from '../support/window.js';

test.use({ displaySize: '2000x1000' });

test(
  'what stands beside the session fits the window, and leaves the turn alone',
  long,
  async ({ openWindow, server }) => {
    const { app, page } = await openWindow();
    const viewer = region(page, 'Viewer');
    const tree = page.getByRole('tree', { name: 'Files' });
    const outerPanes = () => page.locator('.sidebar, .side-panel').count();
    const widthOf = async (locator) => (await locator.boundingBox()).width;
    const sessionWidth = () => widthOf(region(page, 'Session'));
    const view = async () => {
      await page.getByRole('treeitem', { name: 'README.md' }).click();
      await page.keyboard.press('Enter');
      await expect(viewer.getByRole('document')).toBeFocused();
    };
    await resize(app, page, 1900, 900);
    await page.getByRole('tab', { name: 'Files' }).click();
    await view();

    const { hold, release } = gate();
    const paragraphs = Array.from({ length: 40 }, (_, at) => `Part ${at}: ${'many words that wrap '.repeat(20)}`);
    server.add({ text: paragraphs.join('\n\n'), hold });
    await send(page, 'Go.');
    await expect(page.getByText('Part 39:')).toBeInViewport();
    await expect(viewer).toContainText('Fixture');

    for (const [width, panes] of [
      [1440, 1],
      [900, 0],
      [1440, 1],
      [1900, 2],
    ]) {
      await resize(app, page, width, 900);
      await expect.poll(outerPanes).toBe(panes);
      await expect.poll(sessionWidth).toBeCloseTo(Math.max(440, width * 0.3), -1);
    }
    await button(viewer, 'Widen').click();
    await expect.poll(() => widthOf(viewer)).toBeGreaterThan(1300);
    await button(viewer, 'Bring the side panes back').click();
    await expect.poll(outerPanes).toBe(2);

    const { x } = await page.getByRole('separator', { name: 'Resize what is beside the session' }).boundingBox();
    await page.mouse.move(x, 400);
    await page.mouse.down();
    await page.mouse.move(x + 600, 400, { steps: 3 });
    await page.mouse.up();
    await expect.poll(() => widthOf(viewer)).toBeCloseTo(320, -1);
    await expect(button(viewer, 'Close')).toBeInViewport({ ratio: 1 });
    const dragged = await sessionWidth();
    await button(viewer, 'Close').click();
    await view();
    await expect.poll(sessionWidth).toBeCloseTo(dragged, -1);

    await textbox(page, 'Message').fill('Half a thought');
    await view();
    await page.clock.setFixedTime(Date.now());
    await page.keyboard.press('Escape');
    await expect(viewer).toBeHidden();
    await expect(tree).toBeFocused();
    await page.keyboard.press('Escape');
    release();
    await expect(region(page, 'Now')).toBeHidden();
    await expect(region(page, 'Transcript')).not.toContainText('Interrupted');
    await expect(textbox(page, 'Message')).toHaveValue('Half a thought');
  },
);

test('a file that is opened from what then gives way has the keyboard', long, async ({ openWindow, server }) => {
  const { app, page } = await openWindow({ mode: 'plan' });
  const file = region(page, 'Viewer').getByRole('document');
  server.add({ calls: [{ name: 'propose_plan', args: { plan: 'Change README.md.' } }] });
  await send(page, 'Plan it.');
  await resize(app, page, 1220, 800);
  await page.waitForFunction(() => innerWidth === 1220);
  await page.getByRole('tab', { name: 'Files' }).click();
  await page.getByRole('treeitem', { name: 'README.md' }).click();
  await expect(file).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(file).toBeHidden();

  await menu(app, page, 'inbox');
  await button(page.getByRole('dialog'), 'README.md').click();
  await expect(page.getByRole('dialog')).toBeHidden();
  await expect(file).toBeFocused();
});
