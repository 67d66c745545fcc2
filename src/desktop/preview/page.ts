// One previewed page. It is drawn off screen and belongs to no window, so it works while nobody looks, covers nothing
// of ours, and cannot take the keyboard.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import { screen, type WebContents, WebContentsView } from 'electron';
import { ignoreFailure } from '../../platform/workers.ts';
import {
  fullViewport,
  type PageState,
  type Point,
  type Viewport,
  viewportLimits,
} from '../../protocol/commands/preview-pane.ts';
import { busyCause, DevTools, PageError, type PageNode } from './devtools.ts';
import { Frames } from './frames.ts';
import { PageLog } from './page-log.ts';
import { Structure } from './structure.ts';
import { type PageNetwork, Traffic } from './traffic.ts';

const quietMs = 300;
const mostSettlingMs = { loading: 30_000, loaded: 5000 };
const probeMs = 3000;
const abortedCode = -3;

const isWebAddress = (url: string) => /^https?:$/.test(URL.parse(url)?.protocol ?? '');
const withinLimits = (size: number) => Math.min(Math.max(Math.round(size), viewportLimits.least), viewportLimits.most);

/** Electron's `pointer` is the arrow, and its `hand` is what CSS calls a pointer. */
const cssCursors: Record<string, string> = { pointer: 'default', hand: 'pointer', custom: 'default' };

