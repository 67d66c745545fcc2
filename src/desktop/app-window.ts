import os from 'node:os';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { BrowserWindow, dialog, nativeTheme } from 'electron';
import type { EngineHost } from '../engine/in-process.ts';
import { reportProblem } from '../platform/app-log.ts';
import { appRoot } from '../platform/app-paths.ts';
import { pushChannel, type WindowPush } from '../protocol/bridge.ts';
import type { Destination } from '../protocol/commands/desktop.ts';
import type { EngineLink, LaunchOptions } from '../protocol/engine-link.ts';
import type { ProblemData } from '../protocol/problem.ts';
import { PushBatches } from '../protocol/push-batches.ts';
import { isRemote } from '../protocol/remote.ts';
import { projectLabel } from '../protocol/text/project-label.ts';
import { KeyLender } from '../remote/lend-keys.ts';
import { PortForwarder } from '../remote/port-forwarder.ts';
import { limitPage } from './page-limits.ts';
import { Previews } from './preview/previews.ts';
import { RemoteProject } from './remote-project.ts';
import { keepSize, rememberedSize } from './window-size.ts';

/** A page that crashes again this soon would do so for ever. */
const crashLoopMs = 5000;

/** Other clients read this as where an answer was given. */
export const windowName = 'the Sightline window';

/** One window and its link to the engine. With no project, it is the welcome screen. */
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
  /** The link to the project's engine, which for a remote project is on the far side. */
  link: EngineLink;
  /** The link to this computer's engine. Beside a remote project's link it has no project, and otherwise it is `link`. */
  local: EngineLink;
  remote?: RemoteProject;
  ports?: PortForwarder;
  previews?: Previews;
  /** Lends a remote project the keys that the user has chosen. */
  lender?: KeyLender;
  /** The project's real path, or a remote project's address. The welcome screen has none. */
  root?: string;
  /** Why the project that was asked for is not open. */
  problem?: ProblemData;
  /** The session on show, or the one to show first. */
  sessionId?: string;
  /** The place that another window has sent this one to, until the page takes it. */
  destination?: Destination;
  readonly #engine: EngineHost;
  readonly #yieldsToTwin: () => boolean;
  readonly #pushes = new PushBatches((pushes) => {
    if (!this.browser.isDestroyed() && !this.browser.webContents.isCrashed())
      this.browser.webContents.send(pushChannel, pushes);
  });
  #crashedAt = 0;

  /** `yieldsToTwin` is called once a remote project's real address is known, and says whether another window has it. */
  constructor(engine: EngineHost, yieldsToTwin: () => boolean) {
    this.#engine = engine;
    this.#yieldsToTwin = yieldsToTwin;
    this.link = this.local = this.#connect();
    limitPage(this.browser.webContents, (link) => this.#addressFor(link));
    this.browser.on('page-title-updated', (event) => event.preventDefault());
    keepSize(this.browser);
    this.browser.on('focus', () => this.browser.flashFrame(false));
    this.browser.on('closed', () => this.#leaveProject());
    this.browser.webContents.on('render-process-gone', (_event, { reason }) => this.#recover(reason));
  }

  /** Loads the page afresh. When `root` cannot be opened, the window keeps what it had and `problem` says why. */
  load(root?: string, options?: LaunchOptions): void {
    try {
      const remote = root && isRemote(root) ? this.#connectRemote(root, options) : undefined;
      const link = remote ? this.#connectBeside() : this.#connect(root, options);
      this.#leaveProject();
      this.link.close();
      this.remote = remote;
      this.lender =
        remote && root ? new KeyLender({ local: link, remote: remote.link, address: root, options }) : undefined;
      this.local = link;
      this.link = remote?.link ?? link;
      this.ports =
        remote &&
        new PortForwarder({ remote: remote.link, local: link }, (forwards) =>
          this.push({ channel: 'forwards', forwards }),
        );
      this.previews = root === undefined ? undefined : this.#makePreviews();
      this.root = root;
      this.sessionId = this.problem = undefined;
      if (root && !remote)
        link.call('link.describe', {}).then(({ resume }) => {
          this.sessionId = resume;
        });
    } catch (error) {
      this.problem = reportProblem('opening a project', error);
    }
    this.browser.setTitle(this.root ? `${projectLabel(this.root)} – Sightline` : 'Sightline');
    // Loading fails only when the window closes or loads again meanwhile.
    this.browser.loadFile(path.join(appRoot, 'dist/renderer/index.html')).catch(() => {});
  }

  raise(): void {
    if (this.browser.isMinimized()) this.browser.restore();
    this.browser.show();
  }

  push(message: WindowPush): void {
    this.#pushes.add(message);
  }

  flush(): void {
    this.#pushes.flush();
  }

  #connect(root?: string, options?: LaunchOptions): EngineLink {
    const link = this.#engine.connect({ root, options, attended: true, name: windowName });
    link.onPush((message) => message.channel !== 'browser' && this.push(message));
    return link;
  }

  #connectRemote(address: string, options?: LaunchOptions): RemoteProject {
    const remote = new RemoteProject(
      address,
      { options, attended: true, name: `the window on ${os.hostname()}` },
      this,
    );
    remote.link.onPush((message) => {
      if (message.channel === 'tunnel' || message.channel === 'browser' || !remote.mayPush(message)) return;
      this.push(message);
    });
    const noteOpened = async () => {
      if (this.remote === remote && !this.#yieldsToTwin())
        await this.local.call('projects.noteOpened', { root: address });
    };
    // A connection that fails says so on the page.
    remote
      .root()
      .then(noteOpened, () => {})
      .catch((error) => reportProblem('recents', error));
    return remote;
  }

  /** Of this computer's engine, a remote project's page hears only that settings have changed. */
  #connectBeside(): EngineLink {
    const link = this.#engine.connect({ attended: true });
    link.onPush((message) => message.channel === 'stale' && this.push(message));
    return link;
  }

  #makePreviews(): Previews {
    const { link, ports } = this;
    return new Previews({
      link,
      forward: ports && ((port) => ports.reach(port)),
      shownSession: () => this.sessionId,
      tell: (pages) => this.push({ channel: 'pages', pages }),
    });
  }

  /** In a remote project's window, a link to `localhost` is forwarded, or else not opened. */
  async #addressFor(link: string): Promise<string | undefined> {
    try {
      return (await this.ports?.addressFor(link)) ?? link;
    } catch (error) {
      const { message } = reportProblem('forwarding a port', error);
      if (!this.browser.isDestroyed()) void dialog.showMessageBox(this.browser, { type: 'warning', message });
    }
  }

  #leaveProject(): void {
    this.previews?.close();
    if (!this.remote) return;
    this.ports?.close();
    this.lender?.close();
    this.remote.close();
    this.local.close();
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
