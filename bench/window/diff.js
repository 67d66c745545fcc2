// From the click that opens the Changes tab to the frame that shows all 500 files in its list and the first lines of
// the diff beside the session. The app has just started on the Summary tab. The engine has counted the files, and
// keeps no diff from that.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { appEnvironment, ask, send } from '../../test/support/app.js';
import { git, scratchRepository } from '../../test/support/scratch.js';
import { startScriptedServer } from '../../test/support/scripted-server.js';
import { inWindow, median, ms, watchMain } from './rig.js';

const fileCount = 500;
const rounds = 5;

/** The largest of this project's own source files. */
function sources() {
  const cwd = path.join(import.meta.dirname, '../..');
  return fs
    .globSync('{src,renderer}/**/*.{ts,tsx}', { cwd })
    .map((file) => [file, fs.readFileSync(path.join(cwd, file), 'utf8')])
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, fileCount);
}

/** Changes one line in every 25, which gives a file about four hunks. */
const command = "git ls-files -z | xargs -0 sed -i '3~25s|$| // Checked.|'";

/** The processor time of the main process, with the programs that it has run, and that of the page. */
async function processorMs(app) {
  const pids = await app.evaluate(({ BrowserWindow }) => [
    process.pid,
    BrowserWindow.getAllWindows()[0].webContents.getOSProcessId(),
  ]);
  return pids.map((pid) => {
    const hundredths = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ').slice(11, 15);
    return 10 * hundredths.reduce((sum, count) => sum + Number(count), 0);
  });
}

async function timeOpening(tab, count) {
  const startedAt = performance.now();
  const until = async (holds) => {
    while (!holds()) {
      if (performance.now() - startedAt > 60_000)
        throw new Error(`It did not open: ${document.querySelector('aside')?.textContent.slice(0, 300)}`);
      await new Promise(requestAnimationFrame);
    }
    await new Promise((painted) => setTimeout(painted));
    return performance.now() - startedAt;
  };
  tab.dispatchEvent(new MouseEvent('mousedown', { bubbles: true }));
  const list = await until(() => document.querySelectorAll('.changed-file').length === count);
  document.querySelector('.changes-bar .link').click();
  const lines = await until(
    () => document.querySelector('.diff-file .diff-line.added')?.getBoundingClientRect().top < innerHeight,
  );
  return { list, lines };
}

async function measure(label, scope, place, args) {
  const prepare = async (page) => {
    for (const [key, value] of Object.entries({ changesScope: scope, sidePanelTab: 'summary', sidePanelOpen: true }))
      await ask(page, 'view.save', { key, value });
  };
  await inWindow(place, args, ({ page }) => prepare(page));
  const results = [];
  for (let round = 0; round < rounds; round++) {
    await inWindow(place, args, async ({ app, page }) => {
      const tab = page.getByRole('tab', { name: /^Changes \d/ });
      await tab.waitFor({ timeout: 120_000 });
      await sleep(2000);
      const [stopWatching, before] = [await watchMain(app), await processorMs(app)];
      const times = await tab.evaluate(timeOpening, fileCount);
      const [engine, drawing] = (await processorMs(app)).map((after, at) => after - before[at]);
      results.push({ ...times, engine, drawing, stall: await stopWatching() });
      await prepare(page);
    });
  }
  const all = (name) => results.map((result) => result[name]);
  console.log(
    `Diff of ${fileCount} files, ${label}: ${ms(median(all('lines')))}, slowest ${ms(Math.max(...all('lines')))}; ` +
      `the list after ${ms(median(all('list')))}; processor time ${ms(median(all('engine')))} in the engine ` +
      `and ${ms(median(all('drawing')))} in the page; ` +
      `longest stall of the main process ${ms(Math.max(...all('stall')))}`,
  );
}

export async function diff() {
  const server = await startScriptedServer();
  const model = server.model('chat');
  const place = { root: scratchRepository(Object.fromEntries(sources())), env: appEnvironment(model.env) };
  const args = [...model.args, '--mode', 'full'];
  git(place.root, 'switch', '-qc', 'topic');
  server.add(
    { calls: [{ name: 'shell', args: { intent: 'Marking the lines', command } }] },
    { text: 'All are marked.' },
  );
  await inWindow(place, args, async ({ page }) => {
    await send(page, 'Mark the lines');
    await page.getByRole('button', { name: 'Review', exact: true }).waitFor({ timeout: 120_000 });
  });
  await measure('whole session', 'session', place, args);
  git(place.root, 'commit', '-qm', 'Mark the engine', 'src');
  await measure('branch', 'branch', place, args);
  await server.close();
}