export class PreviewPage {
  readonly log: PageLog;
  readonly contents: WebContents;
  readonly devtools: DevTools;
  readonly structure: Structure;
  readonly frames: Frames;
  readonly ready: Promise<void>;
  readonly userInput = new Mutex();
  /** The HTTP status of the document. */
  status?: number;
  /** The user has said that the page's next question is answered with Yes. */
  agreesOnce = false;
  /** The dropdown whose options the pane shows. */
  dropdown?: PageNode;
  fault?: PageError;
  /** The view owns the contents, which would go with it. */
  readonly #view: WebContentsView;
  readonly #traffic: Traffic;
  readonly #changed: () => void;
  #shown: Pick<PageState, 'url' | 'viewport' | 'fitsPane' | 'cursor' | 'driven' | 'touched'> = {
    url: '',
    viewport: fullViewport,
    fitsPane: false,
    cursor: 'default',
    driven: false,
  };

  constructor(network: PageNetwork, changed: () => void) {
    this.#changed = changed;
    this.log = new PageLog(changed);
    this.#traffic = new Traffic(network, this.log);
    this.#view = new WebContentsView({
      webPreferences: {
        session: this.#traffic.session,
        offscreen: { deviceScaleFactor: screen.getPrimaryDisplay().scaleFactor },
        sandbox: true,
        contextIsolation: true,
        disableDialogs: true,
        backgroundThrottling: false,
        spellcheck: false,
      },
    });
    this.#view.setBackgroundColor('#fff');
    this.contents = this.#view.webContents;
    this.devtools = new DevTools(this.contents, () => this.#traffic.isHeldUp);
    this.structure = new Structure(this.devtools);
    this.frames = new Frames(this.contents);
    this.log.listenTo(this.devtools);
    this.#limit();
    this.#follow();
    this.ready = this.#start();
  }

  get state(): PageState {
    const { contents, log } = this;
    const history = contents.navigationHistory;
    return {
      ...this.#shown,
      title: contents.getTitle(),
      loading: contents.isLoading(),
      // The first entry is the blank page that it starts with.
      canGoBack:
        history.getActiveIndex() > 0 && history.getEntryAtIndex(history.getActiveIndex() - 1).url !== 'about:blank',
      canGoForward: history.canGoForward(),
      fault: this.fault?.message,
      errors: log.shown,
      notice: log.notice,
    };
  }

  /** Begins to load an address. A page that hangs is ended first. */
  async open(url: string): Promise<void> {
    if (!isWebAddress(url)) throw new PageError('not-loaded', 'only http and https addresses are opened');
    await this.ready;
    await this.#endIfHung();
    const isShown = url === this.contents.getURL() && !this.fault;
    this.fault = undefined;
    this.#show({ url });
    // Loading an address with a fragment again would only scroll. A failure arrives as an event.
    if (isShown) this.contents.reload();
    else ignoreFailure(this.contents.loadURL(url));
  }

  async reload(): Promise<void> {
    const { url } = this.#shown;
    return isWebAddress(url) ? this.open(url) : this.contents.reload();
  }

  async resize({ width, height }: Viewport, fitsPane = false): Promise<void> {
    this.#show({ viewport: { width: withinLimits(width), height: withinLimits(height) }, fitsPane });
    await this.ready;
    await this.#applyViewport();
  }

  /** Waits until the page has loaded and its requests have paused. The time that the user takes to answer is not counted. */
  async settle(signal: AbortSignal): Promise<void> {
    let began = Date.now();
    let loadingAt = began;
    for (;;) {
      await sleep(50, undefined, { signal });
      const now = Date.now();
      if (this.contents.isDestroyed()) throw new PageError('no-page');
      if (this.#traffic.isHeldUp) began = loadingAt = now;
      else if (this.contents.isLoading() && !this.contents.isCrashed()) loadingAt = now;
      if (now - Math.max(loadingAt, this.#traffic.lastBusy) > quietMs || now - loadingAt > mostSettlingMs.loaded)
        return;
      if (now - began > mostSettlingMs.loading) {
        this.contents.stop();
        return this.log.note(
          `The page was still loading after ${mostSettlingMs.loading / 1000} seconds, and was stopped.`,
        );
      }
    }
  }

  /** Runs an action of the agent's, and lets the pane show that. */
  async drive<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#show({ driven: true });
    try {
      return await this.frames.atFullRate(work);
    } catch (error) {
      if (error instanceof PageError && error.message === busyCause) this.fault ??= error;
      throw this.fault ?? error;
    } finally {
      this.#show({ driven: false });
    }
  }

  touch(at: Point): void {
    this.#show({ touched: { ...at, count: (this.#shown.touched?.count ?? 0) + 1 } });
  }

  dismissNotice(agree: boolean): void {
    this.agreesOnce = agree;
    this.log.notice = undefined;
    this.#changed();
  }

  close(): void {
    this.#traffic.close();
    if (!this.contents.isDestroyed()) this.contents.close();
  }

  #show(change: Partial<PageState>): void {
    this.#shown = { ...this.#shown, ...change };
    this.#changed();
  }

  async #start(): Promise<void> {
    await this.#traffic.start(this.contents);
    await this.contents.loadURL('about:blank');
    await this.devtools.prepare();
    await this.#applyViewport();
  }

  async #applyViewport(): Promise<void> {
    const metrics = { ...this.#shown.viewport, deviceScaleFactor: 0, mobile: false };
    await this.devtools.send('Emulation.setDeviceMetricsOverride', metrics);
  }

  async #endIfHung(): Promise<void> {
    const { contents } = this;
    if (contents.isCrashed()) return;
    contents.stop();
    const answers = await this.devtools.send('Runtime.evaluate', { expression: '0' }, undefined, probeMs).then(
      () => true,
      (error) => !(error instanceof PageError),
    );
    if (answers || contents.isDestroyed()) return;
    const gone = once(contents, 'render-process-gone');
    contents.forcefullyCrashRenderer();
    await gone;
    // Loading from inside the event that reports a crash takes the whole app down.
    await sleep(0);
  }

  #limit(): void {
    const { contents, devtools, log } = this;
    contents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp');
    contents.setIgnoreMenuShortcuts(true);
    contents.setAudioMuted(true);
    const refuse = (url: string) =>
      log.note(`${url.slice(0, 200)} was not opened, since it is no http or https address.`);
    contents.setWindowOpenHandler(({ url }) => {
      if (isWebAddress(url)) setImmediate(() => contents.isDestroyed() || ignoreFailure(contents.loadURL(url)));
      else refuse(url);
      return { action: 'deny' };
    });
    contents.on('will-frame-navigate', (event) => {
      if (isWebAddress(event.url) || /^(about|blob|data):/.test(event.url)) return;
      event.preventDefault();
      refuse(event.url);
    });
    contents.on('will-prevent-unload', (event) => event.preventDefault());
    // Electron would send the first of the user's own certificates.
    contents.on('select-client-certificate', (event, _url, _certificates, choose) => {
      event.preventDefault();
      (choose as () => void)();
    });
    devtools.on('Page.fileChooserOpened', () => log.note('The page asked for a file, and was given none.'));
    // Electron dismisses a dialog as soon as this listener returns, so the answer cannot wait for anyone.
    devtools.on('Page.javascriptDialogOpening', ({ type, message }, target) => {
      if (type === 'beforeunload') return;
      const asks = type === 'confirm';
      const accept = asks && (this.#shown.driven || this.agreesOnce);
      if (accept) {
        this.agreesOnce = false;
        ignoreFailure(devtools.send('Page.handleJavaScriptDialog', { accept }, target));
      }
      const words = JSON.stringify(message.slice(0, 500));
      log.note(
        asks ? `The page asked ${words}, and was answered ${accept ? 'Yes' : 'No'}.` : `The page said ${words}.`,
        asks && !accept,
      );
    });
  }

  #follow(): void {
    const { contents, log } = this;
    // The blank page that it starts with has no address.
    const arrive = (url: string) => this.#shown.url && this.#show({ url });
    contents.on('did-start-navigation', ({ isMainFrame, isSameDocument }) => {
      if (!isMainFrame || isSameDocument) return;
      log.shown = [];
      log.notice = undefined;
    });
    contents.on('did-navigate', (_event, url, status) => {
      this.status = status > 0 ? status : undefined;
      this.fault = undefined;
      arrive(url);
    });
    contents.on('did-navigate-in-page', (_event, url, isMainFrame) => isMainFrame && arrive(url));
    contents.on('did-fail-load', (_event, code, error, url, isMainFrame) => {
      if (!isMainFrame || code === abortedCode) return;
      this.fault = new PageError('not-loaded', this.#traffic.explain(url, `net::${error}`));
      arrive(url);
    });
    contents.on('render-process-gone', (_event, { reason }) => {
      this.fault = new PageError('failed', `the page has crashed (${reason}). Load it again`);
      this.#changed();
    });
    contents.on('cursor-changed', (_event, type) => this.#show({ cursor: cssCursors[type] ?? type }));
    // A load that is given up, as for a download, leaves the page where it was.
    contents.on('did-stop-loading', () => (this.fault ? this.#changed() : arrive(contents.getURL())));
    contents.on('did-start-loading', this.#changed).on('page-title-updated', this.#changed);
  }
}
