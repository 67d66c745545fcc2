// Asks one server what a change did. The server is shown the old text and then the new, with all else held still, so
// the first edit has a baseline too, and nothing that others have changed is laid at the edit's door.
import fs from 'node:fs/promises';
import { statsOf } from '../platform/paths.ts';
import type { CodeError, CodePlace } from '../protocol/language-servers.ts';
import type { Connection } from './connection.ts';
import { dependantsOf, largestFile, moduleName } from './dependants.ts';
import type { DiskChange } from './disk-state.ts';
import { isSourceOf } from './kinds.ts';
import type { FileChange } from './language-servers.ts';
import { compareErrors, isCutShort, onSameText, pairOff, type SeenError } from './new-errors.ts';
import type { Server } from './server.ts';

const mostDependants = 40;
/** So many are checked however long that takes. */
const fewestDependants = 12;
const longFile = 50_000;
const mostOpen = 80;
const mostTries = 3;
const mostRemembered = 2000;
/** A baseline takes no more dependants once it has taken this long. */
const baselineMs = 20_000;

export async function readSource(file: string): Promise<string | undefined> {
  const stats = await fs.stat(file).catch(() => undefined);
  return stats?.isFile() && stats.size <= largestFile ? fs.readFile(file, 'utf8').catch(() => undefined) : undefined;
}

const withoutMark = (text: string) => text.replace(/^\uFEFF/, '');

export class Checker {
  /** The changes that are on disk but not checked yet, oldest first. */
  readonly #unchecked: FileChange[][] = [];
  /** The errors that were reported as new and have not gone. Their files are checked with every change. */
  #reported: SeenError[] = [];
  /** Old errors that vanished as others appeared, as type errors do behind a syntax error. They may come back. */
  #hidden: SeenError[] = [];
  /** Changed files that were no part of the project. A later change may bring them in, as Rust's `mod` does. */
  #strays: string[] = [];

  /** `mayRead` must hold for a file to be shown to the server. */
  constructor(
    readonly server: Server,
    private readonly mayRead: (file: string) => boolean,
  ) {}

