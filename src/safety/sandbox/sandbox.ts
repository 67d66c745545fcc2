// A project's shell hosts, one for each set of rights in use, each inside the operating system's sandbox.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { type Environment, without } from '../../platform/login-environment.ts';
import { type FixedProxies, fixedProxies } from '../../platform/network/proxies.ts';
import { type Folders, resolvePath } from '../../platform/paths.ts';
import { topOf } from '../../platform/repository.ts';
import { overlaid } from '../../platform/variables.ts';
import type { ContainerChoice } from '../../protocol/container.ts';
import type { SandboxStatus } from '../../protocol/events/approvals.ts';
import { causeOf, Problem } from '../../protocol/problem.ts';
import type { ProgramRequest } from '../../workspace/shell/hosted-program.ts';
import { type ForwardedPorts, type PipedProgram, ShellHost } from '../../workspace/shell/shell-host.ts';
import { portsInUse } from '../../workspace/shell/tcp-table.ts';
import { type ProtectedPaths, protectedPaths } from '../held-files/protected-paths.ts';
import type { Rights } from '../policy/actions.ts';
import { isForgeToken, withoutForgeTokens } from '../secrets/forge-tokens.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { bubblewrapFor } from './bubblewrap.ts';
import type { ContainerDeclaration } from './container.ts';
import { GitBroker, type GitCaller, type Registration } from './git/broker.ts';
import { brokerSocket, installGitWrapper } from './git/install.ts';
import { explainFailure, type Launch, launchHost, trustedPath } from './launch.ts';
import { fingerprint, type Layout, layoutOf, neededPaths } from './layout.ts';
import { installMktemp } from './mktemp.ts';
import { packageCaches } from './package-caches.ts';
import { findProjectEnvironment, loadProjectEnvironment } from './project-environment.ts';
import { identities, type Places, rulesFor, type SandboxRules } from './sandbox-rules.ts';
import { privateEntry, Scratch } from './scratch.ts';
import { seatbeltConfig } from './seatbelt.ts';
import { machineSockets } from './sockets.ts';
import { notChosen, sharedVariables, tryTerminal, windowsWalls } from './windows.ts';

export interface CommandSetup {
  host: ShellHost;
  /** Variables to set on top of the host's environment. */
  env: Environment;
  /** Absent when there is no sandbox. */
  rules?: SandboxRules;
  guarded?: ProtectedPaths;
  /** Only on Linux. */
  layout?: Layout;
  /** The machine's Unix sockets, which are out of reach below the `open` level. */
  sockets?: string[];
  /** The project has an environment of its own, which this command does not get. */
  withoutProjectEnvironment?: boolean;
  /** The names of the user's variables with a forge's token that this command does not get. */
  withheldTokens: string[];
  /** Lets the command's git call the broker until the registration is ended. */
  registerGit?(caller: GitCaller): Promise<Registration>;
}

interface StartOptions {
  directory?: string;
  /** Whether it may load direnv, mise and the project's Python environment. */
  projectEnvironment?: boolean;
}

interface HostEntry {
  /** A host whose rules are out of date has no key, and stays only until its commands end. */
  key?: string;
  stamp: string;
  usedAt: number;
  /** The folder with the `git` that its commands find first. */
  wrapper?: string;
}

const linux = process.platform === 'linux';
const windows = process.platform === 'win32';
/** The first time, Windows gives the sandbox's account access to the project file by file. */
const startMs = windows ? 300_000 : 30_000;
const tooSlow = `it was not ready in ${startMs / 1000} seconds. The computer may be busy. Deny rules that match thousands of files slow it too, so name their folders.`;
const containerWayOut =
  'Or declare the container in which Sightline runs to be the sandbox: in Settings, under General, or with --container-sandbox.';
const idleMs = 5 * 60_000;
const sweepMs = 10_000;
/** The library would have private networks bypass its proxy, where they could never be asked about or reached. */
const unproxied = 'localhost,127.0.0.1,::1,169.254.0.0/16';

interface SandboxSetup extends Folders {
  secrets: Secrets;
  environment(): Promise<Environment>;
  /** Whether the user has turned on the sandbox for Windows. A project has no say in that. */
  chosenOnWindows?(): boolean;
  declaration?: ContainerDeclaration;
}

