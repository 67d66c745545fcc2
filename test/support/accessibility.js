import axe from 'axe-core';

/** The themes differ only in colour. Of the rules that axe runs by default, these are the ones that look at it. */
const colourRules = ['color-contrast', 'link-in-text-block'];

/** With no `runOnly`, every rule that axe runs by default, which takes in its best practices. */
async function run(page, runOnly) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  return page.evaluate(async (runOnly) => {
    const { violations } = await window.axe.run({ resultTypes: ['violations'], preload: false, runOnly });
    return violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
  }, runOnly);
}

/** What axe finds in a page that is drawn in this theme. */
export const violationsIn = (page, theme) => run(page, theme === 'dark' ? colourRules : undefined);
