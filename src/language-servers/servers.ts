// A workdir's language servers: which one takes a file, whether it may run, and what of its answers may come out.
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import type { Environment } from '../platform/login-environment.ts';
import { displayPath, isInside, resolvePath } from '../platform/paths.ts';
import { topOf } from '../platform/repository.ts';
import type { CodeError, CodePlace, LanguageServerState, ServerTrouble } from '../protocol/language-servers.ts';
import { ifPossible } from '../protocol/problem.ts';
import type { Settings } from '../protocol/settings.ts';
import { ofKind, pathRule } from '../safety/policy/rules.ts';
import { isSecretPath } from '../safety/secrets/secret-files.ts';
import { projectFiles } from '../workspace/files/file-search.ts';
import { Checker, readSource } from './checker.ts';
import { largestFile } from './dependants.ts';
import { foldersAbove, isMarked, type Kind, kindsOf, type Launch, type Surroundings, takes } from './kinds.ts';
import type { Asker, ErrorReport, FileChange, Found, KnownError, LanguageServers } from './language-servers.ts';
import { pairOff, type SeenError } from './new-errors.ts';
import { Server, type ServerSetup } from './server.ts';

interface Setup extends Omit<ServerSetup, 'patienceMs'> {
  home: string;
  /** The user's own folder, when `root` is a worktree. */
  project: string;
  environment(): Promise<Environment>;
  trusted(): boolean;
  userSettings(): Settings;
  settings(): Settings;
  patienceMs?(): number;
  idleMs?: number;
}

const mostRunning = 6;
const mostPlaces = 1000;
const longestMessage = 1000;
const sweepMs = 5000;

export class WorkdirServers implements LanguageServers {
  readonly #setup: Required<Setup>;
  readonly #checkers = new Map<string, Checker>();
  /** Changes must reach their servers in the order in which they came. */
  readonly #inOrder = new Mutex();
  #sweeper?: NodeJS.Timeout;
  #isClosed = false;

  constructor(setup: Setup) {
    this.#setup = { patienceMs: () => 90_000, idleMs: 10 * 60_000, ...setup };
  }

  async available(): Promise<boolean> {
    const kinds = this.#kinds().filter(({ isOff }) => !isOff);
    if (kinds.length === 0 || !this.#isTrusted()) return false;
    // This is asked before a turn's first request, so it lists no files and starts no sandbox.
    const { root, sandbox } = this.#setup;
    const env = await this.#setup.environment();
    const entries = await fs.promises.readdir(root, { withFileTypes: true }).catch(() => []);
    const folders = entries.filter((entry) => entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name));
    const places = ['', ...folders.slice(0, 20).map(({ name }) => name)].map((name) =>
      this.#around(path.join(root, name), env),
    );
    const isUsed = (kind: Kind, around: Surroundings) =>
      isMarked(kind, around) || entries.some(({ name }) => takes(kind, name));
    const kind = kinds.find((one) => {
      const around = places.find((place) => isUsed(one, place));
      return around && one.locate(around);
    });
    return kind !== undefined && !(sandbox.isKnownAbsent && (await this.#unsandboxed(kind)));
  }

  prepare(paths: string[], asker: Asker): void {
    void this.#assign(paths, asker).then(({ groups }) => {
      for (const [checker, [file = '']] of groups) {
        if (checker.server.state === 'idle') void checker.warm(file, asker.signal);
      }
    });
  }

