import axe from 'axe-core';
import { expect, test } from '../support/window.js';
import { chapters, inBothThemes } from '../tour/chapters.js';

/** Every rule that axe runs by default, which takes in its best practices. */
async function violationsIn(page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  return page.evaluate(async () => {
    const { violations } = await window.axe.run({ resultTypes: ['violations'], preload: false });
    return violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
  });
}

test.describe.configure({ mode: 'parallel' });

for (const [title, chapter] of Object.entries(chapters)) {
  test(`axe finds no violation in either theme: ${title}`, async ({ open, launch, server }) => {
    test.slow();
    await chapter({ open, launch, server }, (name, { page }) =>
      inBothThemes(page, async (theme) => expect.soft(await violationsIn(page), `${name}, ${theme}`).toEqual([])),
    );
  });
}
