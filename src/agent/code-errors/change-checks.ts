// Hands each recorded change to the language servers, and stores what they find. It takes no lock, and may outlast a turn.
import path from 'node:path';
import { isSameError } from '../../audit/code-errors/open-errors.ts';
import { movesHistory } from '../../audit/commands.ts';
import { VersionReader } from '../../audit/files/versions.ts';
import { kindsOf, takes } from '../../language-servers/kinds.ts';
import type { Asker, ErrorReport } from '../../language-servers/language-servers.ts';
import { reportProblem } from '../../platform/app-log.ts';
import type { FileChange } from '../../protocol/events/changes.ts';
import type { StoredError, UncheckedReason } from '../../protocol/events/code-errors.ts';
import type { EventBody, EventOf } from '../../protocol/events/events.ts';
import { ifPossible } from '../../protocol/problem.ts';
import { owners } from '../calls/checkpointing.ts';
import { rulesOf } from '../session/rules.ts';
import type { SessionScope } from '../session/scope.ts';
import { tellOfTroubles } from './notices.ts';

type Finding = Extract<EventBody, { type: 'errors.checked' | 'errors.located' }>;

interface Pending {
  callId: string;
  /** The files that a server is looking at. */
  files: FileChange[];
}

const most = { files: 100, errors: 300, characters: 300 };

export const askerOf = (scope: SessionScope, signal?: AbortSignal): Asker => ({ deny: rulesOf(scope).deny, signal });

/** A message quotes the code, so it may hold a secret, or the tag that ends a note. */
function storedForm({ path, line, message, code }: StoredError, redact: (text: string) => string): StoredError {
  const plain = (text: string) => {
    const flat = redact(text)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .replace(/<(?=\/? ?sightline)/gi, '‹')
      .trim();
    return flat.length > most.characters ? `${flat.slice(0, most.characters).toWellFormed()}…` : flat;
  };
  return { path, line, message: plain(message), ...(code && { code: plain(code) }) };
}

/** One file's errors must not crowd out the others', so each file's first error is chosen before any file's second. */
export function mostTelling<Listed extends StoredError>(errors: Listed[], count: number): Listed[] {
  const ranked = [...Map.groupBy(errors, ({ path }) => path).values()].flatMap((ofFile) => [...ofFile.entries()]);
  const chosen = ranked.sort(([a], [b]) => a - b).slice(0, count);
  return chosen.map(([, error]) => error).sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
}

const unchecked = (files: FileChange[], why?: UncheckedReason) =>
  files.map(({ path, after }) => ({ path, after, why }));

const keyOf = ({ path, code, message }: StoredError) => `${path}\0${code}\0${message}`;

export class ChangeChecks {
  readonly #scope: SessionScope;
  readonly #open: () => StoredError[];
  readonly #pending = new Map<Pending, Promise<void>>();
  /** The servers must hear of changes in the order in which they were made. */
  #handedOver: Promise<unknown> = Promise.resolve();
  /** By path, the other files of the last change to it. */
  readonly #changedWith = new Map<string, string[]>();
  #stop = new AbortController();

  /** `open` gives the errors that the session has caused and not yet mended. */
  constructor(scope: SessionScope, open: () => StoredError[]) {
    this.#scope = scope;
    this.#open = open;
  }

  get busy(): boolean {
    return this.#pending.size > 0;
  }

