// The protocol with one running server: its open files, its errors, and safe answers to what it asks.
import { EventEmitter, once } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import * as lsp from 'vscode-languageserver-protocol/node';
import { ignoreFailure, orAbort } from '../platform/workers.ts';
import type { CodePlace } from '../protocol/language-servers.ts';
import type { PipedProgram } from '../workspace/shell/shell-host.ts';
import type { DiskChange } from './disk-state.ts';
import type { Kind, Launch } from './kinds.ts';
import { mostErrorsOfFile, type SeenError } from './new-errors.ts';

interface Document {
  text: string;
  version: number;
  /** What the server has published since the file was last opened. */
  published?: lsp.PublishDiagnosticsParams;
}

interface TsserverDiagnostic {
  start: { line: number; offset: number };
  text: string;
  code: number;
  category: string;
}

const capabilities: lsp.ClientCapabilities = {
  workspace: { configuration: true, workspaceFolders: true, didChangeWatchedFiles: { dynamicRegistration: true } },
  textDocument: { publishDiagnostics: { versionSupport: true }, diagnostic: { dynamicRegistration: true } },
  window: { workDoneProgress: true },
  experimental: { serverStatusNotification: true },
};
const changeTypes = { created: 1, changed: 2, deleted: 3 } as const;
const tsserverCommand = 'typescript.tsserverRequest';
const missingModule = 2307;
const tryAgain: number[] = [
  lsp.LSPErrorCodes.ContentModified,
  lsp.LSPErrorCodes.ServerCancelled,
  lsp.LSPErrorCodes.RequestCancelled,
];
/** A server that pushes its errors may send them in parts. Without a version, the first may even be stale. */
const quietMs = { versioned: 150, unversioned: 1000 };

const uriOf = (file: string) => pathToFileURL(file).href;
const fileOf = (uri: string) => (uri.startsWith('file:') ? fileURLToPath(uri) : undefined);
const placeOf = (file: string, { line, character }: lsp.Position) => ({
  path: file,
  line: line + 1,
  column: character + 1,
});

export class Connection {
  /** The open files that the server takes for no part of the project, and in which it therefore finds nothing. */
  readonly strays = new Set<string>();
  /** By open file, why the server would not check it. */
  readonly refusals = new Map<string, string>();
  readonly #rpc: lsp.ProtocolConnection;
  readonly #documents = new Map<string, Document>();
  /** Holds errors until anything changes, so that one edit's result is the next one's baseline. */
  readonly #known = new Map<string, SeenError[]>();
  readonly #news = new EventEmitter();
  readonly #progress = new Set<lsp.ProgressToken>();
  #way: 'pull' | 'push' | 'tsserver' = 'push';
  #isLoading = false;
  /** Why the project could not be loaded. The server then answers that there are no errors. */
  #loadFault?: string;
  #givesVersions = false;
  #hasNewFiles = false;
  #hasLostFiles = false;
  #version = 0;

  /** Every wait ends when the signal that `patience` gives has aborted. */
  constructor(
    program: PipedProgram,
    private readonly kind: Kind,
    private readonly launch: Launch,
    private readonly patience: () => AbortSignal,
  ) {
    const rpc = lsp.createProtocolConnection(program.output, program.input);
    this.#rpc = rpc;
    const sectionOf = ({ section }: lsp.ConfigurationItem) =>
      (section ? section.split('.') : []).reduce((value, name) => Object(value)[name], launch.settings) ?? null;
    rpc.onRequest(lsp.ConfigurationRequest.type, ({ items }) => items.map(sectionOf));
    rpc.onRequest(lsp.WorkspaceFoldersRequest.type, () => this.#folders);
    rpc.onRequest(lsp.ApplyWorkspaceEditRequest.type, () => ({ applied: false }));
    rpc.onRequest(lsp.ShowDocumentRequest.type, () => ({ success: false }));
    const unanswered = [
      lsp.ShowMessageRequest,
      lsp.WorkDoneProgressCreateRequest,
      lsp.UnregistrationRequest,
      lsp.DiagnosticRefreshRequest,
    ];
    for (const { method } of unanswered) rpc.onRequest(method, () => null);
    rpc.onRequest(lsp.RegistrationRequest.type, ({ registrations }) => {
      if (registrations.some(({ method }) => method === lsp.DocumentDiagnosticRequest.method)) this.#way = 'pull';
      this.#news.emit('news');
    });
    rpc.onNotification('$/progress', ({ token, value }) => {
      if (value?.kind === 'begin') this.#progress.add(token);
      if (value?.kind === 'end') this.#progress.delete(token);
      this.#news.emit('news');
    });
    rpc.onNotification('experimental/serverStatus', ({ quiescent, health, message }) => {
      this.#loadFault = health === 'error' ? (message ?? 'It could not load the project.') : undefined;
      this.#isLoading = !quiescent;
      this.#news.emit('news');
    });
    rpc.onNotification(lsp.PublishDiagnosticsNotification.type, (published) => {
      const document = this.#documents.get(fileOf(published.uri) ?? '');
      if (!document || (published.version ?? document.version) !== document.version) return;
      // clangd, which gives versions, clears a closed file's errors without one.
      if (typeof published.version !== 'number' && this.#givesVersions) return;
      this.#givesVersions ||= typeof published.version === 'number';
      document.published = published;
      this.#news.emit('news');
    });
    rpc.listen();
  }

  get #folders() {
    return [{ uri: uriOf(this.launch.folder), name: path.basename(this.launch.folder) }];
  }

  /** The open files, those shown longest ago first. */
  get open(): string[] {
    return [...this.#documents.keys()];
  }

  get pushes(): boolean {
    return this.#way === 'push';
  }

  async initialize(): Promise<void> {
    const { folder, initializationOptions, settings } = this.launch;
    // In the sandbox the engine's process id would mean another process, or none, and the server would end itself.
    const about = { processId: null, clientInfo: { name: 'Sightline' }, capabilities, initializationOptions };
    const { capabilities: offered, serverInfo } = await this.#request<lsp.InitializeResult>('initialize', {
      ...about,
      rootUri: uriOf(folder),
      workspaceFolders: this.#folders,
    });
    if (offered.diagnosticProvider) this.#way = 'pull';
    else if (offered.executeCommandProvider?.commands.includes(tsserverCommand)) this.#way = 'tsserver';
    // Until it has loaded the crates, it answers that there are no errors.
    this.#isLoading = serverInfo?.name === 'rust-analyzer';
    this.#notify('initialized', {});
    if (settings) this.#notify('workspace/didChangeConfiguration', { settings });
  }

