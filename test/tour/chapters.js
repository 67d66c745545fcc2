// A tour of every screen and state of the window. A chapter takes the fixtures of test/support/window.js, and calls
// `show(name, { app, page })` at each stop. The screenshots and the accessibility test both follow it.

import { arriving } from './arriving.js';
import { asking, faltering } from './asking.js';
import { delegating, tasking } from './delegating.js';
import { finding } from './finding.js';
import { watching } from './watching.js';
import { working } from './working.js';

export const chapters = { watching, working, arriving, asking, faltering, delegating, tasking, finding };

/** Calls `look` in each theme, once the page has drawn it. */
export async function inBothThemes(page, look) {
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    await page.evaluate(() => new Promise(requestAnimationFrame));
    await look(colorScheme);
  }
}
