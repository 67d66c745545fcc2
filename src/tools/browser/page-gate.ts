// Decides where one page may connect. Each origin is judged by the policy as a web_fetch of it would be.
import { Mutex } from 'async-mutex';
import { loopbackPort } from '../../protocol/ports.ts';
import type { BlockedOrigin, OriginVerdict } from '../../protocol/preview.ts';
import { listed } from '../../protocol/text/figures.ts';
import type { Action } from '../../safety/policy/actions.ts';
import { endpointAt } from '../../safety/policy/call.ts';
import { isPrivateHost } from '../../safety/policy/hosts.ts';
import { ruleForHost } from '../../safety/policy/rules.ts';
import type { Verdict } from '../../safety/policy/verdicts.ts';
import type { Listener } from '../../workspace/shell/terminals.ts';
import { Rejected, type ToolContext, ToolError } from '../tool.ts';
import { locate } from '../web/download.ts';
import { say } from './arguments.ts';
import { serverAt, usualLoopbackPort } from './own-servers.ts';

type Fetch = Extract<Action, { type: 'fetch' }>;

/** What the mode and the rules say now. It asks nobody. */
export type Policy = (action: Action) => Promise<Verdict>;

export interface Surroundings {
  servers(): Promise<Listener[]>;
  /** Whether Sightline itself answers there, to paired devices or at the end of a sign-in. */
  isSightlines(url: URL): boolean;
}

/** A call of the tool, during which the user can be asked. */
interface Asker {
  permit: ToolContext['permit'];
  withdrawn: AbortSignal;
  questionsLeft: number;
  /** The page's requests since the call began that have no verdict yet. */
  pending: Set<Promise<unknown>>;
}

interface Judges {
  policy: Policy;
  asker?: Asker;
}

const most = { questions: 8, blocked: 100 };

export class Blocked extends Error {
  constructor(
    why: string,
    /** What a yes of the user's would be remembered as. Without it, they cannot allow this. */
    readonly grant?: string,
    /** What the policy or the user has said to the model. */
    readonly refusal?: ToolError,
  ) {
    super(why);
  }
}

/** A page goes on asking for its dev server while that restarts. This is no cause for a question or a warning. */
class Stopped extends Blocked {
  constructor(grant: string, servers: Listener[]) {
    const ports = servers.map(({ port }) => String(port));
    super(
      `The project’s server on this port has stopped.${ports.length > 0 ? ` Its servers now listen on ${listed(ports, 5)}.` : ''}`,
      grant,
    );
  }
}

/** A yes covers a host's usual ports, or one other port. A yes to a name does not cover a private address behind it. */
const grantFor = ({ url, privateAddress }: Fetch) => `${ruleForHost(endpointAt(url))} ${privateAddress}`;

function originOf(url: URL | null): string {
  if (!url) return 'an unreadable address';
  return /^https?:$/.test(url.protocol) ? url.origin : url.protocol;
}

export class PageGate {
  readonly #surroundings: Surroundings;
  readonly #onChange: () => void;
  readonly #granted = new Set<string>();
  /** What the user has said no to. The page cannot have them asked again. */
  readonly #rejected = new Map<string, Blocked>();
  readonly #blocked = new Map<string, Blocked>();
  /** The ports on which the page has reached a server of the project's. */
  readonly #served = new Set<number | undefined>();
  /** The origins that have been refused since the model last heard, and all that the transcript has named. */
  readonly #untold = new Set<string>();
  readonly #named = new Set<string>();
  /** One question is open at a time, since its answer may settle the next. */
  readonly #questions = new Mutex();
  #asker?: Asker;

  constructor(surroundings: Surroundings, onChange: () => void) {
    this.#surroundings = surroundings;
    this.#onChange = onChange;
  }

  get isAsking(): boolean {
    return this.#questions.isLocked();
  }

