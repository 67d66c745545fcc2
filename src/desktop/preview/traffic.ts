// A page's own session of Chromium, in memory, in which every request waits for the engine's verdict.
import { randomUUID } from 'node:crypto';
import { type Session, session, type WebContents } from 'electron';
import { ignoreFailure } from '../../platform/workers.ts';
import { loopbackPort } from '../../protocol/ports.ts';
import { type OriginVerdict, verdictMs } from '../../protocol/preview.ts';
import { describeProblem } from '../../protocol/problem.ts';
import { destinationAfar, destinationHere } from './destinations.ts';
import { Gate } from './gate.ts';
import type { PageLog } from './page-log.ts';

export interface PageNetwork {
  judge(url: string): Promise<OriginVerdict>;
  /** Only a remote project has this. It returns the port here that leads to a port there. */
  forward?(port: number): Promise<number>;
}

/** A request that takes longer is taken for a stream or a long poll, which no action waits for. */
const slowRequestMs = 3000;
const slowVerdictMs = 1000;
/** The gate's failures reach Chromium as these. */
const gateErrors = /EMPTY_RESPONSE|TUNNEL_CONNECTION_FAILED|CONNECTION_(RESET|CLOSED)/;

/** A WebSocket counts as its server's origin. */
function originOf(address: string): URL | undefined {
  const url = URL.parse(address.replace(/^ws/, 'http'));
  return url && /^https?:$/.test(url.protocol) ? new URL(url.origin) : undefined;
}

export class Traffic {
  readonly session: Session = session.fromPartition(`preview-${randomUUID()}`, { cache: false });
  readonly #gate = new Gate();
  readonly #network: PageNetwork;
  readonly #log: PageLog;
  /** By origin: a verdict that is awaited or still fresh. It gives the cause of a refusal. */
  readonly #verdicts = new Map<string, Promise<string | undefined>>();
  readonly #refusals = new Map<string, string>();
  /** When each request that is under way began. */
  readonly #underWay = new Map<number, number>();
  /** When each verdict that is awaited was asked for. */
  readonly #asking = new Map<string, number>();
  #movedAt = 0;
  #isClosed = false;

  constructor(network: PageNetwork, log: PageLog) {
    this.#network = network;
    this.#log = log;
    this.#limit();
    const { webRequest } = this.session;
    webRequest.onBeforeRequest(async ({ id, url, resourceType }, answer) => {
      const cancel = !(await this.#admits(url));
      if (!cancel && resourceType !== 'webSocket') this.#underWay.set(id, Date.now());
      answer({ cancel });
    });
    webRequest.onCompleted(({ id, url, statusCode }) =>
      this.#ended(id, url, statusCode >= 400 && `HTTP ${statusCode}`),
    );
    webRequest.onErrorOccurred(({ id, url, error, resourceType }) => {
      // The engine tells of what it refused, and the page of its own failure to load.
      const isNews = resourceType !== 'mainFrame' && !/ERR_(ABORTED|BLOCKED_BY_CLIENT|CACHE_MISS)$/.test(error);
      this.#ended(id, url, isNews && this.explain(url, error));
    });
  }

  async start(contents: WebContents): Promise<void> {
    // The gate is the session's only proxy, and Chromium keeps its login for the page's workers too.
    contents.on('login', (event, _request, { isProxy }, answer) => {
      if (!isProxy) return;
      event.preventDefault();
      answer(...this.#gate.login);
    });
    // Chromium would otherwise connect to loopback addresses directly.
    await this.session.setProxy({ proxyRules: await this.#gate.listen(), proxyBypassRules: '<-loopback>' });
  }

  /** Whether a verdict takes so long that the user is probably being asked. */
  get isHeldUp(): boolean {
    return [...this.#asking.values()].some((began) => Date.now() - began > slowVerdictMs);
  }

  /** When a request last began or ended, or now if one is under way. */
  get lastBusy(): number {
    const now = Date.now();
    const isBusy = this.#asking.size > 0 || [...this.#underWay.values()].some((began) => now - began < slowRequestMs);
    return isBusy ? now : this.#movedAt;
  }

  /** Puts Chromium's code for a failed request into better words, where there are any. */
  explain(address: string, error: string): string {
    const origin = originOf(address);
    if (!origin) return error;
    if (error.includes('BLOCKED_BY_CLIENT')) return this.#refusals.get(origin.href) ?? error;
    return (gateErrors.test(error) && this.#gate.faultOf(origin)) || error;
  }

  close(): void {
    this.#isClosed = true;
    this.#gate.close();
    // Electron keeps a session until the app ends.
    ignoreFailure(this.session.clearData());
  }

  #limit(): void {
    const { session } = this;
    session.setPermissionRequestHandler((_page, permission, answer) => {
      this.#log.note(`The page was refused the permission "${permission}".`);
      answer(false);
    });
    session.setPermissionCheckHandler(() => false);
    session.setSpellCheckerEnabled(false);
    session.setSpellCheckerLanguages([]);
    session.on('will-download', (event, item) => {
      this.#log.note(`The download of ${JSON.stringify(item.getFilename())} was cancelled.`);
      event.preventDefault();
    });
    // A dev server signs its own certificate. 0 accepts it, and -3 leaves the matter to Chromium.
    session.setCertificateVerifyProc(({ hostname }, answer) =>
      answer(loopbackPort(`https://${hostname}`) === undefined ? -3 : 0),
    );
  }

  async #admits(address: string): Promise<boolean> {
    if (/^(data|blob):/.test(address)) return true;
    const origin = originOf(address);
    if (!origin || this.#isClosed) return false;
    const verdict = this.#verdicts.get(origin.href) ?? this.#judge(origin, address);
    this.#verdicts.set(origin.href, verdict);
    return (await verdict) === undefined;
  }

  async #judge(origin: URL, address: string): Promise<string | undefined> {
    this.#asking.set(origin.href, Date.now());
    const refusal = await this.#openGate(origin, address).catch((error) => {
      const { message } = describeProblem(error);
      this.#log.failed(address, message);
      return message;
    });
    this.#asking.delete(origin.href);
    this.#movedAt = Date.now();
    const forget = () => this.#verdicts.delete(origin.href);
    if (refusal === undefined) setTimeout(forget, verdictMs).unref();
    else {
      forget();
      this.#gate.set(origin);
      this.#refusals.set(origin.href, refusal);
    }
    return refusal;
  }

  async #openGate(origin: URL, address: string): Promise<string | undefined> {
    const { judge, forward } = this.#network;
    const verdict = await judge(address.replace(/^ws/, 'http'));
    if (!verdict.allowed) return String(verdict.why);
    this.#gate.set(
      origin,
      await (forward ? destinationAfar(origin, forward) : destinationHere(origin, verdict.addresses)),
    );
  }

  #ended(id: number, url: string, why: string | false): void {
    this.#underWay.delete(id);
    this.#movedAt = Date.now();
    if (why) this.#log.failed(url, why);
  }
}
