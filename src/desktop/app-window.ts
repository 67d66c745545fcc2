import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { BrowserWindow, dialog, nativeTheme } from 'electron';
import type { Client } from '../engine/client.ts';
import type { Engine } from '../engine/engine.ts';
import { reportProblem } from '../platform/app-log.ts';
import { appRoot } from '../platform/app-paths.ts';
import type { LaunchOptions } from '../platform/launch-options.ts';
import { pushChannel, type WindowPush } from '../protocol/bridge.ts';
import type { ProblemData } from '../protocol/problem.ts';
import { limitPage } from './page-limits.ts';
import { keepSize, rememberedSize } from './window-size.ts';

const frameMs = 16;
/** Streaming text reads as well at this pace, and leaves the frames between to typing. */
const streamMs = 50;
/** A page that crashes again this soon would do so for ever. */
const crashLoopMs = 5000;

/** One window and its connection to the engine. With no project, it is the welcome screen. */
export class AppWindow {
  readonly browser = new BrowserWindow({
    ...rememberedSize(),
    minWidth: 860,
    minHeight: 540,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#17181b' : '#fcfcfb',
    webPreferences: {
      preload: path.join(appRoot, 'dist/node/preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
    },
  });
  client: Client;
  /** Why the project that was asked for is not open. */
  problem?: ProblemData;
  /** The session on show, or the one to show first. */
  sessionId?: string;
  readonly #engine: Engine;
  #pushes: WindowPush[] = [];
  #frame?: NodeJS.Timeout;
  #stream?: NodeJS.Timeout;
  #crashedAt = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.client = this.#connect();
    limitPage(this.browser.webContents);
    this.browser.on('page-title-updated', (event) => event.preventDefault());
    keepSize(this.browser);
    this.browser.on('focus', () => this.browser.flashFrame(false));
    this.browser.on('closed', () => this.client.close());
    this.browser.webContents.on('render-process-gone', (_event, { reason }) => this.#recover(reason));
  }

  /** Loads the page afresh. When `folder` cannot be opened, the window keeps what it had and `problem` says why. */
  load(folder?: string, options?: LaunchOptions): void {
    try {
      const client = this.#connect(folder, options);
      this.client.close();
      this.client = client;
      this.sessionId = client.resume;
      this.problem = undefined;
    } catch (error) {
      this.problem = reportProblem('opening a project', error);
    }
    const { root } = this.client;
    this.browser.setTitle(root ? `${path.basename(root)} – Sightline` : 'Sightline');
    // It rejects only when another load, or closing, has overtaken it.
    this.browser.loadFile(path.join(appRoot, 'dist/renderer/index.html')).catch(() => {});
  }

  raise(): void {
    if (this.browser.isMinimized()) this.browser.restore();
    this.browser.show();
  }

  /** Pushes go to the page in order, and at most once a frame. */
  push(message: WindowPush): void {
    this.#pushes.push(message);
    if (message.channel === 'live') this.#stream ??= setTimeout(() => this.flush(), streamMs);
    else this.#frame ??= setTimeout(() => this.flush(), frameMs);
  }

  flush(): void {
    clearTimeout(this.#frame);
    clearTimeout(this.#stream);
    this.#frame = this.#stream = undefined;
    const pushes = this.#pushes.splice(0);
    if (pushes.length === 0 || this.browser.isDestroyed() || this.browser.webContents.isCrashed()) return;
    this.browser.webContents.send(pushChannel, pushes);
  }

  #connect(root?: string, options?: LaunchOptions): Client {
    return this.#engine.connect({ root, options, attended: true, push: (message) => this.push(message) });
  }

  /** Turns and approvals live in the engine, so a new page picks up where the old one was. */
  async #recover(reason: string): Promise<void> {
    if (reason === 'clean-exit') return;
    // Reloading from inside the event that reports the crash takes the whole app down.
    await setImmediate();
    const again = Date.now() - this.#crashedAt < crashLoopMs;
    if (again)
      await dialog.showMessageBox(this.browser, {
        message: `The window crashed again (${reason}).`,
        buttons: ['Reload'],
      });
    this.#crashedAt = Date.now();
    if (!this.browser.isDestroyed()) this.browser.webContents.reload();
  }
}