  async check(changes: FileChange[], signal?: AbortSignal) {
    this.#unchecked.push(changes);
    const outcome = await this.server.work(async (connection, onDisk) => {
      for (let tries = 1; ; tries++) {
        const { added, gone, ...rest } = await this.#compare(connection, onDisk, changes);
        // A server may read a file that is not open at any moment, so what was saved meanwhile may be the real cause.
        const saved = added.length > 0 && tries < mostTries ? await this.server.changedSinceJobBegan() : [];
        if (saved.every(({ file }) => connection.open.includes(file)))
          return { ...this.#remember(added, gone), ...rest };
        onDisk = saved;
      }
    }, signal);
    this.#unchecked.splice(this.#unchecked.indexOf(changes), 1);
    return outcome;
  }

  /** Opens a file, so that the server loads its project. */
  warm(file: string, signal?: AbortSignal) {
    return this.server.work((connection, onDisk) => this.#catchUp(connection, onDisk, [file]), signal);
  }

  /** The errors that these files have now. */
  errorsIn(files: string[], signal?: AbortSignal) {
    return this.server.work(
      async (connection, onDisk) => connection.errorsIn(await this.#catchUp(connection, onDisk, files)),
      signal,
    );
  }

  find(what: 'definition' | 'references', at: CodePlace, signal?: AbortSignal) {
    return this.server.work(async (connection, onDisk) => {
      const line = (await readSource(at.path))?.split('\n')[at.line - 1] ?? '';
      // A server searches only the projects that it has loaded, and clangd only the files that are open.
      const users = what === 'references' ? (await this.#dependants([{ path: at.path, after: line }])).chosen : [];
      const shown = await this.#catchUp(connection, onDisk, [at.path, ...users]);
      if (connection.pushes) await connection.errorsIn(shown);
      return shown.includes(at.path) ? connection.find(what, at) : undefined;
    }, signal);
  }

  async #dependants(changes: FileChange[]) {
    const { kind, launch } = this.server;
    const wanted = (file: string) =>
      isSourceOf(kind, launch.folder, file) && !changes.some(({ path }) => path === file);
    const most = kind.mostDependants ?? mostDependants;
    const { likeliest, users } = await dependantsOf(changes, launch.folder, wanted, most);
    const likely = likeliest.slice(0, 10 * most);
    const chosen = likely.filter(this.mayRead).slice(0, most);
    // One long file must not use up the time of many short ones.
    const { short = [], long = [] } = Object.groupBy(chosen, (file) =>
      (statsOf(file)?.size ?? 0) > longFile ? 'long' : 'short',
    );
    return { chosen: [...short, ...long], users };
  }

  /** Brings the server up to date with the disk, but for the texts that are `held`. Returns those `files` now open. */
  async #catchUp(connection: Connection, onDisk: DiskChange[], files: string[], held = new Map<string, string>()) {
    // Some servers watch the disk for themselves. An open file spares the wait until they have noticed.
    const changed = connection.pushes ? [] : onDisk.map(({ file }) => file);
    const needed = new Set([...held.keys(), ...files, ...changed]);
    const spare = connection.open.filter((file) => !needed.has(file));
    const kept = connection.pushes ? 0 : Math.max(mostOpen - needed.size, 0);
    for (const file of spare.splice(0, Math.max(spare.length - kept, 0))) connection.close(file);
    connection.changedOnDisk(onDisk);
    for (const file of [...spare, ...needed]) {
      const text = held.get(file) ?? (this.mayRead(file) ? await readSource(file) : undefined);
      if (text === undefined) connection.close(file);
      else connection.show(file, withoutMark(text), !held.has(file));
    }
    return files.filter((file) => connection.open.includes(file));
  }

  async #compare(connection: Connection, onDisk: DiskChange[], changes: FileChange[]) {
    const { chosen, users } = await this.#dependants(changes);
    // Later changes are on disk already. The earliest text of each file is what it held at the time.
    const held = new Map(
      this.#unchecked
        .slice(this.#unchecked.indexOf(changes))
        .flat()
        .toReversed()
        .map(({ path, before, after = '' }) => [path, before ?? this.server.kind.blank?.(after) ?? '']),
    );
    const paths = changes.map(({ path }) => path);
    const created = changes.flatMap(({ path, before }) => (before === undefined ? path : []));
    const deleted = changes.flatMap(({ path, after }) => (after === undefined ? path : []));
    const troubled = [...new Set(this.#reported.map(({ path }) => path))].slice(-mostDependants);
    const files = [...new Set([...paths, ...troubled, ...this.#strays, ...chosen])];
    const others = onDisk.filter(({ file }) => !deleted.includes(file));
    const shown = (await this.#catchUp(connection, others, files, held)).filter((file) => !created.includes(file));

    const baseline = async () => {
      // The first answers wait for the project to load, so the clock starts after them.
      await connection.errorsIn(connection.pushes ? shown : shown.slice(0, paths.length + fewestDependants));
      return connection.errorsIn(shown, Date.now() + baselineMs / this.server.jobs);
    };
    // A server that is late goes on running, so it has to hear of the changes all the same.
    const before = await baseline().finally(() => {
      for (const { path, after } of changes) {
        if (after === undefined) connection.close(path);
        else connection.show(path, withoutMark(after));
      }
      connection.changedOnDisk(deleted.map((file) => ({ file, how: 'deleted' })));
    });
    for (const file of created) before.set(file, []);
    const after = await connection.errorsIn([...before.keys()].filter((file) => !deleted.includes(file)));
    // Where the baseline was cut short, the old errors that it lacks cannot be told from new ones.
    for (const [file, errors] of before) if (isCutShort(errors) && after.get(file)?.length) after.delete(file);
    this.#strays = [...new Set([...this.#strays, ...paths])]
      .filter((file) => connection.strays.has(file))
      .slice(-fewestDependants);
    const checked = [...after.keys()].filter((file) => !connection.strays.has(file));

    // Some servers resolve no import to a file that is only open, so the baseline lacked the deleted file too.
    const missesDeleted = ({ message }: CodeError) =>
      /module|import|not found/i.test(message) &&
      deleted.some((file) => message.split(/[^\w-]+/).includes(moduleName(file)));
    const old = [...before].flatMap(([file, errors]) => (after.has(file) || deleted.includes(file) ? errors : []));
    const texts = new Map(
      changes.map(({ path, before = '', after = '' }) => [path, [before, after] as [string, string]]),
    );
    const found = compareErrors(
      old.filter((error) => !missesDeleted(error)),
      [...after.values()].flat(),
      texts,
    );
    const refused = paths.find((file) => connection.refusals.has(file));
    const refusal = refused && { file: refused, reason: connection.refusals.get(refused) };
    return { ...found, checked, partial: users.some((file) => !after.has(file)), refusal };
  }

  #remember(added: SeenError[], gone: SeenError[]) {
    const ours = pairOff(this.#reported, gone, [onSameText, ({ path, code, message }) => [path, code, message]]);
    const back = gone.length > 0 ? pairOff(this.#hidden, added, [onSameText]) : { gone: this.#hidden, added };
    this.#hidden = [...back.gone, ...(added.length > 0 ? ours.added : [])].slice(-mostRemembered);
    this.#reported = [...ours.gone, ...back.added].slice(-mostRemembered);
    return { added: back.added, gone };
  }
}