  /** Has the server take this text for the file's. `isOnDisk` means that it knows the text already. */
  show(file: string, text: string, isOnDisk = false): void {
    const document = this.#documents.get(file);
    this.#documents.delete(file);
    this.#documents.set(file, document?.text === text ? document : { text, version: ++this.#version });
    if (document?.text === text) return;
    if (document || !isOnDisk) this.#known.clear();
    const textDocument = { uri: uriOf(file), version: this.#version };
    const languageId = this.kind.languages[path.extname(file)];
    if (document) this.#notify('textDocument/didChange', { textDocument, contentChanges: [{ text }] });
    else this.#notify('textDocument/didOpen', { textDocument: { ...textDocument, languageId, text } });
  }

  close(file: string): void {
    if (!this.#documents.delete(file)) return;
    this.#known.clear();
    this.#forget(file);
    this.#notify('textDocument/didClose', { textDocument: { uri: uriOf(file) } });
  }

  changedOnDisk(changes: DiskChange[]): void {
    if (changes.length === 0) return;
    this.#hasNewFiles ||= changes.some(({ how }) => how === 'created');
    this.#hasLostFiles ||= changes.some(({ how }) => how === 'deleted');
    if (changes.some(({ file, how }) => how !== 'changed' || !this.#documents.has(file))) this.#known.clear();
    this.#notify('workspace/didChangeWatchedFiles', {
      changes: changes.map(({ file, how }) => ({ uri: uriOf(file), type: changeTypes[how] })),
    });
  }

  /** The errors of those open files for which the server answers. After `until`, it is asked about no more of them. */
  async errorsIn(files: string[], until = Number.POSITIVE_INFINITY): Promise<Map<string, SeenError[]>> {
    if (this.#hasLostFiles) await sleep(this.kind.deletionMs ?? 0);
    this.#hasLostFiles = false;
    await this.#waitUntil(() => !this.#isLoading);
    const unknown = files.filter((file) => !this.#known.has(file));
    if (this.pushes && unknown.length > 0) await this.#awaitPublished(unknown);
    for (const file of unknown) {
      if (Date.now() > until) break;
      const document = this.#documents.get(file);
      const refuse = (reason: string) => void this.refusals.set(file, reason);
      this.#forget(file);
      const found = this.#loadFault
        ? refuse(this.#loadFault)
        : this.pushes
          ? document?.published?.diagnostics
          : await this.#pull(file).catch((error) => unlessRefused(error) ?? refuse(error.message));
      if (found?.some(({ code }) => code === 'unlinked-file')) this.strays.add(file);
      if (found && document) this.#known.set(file, this.#errorsOf(file, document.text, found));
    }
    return new Map([...this.#known].filter(([file]) => files.includes(file)));
  }

  async find(what: 'definition' | 'references', at: CodePlace): Promise<CodePlace[] | undefined> {
    await this.#waitUntil(() => !this.#isLoading);
    const found = await this.#request<lsp.Location | (lsp.Location | lsp.LocationLink)[] | null>(
      `textDocument/${what}`,
      {
        textDocument: { uri: uriOf(at.path) },
        position: { line: at.line - 1, character: at.column - 1 },
        ...(what === 'references' && { context: { includeDeclaration: false } }),
      },
    ).catch(unlessRefused);
    if (found === undefined) return undefined;
    return [found ?? []].flat().flatMap((one) => {
      const [uri, range] = 'uri' in one ? [one.uri, one.range] : [one.targetUri, one.targetSelectionRange];
      const file = fileOf(uri);
      return file ? placeOf(file, range.start) : [];
    });
  }

  dispose(): void {
    this.#rpc.dispose();
  }

  #forget(file: string): void {
    this.strays.delete(file);
    this.refusals.delete(file);
  }

  #errorsOf(file: string, text: string, found: lsp.Diagnostic[]): SeenError[] {
    const lines = text.split(/\r\n?|\n/);
    const errors = found.filter(({ severity }) => (severity ?? 1) === lsp.DiagnosticSeverity.Error);
    return errors.slice(0, mostErrorsOfFile).map(({ range, message, code }) => ({
      ...placeOf(file, range.start),
      message: typeof message === 'string' ? message : message.value,
      ...(code !== undefined && code !== null && { code: String(code) }),
      server: this.kind.name,
      text: lines[range.start.line]?.trim() ?? '',
    }));
  }

  async #pull(file: string): Promise<lsp.Diagnostic[]> {
    const uri = uriOf(file);
    if (this.#way === 'pull') {
      const asked = { textDocument: { uri } };
      return (await this.#request<{ items?: lsp.Diagnostic[] }>('textDocument/diagnostic', asked))?.items ?? [];
    }
    // typescript-language-server pushes in parts, after a delay and with no version. Its tsserver can simply be asked.
    const ask = async (name: string) => {
      const asked = { command: tsserverCommand, arguments: [name, { file: uri }] };
      return (await this.#request<{ body?: TsserverDiagnostic[] }>('workspace/executeCommand', asked))?.body;
    };
    const [syntax, meaning] = [await ask('syntacticDiagnosticsSync'), await ask('semanticDiagnosticsSync')];
    if (!syntax || !meaning) throw new Error('Its tsserver does not answer.');
    const found = [...syntax, ...meaning].filter(({ category }) => category === 'error');
    // It remembers for a second or more that a module was missing.
    if (this.#hasNewFiles && found.some(({ code }) => code === missingModule)) {
      this.#hasNewFiles = false;
      await ask('reloadProjects');
      return this.#pull(file);
    }
    return found.map(({ start, text, code }) => {
      const at = { line: start.line - 1, character: start.offset - 1 };
      return { range: { start: at, end: at }, message: text, code };
    });
  }

  /** Opening a file is the one thing after which every server publishes, even if the errors are the same as before. */
  async #awaitPublished(files: string[]): Promise<void> {
    const known = [...this.#known];
    for (const [file, { text }] of [...this.#documents].filter(([one]) => files.includes(one))) {
      this.close(file);
      this.show(file, text);
    }
    for (const [file, errors] of known) this.#known.set(file, errors);
    const hasAll = () => this.#progress.size === 0 && files.every((file) => this.#documents.get(file)?.published);
    const signal = this.patience();
    do await this.#waitUntil(() => !this.pushes || hasAll(), signal);
    while (this.pushes && !(await this.#staysQuiet(signal)));
  }

  async #staysQuiet(signal: AbortSignal): Promise<boolean> {
    let isQuiet = true;
    const disturb = () => {
      isQuiet = false;
    };
    this.#news.once('news', disturb);
    await sleep(this.#givesVersions ? quietMs.versioned : quietMs.unversioned, undefined, { signal });
    this.#news.off('news', disturb);
    return isQuiet;
  }

  async #waitUntil(condition: () => boolean, signal = this.patience()): Promise<void> {
    while (!condition()) await once(this.#news, 'news', { signal });
  }

  async #request<Result>(method: string, params: object): Promise<Result> {
    const signal = this.patience();
    for (;;) {
      try {
        return await orAbort(this.#rpc.sendRequest<Result>(method, params), signal);
      } catch (error) {
        if (!(error instanceof lsp.ResponseError && tryAgain.includes(error.code))) throw error;
        await sleep(100, undefined, { signal });
      }
    }
  }

  /** A server that has gone is noticed at the next request. */
  #notify(method: string, params: object): void {
    ignoreFailure(this.#rpc.sendNotification(method, params));
  }
}

/** A server may refuse one file, such as one that is in no package. */
function unlessRefused(error: unknown): undefined {
  const isOfTransport = (code: number) =>
    code >= lsp.ErrorCodes.MessageWriteError && code <= lsp.ErrorCodes.ConnectionInactive;
  if (error instanceof lsp.ResponseError && !isOfTransport(error.code)) return undefined;
  throw error;
}
