import { violationsIn } from '../support/accessibility.js';
import { expect, long, test } from '../support/window.js';
import { chapters, inBothThemes } from '../tour/chapters.js';

function check(chapter, fixtures) {
  test.slow();
  return chapter(fixtures, (name, { page }) =>
    inBothThemes(page, async (theme) => {
      expect.soft(await violationsIn(page, theme), `${name}, ${theme}`).toEqual([]);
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