export class Sandbox {
  readonly scratch = new Scratch();
  readonly #root: string;
  readonly #home: string;
  readonly #secrets: Secrets;
  readonly #environment: () => Promise<Environment>;
  readonly #hosts = new Map<ShellHost, HostEntry>();
  readonly #forwarded: ForwardedPorts = new Set();
  readonly #broker = new GitBroker(this.scratch);
  readonly #sweeper = setInterval(() => this.#sweep(), sweepMs).unref();
  readonly #chosenOnWindows: () => boolean;
  readonly #declaration?: ContainerDeclaration;
  #status?: Promise<SandboxStatus>;
  #caches?: string[];
  /** Turned off when a host fails to start with layers, which need bubblewrap 0.11 and a file system that allows them. */
  #layers = true;
  /** Set when the probe finds that no sandbox can start. */
  #absent = false;
  #disposed = false;

  constructor({ root, home, secrets, environment, chosenOnWindows = () => false, declaration }: SandboxSetup) {
    this.#declaration = declaration;
    this.#chosenOnWindows = chosenOnWindows;
    this.#environment = environment;
    this.#root = root;
    this.#home = resolvePath('/', path.resolve(home));
    this.#secrets = secrets;
    const env = without(process.env, () => false);
    for (const file of neededPaths({ root, home: this.#home, git: [] }, env)) {
      const entry = privateEntry(file);
      if (entry) this.scratch.shared.add(entry);
    }
  }

  get temp(): string {
    return this.scratch.temp;
  }

  /** Whether any command is running, even in the background. */
  get busy(): boolean {
    return [...this.#hosts.keys()].some((host) => host.busy);
  }

  /**
   * Translates a path as commands see it to the real one. `confined` is false where commands have the machine's /tmp.
   * With `reads`, a file that exists only in the machine's /tmp is shared with commands from then on.
   */
  realPath(written: string, { confined, reads }: { confined: boolean; reads: boolean }): string {
    const given = written.replace(/^\$(HOME|\{HOME\})(?=\/|$)/, os.homedir).replace(/^\$(PWD|\{PWD\})(?=\/|$)/, '.');
    const below = /^\$(?:TMPDIR|\{TMPDIR(?::-\/tmp)?\})(\/.*)?$/.exec(given);
    const isPrivate = confined && !this.#absent && linux;
    const file = below ? `${isPrivate ? '/tmp' : this.temp}${below[1] ?? ''}` : given.replace(/^~(?=\/)/, os.homedir);
    if (!isPrivate || !path.isAbsolute(file)) return below ? file : given;
    if (reads) this.scratch.share(path.normalize(file));
    const real = this.scratch.real(path.normalize(file));
    return real === path.normalize(file) && !below ? given : real;
  }

  /** Replaces the real paths of private folders in a text with the paths that commands see. */
  shown(text: string): string {
    return this.#absent ? text : this.scratch.shown(text);
  }

  /** Whether the sandbox works. The first call finds out by starting a host. */
  status(): Promise<SandboxStatus> {
    if (windows && !this.#chosenOnWindows()) {
      this.forgetStatus();
      return Promise.resolve({ available: false, problem: notChosen });
    }
    this.#status ??= this.#probe();
    return this.#status;
  }

  /** Whether there is known to be no sandbox. Unlike `status`, this starts nothing. */
  get isKnownAbsent(): boolean {
    return this.#absent || (windows && !this.#chosenOnWindows());
  }

  /** The container that could stand in for the sandbox. There is none where the sandbox works. */
  async container(): Promise<ContainerChoice | undefined> {
    const declaration = this.#declaration;
    if (!declaration?.container || (await this.status()).available) return undefined;
    return { ...declaration.container, declared: declaration.stands };
  }

  /** Whether the container is the sandbox. Without a declaration this starts no host. */
  async isContainer(): Promise<boolean> {
    return this.#declaration?.stands === true && !(await this.status()).available;
  }

  /** Why there is no sandbox, with the way out that a container offers. */
  explainAbsence(problem: string): string {
    return this.#declaration?.container ? `${problem} ${containerWayOut}` : problem;
  }

  /** On Windows nothing lies between the walls and the user's own rights, so the `open` level has no sandbox. */
  covers({ level }: Rights): boolean {
    return !windows || level !== 'open';
  }

  /** The next call of `status` tries again. */
  forgetStatus(): void {
    this.#status = undefined;
    this.#absent = false;
  }

  /** Leaves the sandbox out only when `status` or `covers` says so. Any other failure to start is a Problem. */
  async prepareCommand(rights: Rights, start: StartOptions = {}): Promise<CommandSetup> {
    const users = await this.#environment();
    // A host serves many commands, so it never has a forge's token. Git's broker, outside the sandbox, may need one.
    const env = withoutForgeTokens(users);
    const own = rights.secrets ? users : env;
    const withheldTokens = Object.keys(users).filter((name) => users[name] && !(name in own));
    if (!(await this.status()).available || !this.covers(rights)) {
      const [host] = this.#host('none', '', () => ({ host: ShellHost.plain(env) }));
      return { host, withheldTokens, ...this.#commandEnvironment(own, start, [], this.temp) };
    }
    // The kernel takes a few milliseconds to list ports, so that runs while the project is searched.
    const ports = portsInUse();
    const { wrapper, places, ...setup } = await this.#hostWith(rights, env);
    const { host, rules, guarded } = setup;
    await host.mirrorPorts(await ports);
    const temp = linux && !rules.open ? '/tmp' : this.temp;
    const programs = process.platform === 'darwin' ? installMktemp(this.scratch, trustedPath(env, this.#root)) : [];
    const first = [...(wrapper ? [wrapper] : []), ...programs];
    const command = { withheldTokens, ...this.#commandEnvironment(own, start, first, temp) };
    if (windows) return { ...setup, ...command, env: overlaid(sharedVariables(env), command.env) };
    if (!rules.open) Object.assign(command.env, { NO_PROXY: unproxied, no_proxy: unproxied });
    const sandbox = { ...places, rules, guarded, env: { ...users, PATH: trustedPath(env, this.#root) } };
    return { ...setup, ...command, registerGit: (caller) => this.#broker.register(sandbox, caller) };
  }

  /**
   * Starts a program that writes only temporary files, reaches no network, and sees neither secrets nor what is
   * `denied`. It goes without the sandbox only where the container is one. `describe` is told its temporary folder.
   */
  async startReader(denied: string[], describe: (temp: string) => ProgramRequest): Promise<PipedProgram> {
    const env = withoutForgeTokens(await this.#environment());
    const isPlain = await this.isContainer();
    const temp = linux && !isPlain ? '/tmp' : this.temp;
    const request = describe(temp);
    this.scratch.share(request.file);
    const rights: Rights = { level: 'read-only', secrets: false, denied: { write: [], read: denied } };
    const [host] = isPlain
      ? this.#host(randomUUID(), '', () => ({ host: ShellHost.plain(env) }))
      : [(await this.#hostWith(rights, env, randomUUID())).host];
    const { env: variables } = this.#commandEnvironment(env, {}, [], temp);
    const shared = windows ? sharedVariables(env) : {};
    return host.pipe({ ...request, env: overlaid(shared, { ...variables, ...request.env }) });
  }

  /** Ends every host. The next command starts another. */
  async retire(): Promise<void> {
    await Promise.all([...this.#hosts.keys()].map((host) => host.retire()));
  }

  async dispose(): Promise<void> {
    this.#disposed = true;
    clearInterval(this.#sweeper);
    await Promise.all([...this.#hosts.keys()].map((host) => host.close()));
    await this.#broker.close();
    await this.scratch.remove();
  }

  #commandEnvironment(env: Environment, start: StartOptions, first: string[], temp: string) {
    const top = topOf(this.#root);
    const found = findProjectEnvironment(start.directory ?? this.#root, top, trustedPath(env, this.#root));
    const loads = start.projectEnvironment === true && !windows;
    const variables: Environment = {
      // A host is started without the user's NODE_OPTIONS and forges' tokens, and with a PATH of its own.
      ...without(env, (name) => name !== 'NODE_OPTIONS' && !isForgeToken(name)),
      ...loadProjectEnvironment(loads ? found : {}, env, first, this.scratch.control),
      ...Object.fromEntries(['TMPDIR', ...['TMP', 'TEMP'].filter((name) => env[name])].map((name) => [name, temp])),
    };
    return { env: variables, withoutProjectEnvironment: !loads && Object.values(found).some(Boolean) };
  }

  /** A host with an `owner` is shared with no command. */
  async #hostWith(rights: Rights, env: Environment, owner?: string) {
    const [guarded, secrets, sockets, proxies] = await Promise.all([
      protectedPaths(this.#root),
      rights.secrets ? [] : this.#secrets.paths(env),
      machineSockets().then((all) => all.filter((socket) => socket !== brokerSocket(this.scratch))),
      // A proxy that cannot be used must not stop commands, most of which need no network. Settings reports it.
      fixedProxies().catch(() => undefined),
    ]);
    const rules = rulesFor(rights, this.#root, guarded, secrets);
    // These must exist now: what is created later would be neither hidden nor writable.
    fs.mkdirSync(path.join(this.#home, 'outputs'), { recursive: true, mode: 0o700 });
    if (!this.#caches?.every((folder) => fs.existsSync(folder))) {
      // On Windows the sandbox's account has caches of its own.
      this.#caches = windows ? [] : packageCaches(env);
    }
    const caches = rules.writable.length > 0 ? this.#caches : [];
    const places = { root: this.#root, home: this.#home, git: guarded.git, caches };
    const key = JSON.stringify([rights.level, rights.secrets, rights.checkout === true, rights.denied ?? {}, owner]);

    const start = async (layers: boolean) => {
      const machine = { env, sockets, layers };
      const layout = linux ? layoutOf(rules, places, this.scratch, rights.secrets, machine) : undefined;
      const walls = layout ? fingerprint(layout) : identities([...rules.writable, ...rules.readOnly, ...rules.masked]);
      const stamp = JSON.stringify([walls, proxies]);
      if (windows) await this.#retireOthers(key, stamp);
      const [host, { wrapper }] = this.#host(key, stamp, () => this.#launch(rules, places, layout, env, proxies));
      await this.#started(host);
      return { host, rules, guarded, layout, sockets, wrapper, places };
    };
    if (windows) return start(false);
    // A second try also gets past a file that has gone since it was listed.
    return start(this.#layers).catch(async () => {
      const started = await start(false);
      this.#layers = false;
      return started;
    });
  }

  /** All hosts on Windows share one account, so what is closed to one is closed to the rest for as long as it runs. */
  async #retireOthers(key: string, stamp: string): Promise<void> {
    const others = [...this.#hosts].filter(([, entry]) => entry.key !== key || entry.stamp !== stamp);
    await Promise.all(others.map(([host]) => host.idle && host.retire()));
  }

  /** The host that most commands need is tried first. Only if even a bare one fails is there no sandbox. */
  async #probe(): Promise<SandboxStatus> {
    try {
      const env = withoutForgeTokens(await this.#environment());
      const usual = this.#hostWith({ level: 'project', secrets: false, denied: { write: [], read: [] } }, env);
      const { host } = await usual.catch(async () => {
        const rules = { open: false, writable: [], readOnly: [], masked: [] };
        const places = { root: this.#root, home: this.#home, git: [], caches: [] };
        const mounts = [{ at: this.#home, kind: 'empty' } as const];
        const layout = linux ? { mounts, readOnly: [], masked: [], pinned: [] } : undefined;
        const [host] = this.#host('bare', '', () => this.#launch(rules, places, layout, env));
        await this.#started(host);
        return { host };
      });
      if (windows) await tryTerminal(host, this.temp);
      return { available: true };
    } catch (error) {
      this.#absent = true;
      return { available: false, problem: error instanceof Problem ? error.message : explainFailure(causeOf(error)) };
    }
  }

  #host(key: string, stamp: string, start: () => { host: ShellHost; wrapper?: string }): [ShellHost, HostEntry] {
    if (this.#disposed) throw new Problem('sandbox.closed', 'The project has been closed. Open it again.');
    for (const [host, entry] of this.#hosts) {
      if (entry.key !== key) continue;
      if (host.usable && entry.stamp === stamp) {
        entry.usedAt = Date.now();
        return [host, entry];
      }
      entry.key = undefined;
    }
    const { host, wrapper } = start();
    const entry = { key, stamp, usedAt: Date.now(), wrapper };
    this.#hosts.set(host, entry);
    void host.ended.then(() => this.#hosts.delete(host));
    return [host, entry];
  }

  #launch(
    rules: SandboxRules,
    places: Places,
    layout: Layout | undefined,
    env: Environment,
    parentProxy?: FixedProxies,
  ) {
    const { root, home } = places;
    const { scratch } = this;
    const walls = async (): Promise<Launch['walls']> => {
      if (layout) return { bubblewrap: await bubblewrapFor(layout, root, home, scratch), open: rules.open };
      if (windows) return { windows: windowsWalls(rules, places, scratch) };
      return { seatbelt: seatbeltConfig(rules, places, scratch) };
    };
    const launch = walls().then((built) => ({ walls: built, scratch: scratch.folder, parentProxy }));
    const forwarded = linux && !rules.open ? this.#forwarded : undefined;
    return {
      host: launchHost(launch, { root, scratch, env, forwarded }),
      // The wrapper reaches the broker through a Unix socket.
      wrapper: windows ? undefined : installGitWrapper(rules, places, scratch, trustedPath(env, root)),
    };
  }

  async #started(host: ShellHost): Promise<void> {
    let late = false;
    const timer = setTimeout(() => {
      late = true;
      host.close();
    }, startMs);
    try {
      await host.ready;
    } catch (error) {
      throw new Problem('sandbox.failed', explainFailure(late ? tooSlow : causeOf(error)));
    } finally {
      clearTimeout(timer);
    }
  }

  #sweep(): void {
    for (const [host, { key, usedAt }] of this.#hosts) {
      if (host.usable && host.idle && Date.now() - usedAt > (key ? idleMs : sweepMs)) void host.retire();
    }
  }
}
