import { comeBack, resize, send } from '../support/app.js';
import { writeFiles } from '../support/scratch.js';
import { button, expect, long, region, test, textbox } from '../support/window.js';

const level = (page, name) => page.getByRole('radio', { name }).click();

test('30 calls by a model that never speaks read as an account at each level', long, async ({ openWindow, server }) => {
  const parts = [1, 2, 3, 4, 5];
  const files = Object.fromEntries(parts.map((n) => [`src/part${n}.js`, `export const part${n} = 'old';\n`]));
  for (const n of parts) {
    const path = `src/part${n}.js`;
    server.add(
      {
        calls: [
          { name: 'glob', args: { pattern: `**/part${n}.*` } },
          { name: 'grep', args: { pattern: `part${n} =` } },
          { name: 'read', args: { path } },
        ],
      },
      {
        reasoning: `Private thought ${n}`,
        calls: [
          { name: 'edit', args: { path, old_string: 'old', new_string: 'new' } },
          { name: 'write', args: { path: `docs/part${n}.md`, content: 'Notes\n' } },
          { name: 'shell', args: { command: `echo $((${n} * 1111))` } },
        ],
      },
    );
  }
  server.add({ text: 'All done.' });
  const { page } = await openWindow({ files, mode: 'full' });
  const transcript = region(page, 'Transcript');
  await send(page, 'Update every part.');
  await expect(transcript.getByText('All done.')).toBeInViewport();
  await expect(transcript.getByRole('button', { name: /^Read src\/part5\.js.*1 file, 2 searches/ })).toBeVisible();
  await expect(transcript).toContainText("export const part5 = 'new';");
  await expect(transcript).not.toContainText(/5555|Private thought/);

  await level(page, 'Narration');
  await expect(transcript.getByText('described by Sightline')).toHaveCount(20);
  for (const n of parts)
    await expect(transcript).toContainText(new RegExp(`Reading \\S*part${n}.js.*Editing \\S*part${n}.js`));
  await expect(transcript).not.toContainText("'new'");

  await level(page, 'Everything');
  await expect(transcript).toContainText('Private thought 5');
  await expect(transcript).toContainText('5555');
  await expect(transcript.getByText('All done.')).toBeInViewport();
});

test('text from a model stays text, and its links open only in the browser', async ({ openWindow, server }) => {
  const text = [
    '<script>window.ran = true</script>',
    `<img src="${server.url}/pixel" onerror="window.ran = true">`,
    `![chart](${server.url}/chart.png) [run](javascript:window.ran=true) [file](file:///notes.txt) [docs](${server.url}/docs)`,
    '```js\nconst answer = 42;\n```',
  ].join('\n\n');
  server.add({ text });
  const { app, page } = await openWindow();
  const windows = app.windows().length;
  await app.evaluate(({ shell }) => {
    globalThis.opened = [];
    shell.openExternal = async (url) => void globalThis.opened.push(url);
  });
  const transcript = region(page, 'Transcript');
  await send(page, '<b>Show me.</b>');
  await expect(transcript).toContainText('<script>window.ran = true</script>');
  await expect(transcript).toContainText('<b>Show me.</b>');
  await expect(transcript.getByText('const', { exact: true })).toHaveAttribute('style', /keyword/);
  await expect(transcript.locator('img, script')).toHaveCount(0);
  await expect(transcript.getByRole('link')).toHaveText(['[image: chart]', 'docs']);

  await page.evaluate(() => window.open('file:///notes.txt'));
  await transcript.getByRole('link', { name: 'docs' }).click();
  await expect.poll(() => app.evaluate(() => globalThis.opened)).toEqual([`${server.url}/docs`]);
  expect(app.windows()).toHaveLength(windows);
  expect(await page.evaluate(() => [window.ran, typeof require, typeof process])).toEqual([
    undefined,
    'undefined',
    'undefined',
  ]);

  await button(transcript, 'Copy').click();
  await expect.poll(() => app.evaluate(({ clipboard }) => clipboard.readText())).toBe('const answer = 42;');
});

test(
  'a small window keeps room for an approval, draws the project’s image, and follows a save in the viewer',
  long,
  async ({ openWindow, server }) => {
    const shell = (command) => ({ name: 'shell', args: { command } });
    server.add(
      { text: '![The page](shot.png) and a.txt', calls: [shell('ls')] },
      { calls: [shell('touch \u202Etxt.a')] },
    );
    const pixel = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
    const files = { 'shot.png': Buffer.from(pixel, 'base64'), 'a.txt': Buffer.from('café', 'latin1') };
    const { app, page, root } = await openWindow({ files });
    const transcript = region(page, 'Transcript');
    await send(page, 'Make the file.');
    await expect(region(page, 'Approval')).toContainText('touch U+202Etxt.a');
    await expect(button(page, 'Allow')).toBeEnabled();

    await button(page, 'Show or hide the terminal').click();
    await expect(region(page, 'Terminal').getByRole('textbox')).toBeFocused();
    await resize(app, page, 900, 600);
    for (const words of ['One', 'Two', 'Three', 'Four']) {
      await send(page, words);
      await expect(textbox(page, 'Message')).toHaveValue('');
    }
    await textbox(page, 'Message').fill('A long draft\n'.repeat(20));
    await expect(page.getByRole('separator', { name: 'Resize the terminal' })).toBeAttached();
    await expect(region(page, 'Approval')).toBeInViewport({ ratio: 0.98 });

    const viewer = region(page, 'Viewer');
    await transcript.getByRole('img', { name: 'The page' }).click();
    await expect(viewer.getByRole('img', { name: 'shot.png' })).toHaveJSProperty('naturalWidth', 1);
    await button(viewer, 'Close').click();
    await button(transcript, 'a.txt').click();
    await expect(viewer).toContainText('not UTF-8');
    writeFiles(root, { 'a.txt': 'saved since' });
    await comeBack(page);
    await expect(viewer).toContainText('saved since');
  },
);
