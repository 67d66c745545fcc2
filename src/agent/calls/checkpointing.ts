// Records what each call changes, so that it can be undone.
import path from 'node:path';
import { tryLock } from '../../ledger/file-lock.ts';
import { displayPath } from '../../platform/paths.ts';
import { headCommit } from '../../platform/repository.ts';
import type { Author } from '../../protocol/events/changes.ts';
import { describeProblem } from '../../protocol/problem.ts';
import type { Action, Rights } from '../../safety/policy/actions.ts';
import { isSecretPath } from '../../safety/secrets/secret-files.ts';
import type { Scan } from '../../workspace/checkpoints/scanner.ts';
import { CheckpointStore } from '../../workspace/checkpoints/store.ts';
import type { Terminals } from '../../workspace/shell/terminals.ts';
import type { SessionLog } from '../session/session-log.ts';

/** The part of a SessionScope that is needed here. The whole would be a circle, since a Workdir holds this class. */
interface Member {
  log: SessionLog;
  workdir: { root: string };
  parent?: Member;
}

interface Call {
  scope: Member & { warnOnce(text: string): void };
  callId: string;
  /** The user was asked about it, and so has had time to save files. */
  asked?: boolean;
}

/** A call that may be changing files. Once it has returned, `terminals` are those that it left running. */
type Command = Call & { terminals?: string[] };

/** A sub-agent's changes are also those of the call that started it, when both work in one folder. */
export function owners({ log, workdir, parent }: Member, callId: string): { log: SessionLog; callId: string }[] {
  const started = parent?.workdir.root === workdir.root && log.state.parent;
  return [{ log, callId }, ...(started ? owners(parent, started.callId) : [])];
}

export class Checkpointing {
  readonly store: CheckpointStore;
  readonly #root: string;
  readonly #terminals: Terminals;
  readonly #isSecret: (file: string) => boolean;
  readonly #stopListening: () => void;
  #commands: Command[] = [];
  /** The snapshots after commands that are under way. It resolves to whether the last one worked. */
  #pending?: Promise<boolean>;

  constructor({ root, home, terminals }: { root: string; home: string; terminals: Terminals }) {
    this.#root = root;
    this.#terminals = terminals;
    this.#isSecret = (file) => isSecretPath(file, home);
    this.store = new CheckpointStore({ root, home, isSecret: this.#isSecret, tryLock: (name) => tryLock(home, name) });
    this.#stopListening = terminals.onChange(() => this.#noticeExits());
  }

  /** Does the slow part of a snapshot while the model thinks. Changes made between turns are blamed on no call. */
  beginTurn(log: SessionLog): void {
    const others = this.#commands.some(
      ({ scope, terminals }) => !terminals || (scope.log !== log && scope.log.state.turn),
    );
    // A failure is reported by the first call that needs a snapshot.
    if (!others && !this.#pending && log.state.config.mode !== 'plan') this.store.snapshot().catch(() => {});
  }

  /** Runs a call that holds the write lock. */
  async around<Result>(call: Call, action: Action, rights: Rights, run: () => Promise<Result>): Promise<Result> {
    if (action.type === 'edit') return this.#aroundEdit(call, action.paths, run);
    if (action.type === 'shell' && rights.level === 'read-only') return run();

    // A snapshot that is still being taken will do, unless the user has had time to save since it began.
    const reusable = (await this.#pending) && !call.asked;
    const previous = this.#commands.at(-1);
    const command: Command = { ...call };
    const earlier = this.#running(command);
    this.#commands.push(command);
    try {
      if (!reusable) await this.#record(previous, 'command', await this.store.snapshot());
    } catch (error) {
      this.#drop(command);
      this.#fail(call, error);
      return run();
    }
    if (action.type === 'shell') this.store.expect(action.command, action.directory);
    try {
      return await run();
    } finally {
      command.terminals = this.#running(command).filter((id) => !earlier.includes(id));
      if (command.terminals.length === 0) this.#drop(command);
      this.#follow(command);
    }
  }

  /** Resolves once all that commands have changed is recorded. A command that outlasts its turn is blamed for no more. */
  async settle(): Promise<void> {
    const command = this.#commands.at(-1);
    if (command?.terminals && command.scope.log.state.turn && !this.#pending) this.#follow(command);
    while (this.#pending) await this.#pending;
  }

  async close(): Promise<void> {
    this.#stopListening();
    await this.settle();
    await this.store.close();
  }

  /** A file tool names its files, so only those are read, ignored or not. */
  async #aroundEdit<Result>(call: Call, files: string[], run: () => Promise<Result>): Promise<Result> {
    const names = files.map((file) => displayPath(this.#root, file));
    const version = async (name: string) => {
      const content = await this.store.current(name);
      return content === 'uncovered' ? content : this.store.put(content);
    };
    await this.settle();
    const old = await Promise.all(names.map(version)).catch((error) => this.#fail(call, error));
    if (!old) return run();
    const finish = async () => {
      const scan: Scan = { files: [], uncovered: [], head: await headCommit(this.#root) };
      for (const [index, name] of names.entries()) {
        const [before, after] = [old[index], await version(name)];
        if (before !== 'uncovered' && after !== 'uncovered') {
          if (before !== after) scan.files.push({ path: name, before, after });
        } else if (!this.#isSecret(path.resolve(this.#root, name))) scan.uncovered.push(name);
      }
      this.store.accept(scan.files);
      await this.#record(call, 'tool', scan);
    };
    // Nothing is recorded when the call throws, since the file may then hold the user's own save.
    const result = await run();
    await finish().catch((error) => this.#fail(call, error));
    return result;
  }

  #running({ scope }: Call): string[] {
    const own = this.#terminals.list().filter(({ sessionId }) => sessionId === scope.log.id);
    return own.filter(({ state }) => state !== 'exited').map(({ id }) => id);
  }

  #drop(command: Command): void {
    this.#commands = this.#commands.filter((other) => other !== command);
  }

  #noticeExits(): void {
    for (const command of this.#commands) {
      const running = this.#running(command);
      if (!command.terminals || command.terminals.some((id) => running.includes(id))) continue;
      this.#drop(command);
      // While another call is running, its own snapshot takes these changes in.
      if (this.#commands.every((other) => other.terminals)) this.#follow(command);
    }
  }

  /** Takes a snapshot in the background, and records what has changed under this call. */
  #follow(call: Call): void {
    const pending = Promise.all([this.store.changes(), this.#pending])
      .then(([scan]) => this.#record(call, 'command', scan))
      .then(() => true)
      .catch((error) => this.#fail(call, error))
      // Another process has taken the session over, so there is nowhere to say it.
      .catch(() => false)
      .then((worked) => {
        if (this.#pending === pending) this.#pending = undefined;
        return worked === true;
      });
    this.#pending = pending;
  }

  async #record(call: Call | undefined, by: Author, { files, uncovered, arrived, head }: Scan): Promise<void> {
    if (!call || files.length + uncovered.length === 0) return;
    for (const { log, callId } of owners(call.scope, call.callId)) {
      await this.store.claim(log.id, files);
      const known = { ...(uncovered.length > 0 && { uncovered }), ...(arrived && { arrived }), ...(head && { head }) };
      log.append({ type: 'files.changed', callId, by, files, ...known });
    }
  }

  #fail({ scope, callId }: Call, error: unknown): undefined {
    const cause = describeProblem(error).message;
    for (const owner of owners(scope, callId)) {
      owner.log.append({ type: 'checkpoint.failed', callId: owner.callId, cause });
    }
    scope.warnOnce(`No checkpoint could be taken, so some changes cannot be undone: ${cause}.`);
  }
}
