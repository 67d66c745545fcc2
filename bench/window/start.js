// From starting the process to the first paint, beside an empty Electron window. Sightline's first paint is the whole
// window with the message box in focus. No debugger is attached until afterwards.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { appArguments } from '../../test/support/app.js';
import { scratchFolder } from '../../test/support/scratch.js';
import { startModel } from './model.js';
import { median, ms, newPlace } from './rig.js';

const rounds = 7;

const emptyApp = scratchFolder({
  'package.json': JSON.stringify({ name: 'empty', main: 'main.js' }),
  'index.html': '<!doctype html><p>Empty</p><textarea autofocus></textarea>',
  'main.js': `const { app, BrowserWindow } = require('electron');
    app.whenReady().then(() => new BrowserWindow({ width: 1360, height: 860 }).loadFile('index.html'));`,
});

async function firstPaint(args, env) {
  const startedAt = Date.now();
  const child = spawn(process.execPath, ['--remote-debugging-port=0', ...args], { env });
  let printed = '';
  child.stderr.on('data', (text) => {
    printed += text;
  });
  try {
    await sleep(4000);
    const browser = await chromium.connectOverCDP(/ws:\S+/.exec(printed)[0]);
    const [page] = browser.contexts()[0].pages();
    await page.locator('textarea:focus').waitFor();
    const paintedAt = await page.evaluate(
      () => performance.timeOrigin + performance.getEntriesByName('first-contentful-paint')[0].startTime,
    );
    await browser.close();
    return paintedAt - startedAt;
  } finally {
    child.kill();
    await once(child, 'exit');
  }
}

export async function start() {
  const model = await startModel();
  const { root, env } = newPlace();
  const times = { empty: [], ours: [] };
  for (let round = 0; round <= rounds; round++) {
    times.empty.push(await firstPaint(appArguments([], emptyApp), env));
    times.ours.push(await firstPaint(appArguments([root, ...model.args]), env));
  }
  model.close();
  const [empty, ours] = [median(times.empty.slice(1)), median(times.ours.slice(1))];
  console.log(`Ready to type: ${ms(ours)}, ${(ours / empty).toFixed(2)} times an empty window's ${ms(empty)}`);
  console.log(`Ready to type, first launch: ${ms(times.ours[0])}`);
}