  get pendingCalls(): string[] {
    return [...this.#pending.keys()].map(({ callId }) => callId);
  }

  async settle(): Promise<void> {
    while (this.busy) await Promise.all(this.#pending.values());
  }

  /** Whatever is under way is never stored. */
  abandon(): void {
    this.#stop.abort();
    this.#stop = new AbortController();
    this.#pending.clear();
  }

  /** `command` is the one that made the change, if any did. */
  begin({ callId, files }: EventOf<'files.changed'>, command = ''): void {
    const { signal } = this.#stop;
    const pending: Pending = { callId, files: [] };
    const before = [...this.#pending.values()];
    const handing = this.#handedOver.then(() => this.#handOver(pending, files, command, signal));
    this.#handedOver = handing.catch(() => {});
    const work = async () => {
      const report = await (await handing)?.report;
      await Promise.all(before);
      if (report) await this.#record(pending, report, signal);
    };
    const done = work()
      .catch((error) => void (signal.aborted || reportProblem('language servers', error)))
      .finally(() => this.#pending.delete(pending));
    this.#pending.set(pending, done);
  }

  /** Says on the receipt which files are still being looked at. Their results take its place when they come. */
  recordLate(): void {
    for (const { callId, files } of this.#pending.keys())
      if (files.length > 0)
        this.#store({ type: 'errors.checked', callId, files: unchecked(files, 'late'), added: [], gone: [] });
  }

  /** Later edits move an error's line, and the user may have mended it. */
  async locate(errors: StoredError[]): Promise<void> {
    const { signal } = this.#stop;
    const { languageServers, secrets } = this.#scope.workdir;
    const seq = this.#scope.log.reader.last('files.changed')?.seq;
    const asker = askerOf(this.#scope, signal);
    const redact = await secrets.redactor();
    const stillThere = async (some: StoredError[]) =>
      (await languageServers.remaining(some, asker)).map((error) => storedForm(error, redact));
    const asked = errors.map((error) => storedForm(error, redact));
    const remaining = await stillThere(asked);
    // Code that moves to another file takes its errors along, and a check calls those neither new nor gone.
    const elsewhere = asked
      .filter((error) => !remaining.some((now) => isSameError(now, error)))
      .flatMap((error) => (this.#changedWith.get(error.path) ?? []).map((path) => ({ ...error, path })));
    if (elsewhere.length > 0) remaining.push(...(await stillThere(elsewhere.slice(0, most.errors))));
    const stays = (one: StoredError) => remaining.some((now) => isSameError(now, one) && now.line === one.line);
    // A change that was made meanwhile has a check of its own, which would find the same errors gone.
    if (signal.aborted || seq !== this.#scope.log.reader.last('files.changed')?.seq) return;
    if (asked.length > remaining.length || !asked.every(stays))
      this.#store({ type: 'errors.located', asked, remaining });
  }

  /** The report is wrapped, so that the next change need not wait for it. */
  async #handOver(pending: Pending, changed: FileChange[], command: string, signal: AbortSignal) {
    const { root, languageServers, checkpoints, userSettings, settings } = this.#scope.workdir;
    const kinds = kindsOf(userSettings().languageServers, settings().languageServers).filter(({ isOff }) => !isOff);
    const files = changed.filter((file) => !path.isAbsolute(file.path) && kinds.some((kind) => takes(kind, file.path)));
    // What git brings from another commit is others' work.
    if (files.length === 0 || (await movesHistory(command))) return undefined;
    if (files.length > most.files) {
      const { callId } = pending;
      if ((await languageServers.available()) && !signal.aborted)
        this.#store({ type: 'errors.checked', callId, files: unchecked(files, 'too-many'), added: [], gone: [] });
      return undefined;
    }
    pending.files = files;
    const paths = files.flatMap(({ path, after }) => (after ? path : []));
    for (const file of files)
      this.#changedWith.set(
        file.path,
        paths.filter((other) => other !== file.path),
      );
    const texts = await new VersionReader(checkpoints.store).read(files.map((file) => ({ ...file, by: 'tool' })));
    const changes = texts.map(({ path: name, before, after }) => ({ path: path.join(root, name), before, after }));
    return { report: languageServers.check(changes, askerOf(this.#scope, signal)) };
  }

  async #record({ callId, files }: Pending, report: ErrorReport, signal: AbortSignal): Promise<void> {
    const { added, gone, checked, troubles } = report;
    const redact = await this.#scope.workdir.secrets.redactor();
    if (signal.aborted || !this.#exists()) return;
    ifPossible(() => tellOfTroubles(this.#scope, troubles));
    const met = (kind: string) => troubles.some((trouble) => trouble.kind === kind);
    const why: UncheckedReason | undefined = met('crashed') ? 'crashed' : met('slow') ? 'late' : undefined;
    // Someone who has no server for these files gets no line about them on each receipt.
    if (checked.length + added.length + gone.length === 0 && !why) return;
    const verdicts = files.map(({ path: file, after }) => {
      // A deleted file is checked through those that used it.
      const isIts = (other: string) => (after || why ? other === file : path.extname(other) === path.extname(file));
      const server = checked.find((one) => isIts(one.path))?.server;
      return { path: file, after, ...(server ? { server } : { why }) };
    });
    const open = new Set(this.#open().map(keyOf));
    const { own = [], old = [] } = Object.groupBy(
      gone.slice(0, 10 * most.errors).map((error) => storedForm(error, redact)),
      (error) => (open.has(keyOf(error)) ? 'own' : 'old'),
    );
    this.#store({
      type: 'errors.checked',
      callId,
      // The errors that are not listed cannot be followed, so the receipt must never call these files clean.
      files: added.length > most.errors ? unchecked(files, 'too-many') : verdicts,
      added: mostTelling(added, most.errors).map((error) => storedForm(error, redact)),
      gone: [...own, ...old.slice(0, most.errors)],
      partial: report.partial,
    });
  }

  #exists(): boolean {
    const { log, workdir } = this.#scope;
    return workdir.ledger.summary(log.id) !== undefined;
  }

  /** A sub-agent's findings go wherever its changes do. They are lost if another process has taken the session over. */
  #store(finding: Finding): void {
    if (!this.#exists()) return;
    for (const { log, callId } of owners(this.#scope, 'callId' in finding ? finding.callId : ''))
      ifPossible(() => log.append('callId' in finding ? { ...finding, callId } : finding));
  }
}
