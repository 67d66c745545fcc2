import type Database from 'better-sqlite3';
import type { SessionEvent } from '../protocol/events/events.ts';
import type { SessionSummary } from '../protocol/views/session-state.ts';
import { blobMark } from './blobs.ts';
import { insertEvent, openDatabase } from './database.ts';

/** In characters. The write lock is held for one batch at a time, so that running sessions hardly wait. */
const batchSize = 1_000_000;
const deletedAtOnce = 500;

/**
 * Adds any number of events to the ledger, all or none. They are stored under an id that has no session, where nothing
 * reads them, until one small write makes them count. Only one process may stage at a time.
 */
export class BulkAppend {
  readonly #database: Database.Database;
  #batch: unknown[][] = [];
  #size = 0;
  readonly #extended = new Set<string>();

  constructor(home: string) {
    this.#database = openDatabase(home);
    this.#database.pragma('foreign_keys = OFF');
  }

  /** Marks a session as existing already. Others may read it, so its new events are staged under another id. */
  extend(sessionId: string): void {
    this.#extended.add(sessionId);
  }

  add({ sessionId, seq, at, type, ...body }: SessionEvent): void {
    const json = JSON.stringify(body);
    this.#batch.push([this.#keyOf(sessionId), seq, at, type, json]);
    this.#size += json.length;
    // An event that names a blob is stored at once, or deleting another session could remove that blob.
    if (this.#size > batchSize || json.includes(blobMark)) this.#flush();
  }

  publish(summaries: SessionSummary[]): void {
    this.#flush();
    const move = this.#database.prepare('UPDATE events SET session_id = ? WHERE session_id = ?');
    const list = this.#database.prepare(
      `REPLACE INTO sessions (id, project, parent_id, status, updated_at, summary) VALUES (?, ?, ?, ?, ?, ?)`,
    );
    this.#write(() => {
      for (const summary of summaries) {
        const { id, project, parentId = null, status, updatedAt } = summary;
        if (this.#extended.has(id)) move.run(id, this.#keyOf(id));
        list.run(id, project, parentId, status, updatedAt, JSON.stringify(summary));
      }
    });
  }

  /** Deletes all that was staged and never published, by this process or by one that died. */
  discard(): void {
    this.#take();
    const orphans = this.#database.prepare('SELECT session_id FROM events EXCEPT SELECT id FROM sessions').pluck();
    const remove = this.#database.prepare(
      `DELETE FROM events WHERE id IN (SELECT id FROM events WHERE session_id = ? LIMIT ${deletedAtOnce})`,
    );
    for (const key of orphans.all()) while (remove.run(key).changes > 0);
  }

  close(): void {
    this.#database.close();
  }

  #keyOf(sessionId: string): string {
    return this.#extended.has(sessionId) ? `${sessionId}+` : sessionId;
  }

  #take(): unknown[][] {
    this.#size = 0;
    return this.#batch.splice(0);
  }

  #flush(): void {
    const insert = this.#database.prepare(insertEvent);
    this.#write(() => {
      for (const row of this.#take()) insert.run(row);
    });
  }

  #write(statements: () => void): void {
    this.#database.transaction(statements).immediate();
  }
}
