import axe from 'axe-core';
import { expect, long, test } from '../support/window.js';
import { chapters, inBothThemes } from '../tour/chapters.js';

/** The themes differ only in colour. Of the rules that axe runs by default, these are the ones that look at it. */
const colourRules = ['color-contrast', 'link-in-text-block'];

/** With no `runOnly`, every rule that axe runs by default, which takes in its best practices. */
async function violationsIn(page, runOnly) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  return page.evaluate(async (runOnly) => {
    const { violations } = await window.axe.run({ resultTypes: ['violations'], preload: false, runOnly });
    return violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
  }, runOnly);
}

function check(chapter, fixtures) {
  test.slow();
  return chapter(fixtures, (name, { page }) =>
    inBothThemes(page, async (theme) => {
      const violations = await violationsIn(page, theme === 'dark' ? colourRules : undefined);
      expect.soft(violations, `${name}, ${theme}`).toEqual([]);
    }),
  );
}

const { asking, ...others } = chapters;

test('axe finds no violation in either theme: asking', ({ openWindow, server }) =>
  check(asking, { open: openWindow, server }));

for (const [title, chapter] of Object.entries(others)) {
  test(`axe finds no violation in either theme: ${title}`, long, ({ open, launch, server }) =>
    check(chapter, { open, launch, server }),
  );
}
