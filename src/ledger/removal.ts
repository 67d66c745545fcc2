// Takes sessions of any size out of the ledger. One small write hides them, and their events then go in batches.
import { setTimeout as sleep } from 'node:timers/promises';
import type Database from 'better-sqlite3';
import type { Worktree } from '../protocol/events/events.ts';
import { openDatabase } from './database.ts';

/** Sessions that are no longer listed, and whose space is yet to be freed. */
export interface Deletion {
  /** The root first. */
  ids: string[];
  project: string;
  worktrees: Worktree[];
  at: number;
}

/** Pending deletions are stored in `view_state` under this project name, which no folder can have. */
export const deletionsKey = '';

const rowsAtOnce = 50;
const pagesAtOnce = 32;
/** The write lock is held for `workMs`, then left free for `restMs` so that a waiting writer can take it. */
const workMs = 5;
const restMs = 8;

class Removal {
  readonly #database: Database.Database;

  constructor(home: string) {
    this.#database = openDatabase(home);
    // A cascade would delete all events in one write.
    this.#database.pragma('foreign_keys = OFF');
    this.#database.pragma('secure_delete = FAST');
  }

  worktreesOf(ids: string[]): Worktree[] {
    const sql = `SELECT DISTINCT body ->> 'worktree' FROM events
      WHERE session_id IN (SELECT value FROM json_each(?)) AND seq = 1 AND body ->> 'worktree' IS NOT NULL`;
    return this.#column<string>(sql, JSON.stringify(ids)).map((json) => JSON.parse(json));
  }

  /** Whether a listed session or a task still works on this branch. */
  isInUse({ branch }: Worktree): boolean {
    const sql = `SELECT 1 FROM sessions WHERE summary ->> 'branch' = ?
      UNION ALL SELECT 1 FROM tasks WHERE body ->> '$.worktree.branch' = ?`;
    return this.#column(sql, branch, branch).length > 0;
  }

  /** Deletes the sessions and every dependent row except their events, and records the pending deletion. */
  unlist(deletion: Deletion): void {
    const dependents = this.#database
      .prepare<[], { name: string; column: string }>(
        `SELECT name, "from" AS column FROM sqlite_schema, pragma_foreign_key_list(name)
         WHERE type = 'table' AND "table" = 'sessions' AND name != 'events'`,
      )
      .all();
    this.#write(() => {
      for (const { name, column } of [...dependents, { name: 'sessions', column: 'id' }]) {
        this.#run(
          `DELETE FROM ${name} WHERE ${column} IN (SELECT value FROM json_each(?))`,
          JSON.stringify(deletion.ids),
        );
      }
      this.#run('REPLACE INTO view_state VALUES (?, ?, ?)', deletionsKey, deletion.ids[0], JSON.stringify(deletion));
    });
  }

  /** Deletes their view state and events, and gives the pages back to the disk. It is for a worker. */
  async purge({ ids, project }: Deletion): Promise<void> {
    const approvals = "SELECT body ->> 'approvalId' FROM events WHERE session_id = ? AND type = 'approval.requested'";
    const owners = new Set(ids.flatMap((id) => [id, ...this.#column<string>(approvals, id)]));
    for (const key of this.#column<string>('SELECT key FROM view_state WHERE project = ?', project)) {
      if (!key.split(':').some((part) => owners.has(part))) continue;
      this.#run('DELETE FROM view_state WHERE project = ? AND key = ?', project, key);
    }
    this.#run(
      "DELETE FROM view_state WHERE key = 'session' AND value ->> '$' IN (SELECT value FROM json_each(?))",
      JSON.stringify(ids),
    );

    // Newest first: those pages lie nearest the end of the file, so fewer have to be moved to shorten it.
    const remove = this.#database.prepare(
      `DELETE FROM events WHERE id IN (SELECT id FROM events WHERE session_id = ? ORDER BY seq DESC LIMIT ${rowsAtOnce})`,
    );
    const queue = [...ids];
    await this.#inBatches(() => {
      if (this.#shorten()) return true;
      if (queue.length > 0 && remove.run(queue.at(-1)).changes === 0) queue.pop();
      return queue.length > 0;
    });
    for (let tries = 0; tries < 50 && !this.#checkpoint('TRUNCATE'); tries++) await sleep(restMs);
  }

  finish({ ids }: Deletion): void {
    this.#run('DELETE FROM view_state WHERE project = ? AND key = ?', deletionsKey, ids[0]);
  }

  close(): void {
    this.#database.close();
  }

  /** Returns false when there are no free pages to release, or the ledger was made without auto-vacuum. */
  #shorten(): boolean {
    const free = () => this.#database.pragma('freelist_count', { simple: true }) as number;
    const before = free();
    if (before > 0) this.#database.exec(`PRAGMA incremental_vacuum(${pagesAtOnce})`);
    return free() < before;
  }

  async #inBatches(step: () => boolean): Promise<void> {
    for (let more = true; more; await sleep(restMs)) {
      this.#write(() => {
        const end = performance.now() + workMs;
        do more = step();
        while (more && performance.now() < end);
      });
      // A long log would be left for another writer to copy, and cutting much off a file at once stalls them all.
      this.#checkpoint('RESTART');
    }
  }

  /**
   * The file shrinks only at a checkpoint that no writer overtakes, so the last few pages are copied with writers held
   * off. It never waits for a reader while it holds them, and returns false when one was in the way.
   */
  #checkpoint(mode: 'RESTART' | 'TRUNCATE'): boolean {
    const patience = this.#database.pragma('busy_timeout', { simple: true });
    this.#database.pragma('wal_checkpoint(PASSIVE)');
    this.#database.pragma('busy_timeout = 0');
    const busy = this.#database.pragma(`wal_checkpoint(${mode})`, { simple: true });
    this.#database.pragma(`busy_timeout = ${patience}`);
    return busy === 0;
  }

  #write(statements: () => void): void {
    this.#database.transaction(statements).immediate();
  }

  #run(sql: string, ...values: unknown[]): void {
    this.#database.prepare(sql).run(...values);
  }

  #column<Value>(sql: string, ...values: unknown[]): Value[] {
    return this.#database
      .prepare<unknown[], Value>(sql)
      .pluck()
      .all(...values);
  }
}

export async function withRemoval<Result>(
  home: string,
  work: (removal: Removal) => Result | Promise<Result>,
): Promise<Result> {
  const removal = new Removal(home);
  try {
    return await work(removal);
  } finally {
    removal.close();
  }
}