  async check(changes: FileChange[], asker: Asker): Promise<ErrorReport> {
    const isSmall = (text = '') => text.length <= largestFile;
    const real = changes
      .filter(({ before, after }) => before !== after && isSmall(before) && isSmall(after))
      .map((change) => ({ ...change, path: this.#real(change.path) }));
    const paths = real.map((change) => change.path);
    const { groups, troubles } = await this.#inOrder.runExclusive(() => this.#assign(paths, asker));
    const report: ErrorReport = { added: [], gone: [], checked: [], troubles };
    const checkWith = async ([checker, files]: [Checker, string[]]) => {
      const own = real.filter((change) => files.includes(change.path));
      const { result, trouble } = await checker.check(own, asker.signal);
      if (trouble) troubles.push(trouble);
      if (!result) return;
      report.added.push(...(await this.#shown(result.added)));
      report.gone.push(...(await this.#shown(result.gone)));
      const server = checker.server.kind.name;
      if (result.partial) report.partial = true;
      if (result.refusal) troubles.push(await this.#refused(server, result.refusal));
      report.checked.push(...result.checked.map((file) => ({ path: displayPath(this.#setup.root, file), server })));
    };
    await Promise.all([...groups].map(checkWith));
    return report;
  }

  async remaining(errors: KnownError[], asker: Asker): Promise<KnownError[]> {
    const gist = (message: string) => message.replace(/\s+/g, ' ').trim().slice(0, 250);
    const byFile = Map.groupBy(errors, (error) => this.#real(error.path));
    for (const file of byFile.keys()) if (!fs.existsSync(file)) byFile.delete(file);
    const { groups } = await this.#assign([...byFile.keys()], asker);
    const lookWith = async ([checker, files]: [Checker, string[]]) => {
      for (const [file, found] of (await checker.errorsIn(files, asker.signal)).result ?? []) {
        const [earlier, now] = [byFile.get(file) ?? [], await this.#shown(found)];
        const { added } = pairOff<KnownError>(earlier, now, [
          ({ code, message, line }) => [code, gist(message), line],
          ({ code, message }) => [code, gist(message)],
          ({ code, line }) => (code ? [code, line] : undefined),
        ]);
        byFile.set(
          file,
          now.filter((error) => !added.includes(error)),
        );
      }
    };
    await Promise.all([...groups].map(lookWith));
    return [...byFile.values()].flat();
  }

  async find(what: 'definition' | 'references', at: CodePlace, asker: Asker): Promise<Found> {
    const file = this.#real(at.path);
    const { groups, troubles } = await this.#assign([file], asker);
    const [checker] = groups.keys();
    const { result, trouble } = (await checker?.find(what, { ...at, path: file }, asker.signal)) ?? {};
    if (!result) return { troubles: trouble ? [trouble] : troubles };
    const { root, project, secrets } = this.#setup;
    const redact = await secrets.redactor();
    const places: Found['places'] = [];
    for (const [named, found] of Map.groupBy(result.slice(0, mostPlaces), (place) => place.path)) {
      const real = this.#real(named);
      if (![named, real].every((one) => this.#mayRead(one, asker.deny))) continue;
      // A server can name any path, and this process is outside the sandbox.
      const isOurs = [root, project].some((folder) => isInside(topOf(folder), real));
      const lines = redact((isOurs && (await readSource(real))) || '').split('\n');
      const textAt = (line: number) => (lines[line - 1] ?? '').trim().slice(0, longestMessage);
      places.push(...found.map((place) => ({ ...place, path: displayPath(root, real), text: textAt(place.line) })));
    }
    return { places, troubles };
  }

  async states(): Promise<LanguageServerState[]> {
    const { root } = this.#setup;
    const env = await this.#setup.environment();
    const kinds = this.#kinds();
    const files = kinds.some(({ isOff }) => !isOff) ? await projectFiles(root).catch(() => []) : [];
    const isTrusted = this.#isTrusted();
    const stateOf = async (kind: Kind): Promise<Omit<LanguageServerState, 'name' | 'extensions'>> => {
      if (kind.isOff) return { state: 'off' };
      const server = this.#servers.find((one) => one.kind.name === kind.name && one.state !== 'idle');
      if (server) return { state: server.state, program: server.launch.program, problem: server.givenUp?.text };
      const sample = files.find((file) => takes(kind, file)) ?? '';
      const folders = [root, path.join(root, path.dirname(sample))];
      const [launch] = folders.flatMap((folder) => kind.locate(this.#around(folder, env)) ?? []);
      if (!launch) return { state: 'missing', problem: missing(kind).text };
      const obstacle = isTrusted ? await this.#unsandboxed(kind) : untrusted(kind);
      return { state: obstacle?.kind ?? 'idle', program: launch.program, problem: obstacle?.text };
    };
    const states: LanguageServerState[] = [];
    for (const kind of kinds) {
      // Each may go through all the project's files and along PATH.
      await pause();
      states.push({ name: kind.name, extensions: Object.keys(kind.languages), ...(await stateOf(kind)) });
    }
    return states;
  }

  async stop(): Promise<void> {
    const servers = this.#servers;
    this.#checkers.clear();
    clearInterval(this.#sweeper);
    this.#sweeper = undefined;
    await Promise.all(servers.map((server) => server.retire()));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.stop();
  }

  get #servers(): Server[] {
    return [...this.#checkers.values()].map(({ server }) => server);
  }

  /** Malformed settings might have switched any server off, so then there are none. */
  #kinds(): Kind[] {
    const { userSettings, settings } = this.#setup;
    return ifPossible(() => kindsOf(userSettings().languageServers, settings().languageServers)) ?? [];
  }

  #isTrusted(): boolean {
    return ifPossible(this.#setup.trusted) === true;
  }

  #real(file: string): string {
    return resolvePath(this.#setup.root, file);
  }

  #mayRead(file: string, deny: string[]): boolean {
    const { root, home } = this.#setup;
    return !isSecretPath(file, home) && !pathRule(deny, ['read'], root, file);
  }

  #around(folder: string, env: Environment): Surroundings {
    const { root, project } = this.#setup;
    const twin = path.join(project, path.relative(root, folder));
    const twins = root === project ? [] : foldersAbove(twin, topOf(project));
    return { root, above: foldersAbove(folder, topOf(root)), twins, env };
  }

  async #refused(server: string, { file, reason = '' }: { file: string; reason?: string }): Promise<ServerTrouble> {
    const said = (await this.#setup.secrets.redactor())(reason).replace(/\s+/g, ' ').trim().slice(0, 300);
    const text = `The ${server} language server could not check ${displayPath(this.#setup.root, file)}. It said: ${said}`;
    return { server, kind: 'refused', text };
  }

  async #unsandboxed({ name }: Kind): Promise<(ServerTrouble & { kind: 'unsandboxed' }) | undefined> {
    const { sandbox } = this.#setup;
    const status = await sandbox.status();
    if (status.available || (await sandbox.isContainer())) return undefined;
    const text = `${notStarted(name)} Servers run only in the sandbox. ${sandbox.explainAbsence(status.problem)}`;
    return { server: name, kind: 'unsandboxed', text };
  }

  /** Sorts files by the server that takes them. */
  async #assign(paths: string[], { deny }: Asker) {
    const groups = new Map<Checker, string[]>();
    const troubles = new Map<string, ServerTrouble>();
    const { root } = this.#setup;
    const kinds = paths.length > 0 ? this.#kinds().filter(({ isOff }) => !isOff) : [];
    const files = paths.map((file) => this.#real(file)).filter((file) => isInside(root, file));
    const obstacles = new Map<Kind, ServerTrouble | undefined>();
    for (const file of files) {
      const kind = kinds.find((one) => takes(one, file));
      if (!kind || !this.#mayRead(file, deny)) continue;
      const around = this.#around(path.dirname(file), await this.#setup.environment());
      const launch = kind.locate(around);
      if (launch && !obstacles.has(kind))
        obstacles.set(kind, this.#isTrusted() ? await this.#unsandboxed(kind) : untrusted(kind));
      const trouble = launch ? obstacles.get(kind) : isMarked(kind, around) && missing(kind);
      if (trouble) troubles.set(kind.name, trouble);
      if (!launch || trouble || this.#isClosed) continue;
      const checker = this.#checkerFor(kind, launch, deny);
      groups.set(checker, [...(groups.get(checker) ?? []), file]);
    }
    return { groups, troubles: [...troubles.values()] };
  }

  /** Sessions share a server unless they are denied different files. */
  #checkerFor(kind: Kind, launch: Launch, deny: string[]): Checker {
    const rules = ofKind(deny, 'read').map(({ rule }) => rule);
    const key = JSON.stringify([kind.name, kind.languages, launch, rules.sort()]);
    const checker =
      this.#checkers.get(key) ??
      new Checker(new Server(this.#setup, kind, launch, rules), (file) => this.#mayRead(file, rules));
    this.#checkers.set(key, checker);
    this.#sweeper ??= setInterval(() => this.#sweep(), Math.min(sweepMs, this.#setup.idleMs)).unref();
    return checker;
  }

  /** Another process may have withdrawn the trust or changed the settings, so this looks and is not told. */
  #sweep(): void {
    const running = this.#servers.filter(({ state }) => state === 'running').sort((a, b) => b.usedAt - a.usedAt);
    if (running.length === 0) return;
    const allowed = this.#isTrusted() && fs.existsSync(this.#setup.root) ? this.#kinds() : [];
    for (const [place, server] of running.entries()) {
      const isAllowed = allowed.some(({ name, isOff }) => name === server.kind.name && !isOff);
      const isWanted = isAllowed && place < mostRunning && Date.now() - server.usedAt < this.#setup.idleMs;
      if (!isWanted && server.jobs === 0) void server.rest();
    }
  }

  async #shown(errors: SeenError[]): Promise<CodeError[]> {
    if (errors.length === 0) return [];
    const redact = await this.#setup.secrets.redactor();
    return errors.map(({ text: _, ...error }) => ({
      ...error,
      path: displayPath(this.#setup.root, error.path),
      message: redact(error.message).slice(0, longestMessage).toWellFormed(),
    }));
  }
}

const notStarted = (name: string) =>
  `The ${name} language server was not started, so edits are not checked for errors.`;

function untrusted({ name }: Kind): ServerTrouble & { kind: 'untrusted' } {
  const wayOut = 'Trust it in Settings, under Language servers, or with --trust.';
  const text = `${notStarted(name)} A server can run a project's code, and this project is not trusted. ${wayOut}`;
  return { server: name, kind: 'untrusted', text };
}

function missing({ name, advice }: Kind): ServerTrouble {
  const text = `No ${name} language server was found, so edits are not checked for errors. ${advice}`;
  return { server: name, kind: 'missing', text };
}
