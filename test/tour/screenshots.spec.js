import { fileURLToPath } from 'node:url';
import { writeFiles } from '../support/scratch.js';
import { test } from '../support/window.js';
import { chapters, inBothThemes } from './chapters.js';

/** In the page's pixels. A 4K display is `4k` at scale 1 and `4k-doubled` at scale 2. */
const sizes = {
  default: { width: 1360, height: 860 },
  narrow: { width: 900, height: 640 },
  '4k': { width: 3840, height: 2100 },
  '4k-doubled': { width: 3840, height: 2100, zoom: 2 },
};
const wanted = process.env.SIZES?.split(',') ?? ['default'];
const inRepository = (file) => fileURLToPath(new URL(`../../${file}`, import.meta.url));

async function resize({ app, page }, { width, height, zoom = 1 }) {
  const window = await app.browserWindow(page);
  await window.evaluate(
    (browser, { width, height, zoom }) => {
      browser.setContentSize(width, height);
      browser.webContents.setZoomFactor(zoom);
    },
    { width, height, zoom },
  );
  await page.waitForFunction((expected) => innerWidth === expected, width / zoom);
  // Panes, lists and code colours settle over several frames, with nothing to wait for.
  await page.waitForTimeout(300);
  return window;
}

async function photograph(name, shown) {
  for (const size of wanted) {
    const window = await resize(shown, sizes[size]);
    await inBothThemes(shown.page, async (theme) => {
      const png = await window.evaluate(async (browser) => (await browser.capturePage()).toPNG().toString('base64'));
      writeFiles(inRepository('screenshots'), { [`${size}/${name}-${theme}.png`]: Buffer.from(png, 'base64') });
      if (name === 'window' && size === 'default')
        writeFiles(inRepository('docs/images'), { [`window-${theme}.png`]: Buffer.from(png, 'base64') });
    });
  }
  if (wanted.at(-1) !== 'default') await resize(shown, sizes.default);
}

for (const [title, chapter] of Object.entries(chapters)) {
  test(title, ({ open, launch, server }) => chapter({ open, launch, server }, photograph));
}
