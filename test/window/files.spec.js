import fs from 'node:fs';
import path from 'node:path';
import { press, send } from '../support/app.js';
import { git, writeFiles } from '../support/scratch.js';
import { button, expect, gate, long, region, sentIn, test, textbox, turn } from '../support/window.js';

const numbered = (count, word = 'value') =>
  Array.from({ length: count }, (_, n) => `const ${word}${n + 1} = 0;\n`).join('');
const files = {
  '.gitignore': 'build/\n',
  'README.md': `# Shop\n\n${'A paragraph.\n\n'.repeat(60)}See [the guide](docs/guide.md).\n`,
  'docs/guide.md':
    '---\ntitle: Guide\n---\n# Guide\n\nThe **cart** is in [cart.ts](../src/shop/cart.ts#L3). One cart each.\n',
  'logo.svg':
    '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30" onload="top.ran=1"><script>top.ran=1</script></svg>',
  'src/shop/cart.ts': numbered(400),
  'src/shop/old.ts': 'const Value7 = 1;\n',
};
const item = (page, name) => page.getByRole('treeitem', { name, exact: true });
const line = (page, number) => page.locator(`.source [data-line="${number}"]`);
const current = (page) => page.locator('.files-row.current');

/** Presses Ctrl and these keys, once the window listens. */
async function shortcut(app, page, key, ...modifiers) {
  await expect(textbox(page, 'Message')).toBeVisible();
  await press(app, page, key, 'control', ...modifiers);
}

async function quickOpen(app, page, name) {
  await shortcut(app, page, 'p');
  await page.getByRole('combobox', { name: 'Go to a file' }).fill(name);
  await page.keyboard.press('Enter');
}

test(
  'the tree takes the keyboard, follows every change, and remembers what is open',
  long,
  async ({ openWindow, server }) => {
    const { app, page, root } = await openWindow({ files, mode: 'auto' });
    const { keyboard } = page;
    await shortcut(app, page, 'e', 'shift');
    const tree = page.getByRole('tree', { name: 'Files' });
    await expect(item(page, 'src')).toBeVisible();
    await tree.press('s');
    await keyboard.press('ArrowRight');
    await expect(item(page, 'shop')).toHaveAttribute('aria-level', '2');
    await keyboard.press('ArrowRight');
    await keyboard.press('Enter');
    await expect(item(page, 'cart.ts')).toBeVisible();
    await keyboard.press('ArrowDown');
    await keyboard.press('Space');
    await expect(line(page, 1)).toContainText('value1');
    await expect(tree).toBeFocused();
    await expect(item(page, 'cart.ts')).toHaveAttribute('aria-selected', 'true');
    await keyboard.press('ArrowLeft');
    await expect(current(page)).toHaveText('shop');

    await turn(page, server, 'Add it.', { calls: [{ name: 'write', args: { path: 'src/new.ts', content: 'new\n' } }] });
    await expect(item(page, 'new.ts untracked')).toContainText('U');
    fs.rmSync(path.join(root, 'src/shop/old.ts'));
    writeFiles(root, { 'docs/guide.md': 'Saved.', 'build/out.js': '' });
    git(root, 'add', 'src/new.ts');
    for (const name of ['new.ts added', 'old.ts deleted', 'docs holds modified files', 'build ignored'])
      await expect(item(page, name)).toBeVisible();
    await page.reload();
    await item(page, 'old.ts deleted').click();
    await expect(page.locator('.beside')).toContainText('Value7');
    await button(page, 'Close all folders').click();
    await quickOpen(app, page, 'shpcart:200');
    await expect(page.locator('.sought')).toHaveText('200const value200 = 0;');
    await expect(item(page, 'cart.ts')).toHaveAttribute('aria-selected', 'true');
  },
);