  get blocked(): BlockedOrigin[] {
    return [...this.#blocked].map(([origin, { message, grant }]) => ({ origin, why: message, canAllow: !!grant }));
  }

  /** What has been refused since the last time. `isNews` is false for what the user has rejected or been told of. */
  takeBlocked(): { origin: string; why: string; isNews: boolean }[] {
    const untold = [...this.#blocked].filter(([origin]) => this.#untold.has(origin));
    this.#untold.clear();
    return untold.map(([origin, blocked]) => {
      const { message, refusal } = blocked;
      if (blocked instanceof Stopped) return { origin, why: message, isNews: false };
      if (refusal instanceof Rejected)
        return { origin, why: say('rejected', { reason: refusal.reason }), isNews: false };
      const isNews = !this.#named.has(origin);
      this.#named.add(origin);
      return { origin, why: message, isNews };
    });
  }

  /** The user allows what is blocked. Returns false if it is not theirs to allow. */
  allow(origin: string): boolean {
    const grant = this.#blocked.get(origin)?.grant;
    if (!grant) return false;
    this.#granted.add(grant);
    this.#rejected.delete(grant);
    for (const [other, blocked] of this.#blocked) if (blocked.grant === grant) this.#blocked.delete(other);
    this.#onChange();
    return true;
  }

  /** While `work` runs, the user is asked about what needs their yes. Questions that are open at its end are waited for. */
  async asking<Result>(permit: Asker['permit'], work: (withdraw: () => void) => Promise<Result>): Promise<Result> {
    const controller = new AbortController();
    const asker: Asker = { permit, withdrawn: controller.signal, questionsLeft: most.questions, pending: new Set() };
    this.#asker = asker;
    try {
      const result = await work(() => controller.abort());
      this.#asker = undefined;
      await Promise.allSettled(asker.pending);
      return result;
    } finally {
      if (this.#asker === asker) this.#asker = undefined;
      controller.abort();
    }
  }

  /** Judges a request of the page's. Only its origin is shown or kept, since the rest may hold a secret. */
  async judge(address: string, policy: Policy): Promise<OriginVerdict> {
    const origin = originOf(URL.parse(address.replace(/^ws/i, 'http')));
    const asker = this.#asker;
    const verdict = this.#admit(origin, origin, { policy, asker }).then(
      (addresses): OriginVerdict => ({ allowed: true, addresses }),
      (error): OriginVerdict => {
        if (!(error instanceof Blocked)) throw error;
        this.#untold.add(origin);
        return { allowed: false, why: error.message };
      },
    );
    asker?.pending.add(verdict);
    return verdict.finally(() => asker?.pending.delete(verdict));
  }

  /** Judges an address that the model has named, about which the user may be asked again. Throws a `Blocked`. */
  async admitNamed(url: URL, policy: Policy): Promise<void> {
    for (const privateAddress of [false, true])
      this.#rejected.delete(grantFor({ type: 'fetch', url: url.href, privateAddress }));
    await this.#admit(url.origin, url.href, { policy, asker: this.#asker });
  }

  async #admit(origin: string, address: string, judges: Judges): Promise<string[] | undefined> {
    const before = this.#blocked.get(origin);
    try {
      const addresses = await this.#addressesOf(address, judges);
      if (this.#blocked.delete(origin)) this.#onChange();
      return addresses;
    } catch (error) {
      if (!(error instanceof Blocked)) throw error;
      this.#blocked.set(origin, error);
      const [oldest = ''] = this.#blocked.keys();
      if (this.#blocked.size > most.blocked) this.#blocked.delete(oldest);
      if (before?.message !== error.message) this.#onChange();
      throw error;
    }
  }

  /** A name is looked up only once it is allowed, since even that could carry data out. */
  async #addressesOf(address: string, judges: Judges): Promise<string[] | undefined> {
    if (!/^https?:\/\//.test(address)) throw new Blocked('Only http and https addresses are opened.');
    const url = new URL(address);
    const closed = new Blocked('This is Sightline’s own server.');
    if (this.#surroundings.isSightlines(url)) throw closed;
    const servers = loopbackPort(address) ? await this.#surroundings.servers() : [];
    const server = serverAt(url, servers);
    if (server) this.#served.add(server.port);
    const privateAddress = isPrivateHost(url.hostname);
    const action: Fetch = { type: 'fetch', url: address, privateAddress, page: server ? 'own-server' : 'other' };
    const hasStopped = !server && this.#served.has(usualLoopbackPort(url));
    await this.#permit(action, judges, hasStopped ? new Stopped(grantFor(action), servers) : undefined);
    if (privateAddress) return server?.inSandbox ? ['127.0.0.1'] : undefined;

    const found = await locate(url).catch(() => undefined);
    if (!found) throw new Blocked('Its name could not be looked up.');
    const addresses = found.addresses.map((one) => one.address);
    const unresolved = addresses.length === 0;
    if (unresolved || addresses.some(isPrivateHost)) {
      if (this.#surroundings.isSightlines(Object.assign(new URL(url), { hostname: 'localhost' }))) throw closed;
      await this.#permit({ ...action, privateAddress: true, ...(unresolved && { unresolved }) }, judges);
    }
    return unresolved ? undefined : addresses;
  }

  async #permit(action: Fetch, { policy, asker }: Judges, insteadOfAsking?: Blocked): Promise<void> {
    const grant = grantFor(action);
    /** Returns the reason to ask, if there is one. A deny rule outranks an earlier yes. */
    const reasonToAsk = async () => {
      const verdict = await policy(action);
      if (verdict.verdict === 'deny')
        throw new Blocked(`It is ${verdict.why}.`, undefined, new ToolError(verdict.message, verdict.why, 'denied'));
      if (verdict.verdict === 'allow' || this.#granted.has(grant)) return undefined;
      if (this.#rejected.has(grant)) throw this.#rejected.get(grant);
      return verdict.request.why;
    };
    const why = await reasonToAsk();
    if (why === undefined) return;
    if (insteadOfAsking || !asker) throw insteadOfAsking ?? new Blocked(why, grant);
    await this.#questions.runExclusive(async () => {
      if ((await reasonToAsk()) === undefined) return;
      if (asker.withdrawn.aborted || asker.questionsLeft-- <= 0) throw new Blocked(why, grant);
      try {
        await asker.permit({ ...action, lasting: true }, asker.withdrawn);
        this.#granted.add(grant);
      } catch (error) {
        if (!(error instanceof ToolError)) throw error;
        if (!(error instanceof Rejected)) throw new Blocked(why, grant, error);
        const rejected = new Blocked('You rejected it.', grant, error);
        this.#rejected.set(grant, rejected);
        throw rejected;
      }
    });
  }
}
