import { execFileSync } from 'node:child_process';
import { appEnvironment, send } from '../support/app.js';
import { scratchRepository } from '../support/scratch.js';
import { button, expect, long, region, test } from '../support/window.js';

/** On the app's Node, where SQLite runs. */
function storeSession(options) {
  const script = `const { storeSession } = await import(process.argv[1]); storeSession(JSON.parse(process.argv[2]));`;
  const module = new URL('../support/stored-session.js', import.meta.url).href;
  const flags = ['--experimental-transform-types', '--no-warnings', '--input-type=module'];
  execFileSync(process.env.SIGHTLINE_TEST_ELECTRON, [...flags, '-e', script, module, JSON.stringify(options)], {
    env: { ELECTRON_RUN_AS_NODE: '1' },
  });
}

const sentence = (page, step) => region(page, 'Transcript').getByText(`Checking part ${step} for the rounding fault`);

/** The step whose sentence is nearest the top of the list. */
const atTop = (page) =>
  region(page, 'Transcript').evaluate((list) => {
    const { top } = list.getBoundingClientRect();
    const first = [...list.querySelectorAll('.sentence')].find((one) => one.getBoundingClientRect().top >= top);
    return Number(/\d+/.exec(first?.textContent));
  });

async function wheelUntil(page, deltaY, arrived) {
  await region(page, 'Transcript').hover();
  await expect(async () => {
    await page.mouse.wheel(0, deltaY);
    expect(arrived(await atTop(page))).toBe(true);
  }).toPass({ intervals: [30] });
}

/** The step at the top, once the list has stood still for ten frames in a row. */
async function atRest(page) {
  await region(page, 'Transcript').evaluate(async (list) => {
    let before;
    for (let still = 0; still < 10; ) {
      await new Promise(requestAnimationFrame);
      const now = `${list.scrollTop} ${list.scrollHeight}`;
      still = now === before ? still + 1 : 0;
      before = now;
    }
  });
  return atTop(page);
}

async function openLongSession(launch, server) {
  const root = scratchRepository({ 'README.md': '# Fixture\n' });
  const model = server.model('chat');
  const env = appEnvironment(model.env);
  const config = { mode: 'full', model: { name: model.name, baseUrl: model.baseUrl, contextWindow: 1_000_000 } };
  storeSession({ home: env.SIGHTLINE_HOME, root, id: 'long', calls: 2000, config });
  const { page } = await launch([root, '--resume', 'long'], env);
  await expect(region(page, 'Transcript').getByText('Turn 40 is')).toBeInViewport();
  return page;
}

test(
  'a long session opens at its end, comes as it is scrolled to, and keeps the reader’s place',
  long,
  async ({ launch, server }) => {
    const page = await openLongSession(launch, server);
    await wheelUntil(page, -1500, (step) => step > 0 && step < 1850);
    const place = await atRest(page);
    await button(page, 'New session').click();
    await page.getByText('2000 calls').click();
    await expect.poll(() => atTop(page)).toBe(place);

    await wheelUntil(page, 1500, (step) => step > place + 60);
    await wheelUntil(page, -1500, (step) => step > 0 && step < 1850);
    await button(page, 'Jump to latest').click();
    await expect(sentence(page, 1999)).toBeInViewport();
    await expect(button(page, 'Show 7 more checks').last()).toBeInViewport();
  },
);

test(
  'a long turn keeps few rows drawn, and earlier ones can still be scrolled to',
  long,
  async ({ launch, server }) => {
    const page = await openLongSession(launch, server);
    const look = (part) => ({
      name: 'glob',
      args: { intent: `Checking part ${part} for the rounding fault`, pattern: `*.${part}` },
    });
    const steps = Array.from({ length: 30 }, (_, step) => ({
      calls: [0, 1, 2, 3, 4].map((call) => look(2000 + 5 * step + call)),
    }));
    server.answers.summary = { text: '## Goal\nMend it.' };
    server.add(...steps, { text: 'All looked at.' });
    await send(page, 'Go on');
    await expect(region(page, 'Transcript').getByText('All looked at.')).toBeInViewport({ timeout: 60_000 });
    expect(await region(page, 'Transcript').locator('.sentence').count()).toBeLessThan(260);
    await wheelUntil(page, -1500, (step) => step > 0 && step < 1990);
  },
);