test(
  'the viewer keeps its place, and the model gets exactly the selected lines',
  long,
  async ({ openWindow, server }) => {
    const { app, page, root } = await openWindow({ files });
    const { keyboard, mouse } = page;
    const box = textbox(page, 'Message');
    await quickOpen(app, page, 'cart.ts:200');
    await expect(page.locator('.source')).toBeFocused();
    await turn(page, server, 'Start.');
    await page.locator('.source').focus();
    await expect(line(page, 200)).toBeInViewport();
    await keyboard.press('Shift+ArrowDown');
    const { y } = await line(page, 200).boundingBox();
    writeFiles(root, { 'src/shop/cart.ts': numbered(100, 'added') + numbered(400) });
    await expect(region(page, 'Viewer')).toContainText('Lines 300–301 selected');
    await expect.poll(async () => (await line(page, 300).boundingBox()).y).toBeCloseTo(y, -0.5);
    await keyboard.press('Enter');
    await expect(box).toBeFocused();

    const drag = async (part, from, to) => {
      await line(page, from)
        .locator(part)
        .hover({ position: { x: 30, y: 8 } });
      await mouse.down();
      await line(page, to)
        .locator(part)
        .hover({ position: { x: 40, y: 8 }, force: true });
      await mouse.up();
      await button(page, 'Add to message').click();
    };
    await drag('.source-number', 305, 304);
    await drag('.source-text', 308, 309);
    await expect(box).toHaveValue('@src/shop/cart.ts:300-301 @src/shop/cart.ts:304-305 @src/shop/cart.ts:308-309 ');
    const { hold, release } = gate();
    server.add({ hold, text: 'Seen.' });
    await box.press('Enter');
    await expect.poll(() => server.steps.length).toBe(2);
    const sent = () => sentIn(server.steps.at(-1)).match(/\d+\tconst \w+/g);
    expect(sent()).toEqual([200, 201, 204, 205, 208, 209].map((n) => `${n + 100}\tconst value${n}`));

    // During a turn the lines go as they were when they were chosen, whatever happens to the file.
    await line(page, 311).locator('.source-number').click();
    await keyboard.press('Enter');
    await expect(page.locator('.composer')).toContainText('cart.ts:311');
    server.add({ text: 'Seen again.' });
    await send(page, 'And this.');
    writeFiles(root, { 'src/shop/cart.ts': numbered(400) });
    release();
    await expect(region(page, 'Transcript')).toContainText('Seen again.');
    expect(sent().slice(6)).toEqual(['311\tconst value211']);
  },
);

test('Markdown is rendered, its links lead on and back, and find works in both forms', long, async ({ openWindow }) => {
  const { app, page } = await openWindow({ files });
  const { keyboard } = page;
  const viewer = region(page, 'Viewer');
  const found = () =>
    page.evaluate(() =>
      [...(CSS.highlights.get('viewer-current-match') ?? [])].map(
        (range) => range.startContainer.parentElement.closest('p, .source-line').textContent,
      ),
    );
  await quickOpen(app, page, 'readme');
  await button(viewer, 'the guide').click();
  await expect(viewer.getByRole('heading', { name: 'Guide', exact: true })).toBeVisible();
  await shortcut(app, page, 'f');
  await textbox(viewer, 'Find').fill('cart');
  await expect(viewer.getByRole('search')).toContainText('1 of 3');
  await keyboard.press('Escape');
  await button(viewer, 'cart.ts').click();
  await expect(page.locator('.sought')).toContainText('value3 ');
  await button(viewer, 'Find in the file').click();
  await textbox(viewer, 'Find').fill('VALUE39');
  await keyboard.press('Shift+Enter');
  await expect(viewer.getByRole('search')).toContainText('11 of 11');
  await expect(line(page, 399)).toBeInViewport();
  await expect.poll(found).toEqual(['399const value399 = 0;']);
  await keyboard.press('Escape');
  await keyboard.press('Alt+ArrowLeft');
  await viewer.getByRole('radio', { name: 'Source' }).click();
  await expect(line(page, 4)).toHaveText('4# Guide');
  await button(viewer, 'Previous file').click();
  await expect(button(viewer, 'the guide')).toBeInViewport();

  await quickOpen(app, page, 'logo');
  await expect(viewer.getByRole('img', { name: 'logo.svg' })).toHaveJSProperty('naturalWidth', 40);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  await shortcut(app, page, 'p');
  await expect(page.getByRole('group', { name: 'Recent files' }).getByRole('option')).toHaveText([
    /^logo/,
    /^cart/,
    /^guide/,
    /^README/,
  ]);
});

test('a search in files leads to the line, and says what is wrong with an expression', long, async ({ openWindow }) => {
  const { app, page } = await openWindow({ files });
  const { keyboard } = page;
  const panel = page.getByRole('tabpanel', { name: 'Files' });
  await shortcut(app, page, 'f', 'shift');
  await expect(textbox(page, 'Search in files')).toBeFocused();
  await keyboard.type('value7');
  await expect(panel).toContainText('12 lines in 2 files');
  await button(page, 'Whole word').click();
  await expect(panel.locator('mark')).toHaveText(['value7', 'Value7']);
  await textbox(page, 'Files to search').fill('!cart.*');
  await expect(panel).toContainText('1 line in 1 file');
  for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await keyboard.press(key);
  await expect(page.locator('.sought')).toContainText('Value7');
  await button(page, 'Regular expression').click();
  await textbox(page, 'Search in files').fill('[a');
  await expect(panel.getByRole('alert')).toContainText('unclosed character class');
  await keyboard.press('Escape');
  await expect(item(page, 'old.ts')).toHaveAttribute('aria-selected', 'true');
});
