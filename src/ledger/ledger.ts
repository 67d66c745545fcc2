import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type Database from 'better-sqlite3';
import type { SessionEvent } from '../protocol/events.ts';
import { Problem } from '../protocol/problem.ts';
import type { SessionSummary } from '../protocol/session-state.ts';
import { Blobs } from './blobs.ts';
import { openDatabase } from './database.ts';
import { tryLock } from './file-lock.ts';

interface EventRow {
  sessionId: string;
  seq: number;
  at: number;
  type: string;
  body: string;
}

const eventColumns = 'session_id AS sessionId, seq, at, type, body';
const summaryColumns = 'id, project, title, status, updated_at AS updatedAt';

const toEvent = ({ type, sessionId, seq, at, body }: EventRow): SessionEvent => ({
  type,
  sessionId,
  seq,
  at,
  ...JSON.parse(body),
});

/** The append-only store of every session's events. The `sessions` table is an index derived from them. */
export class Ledger {
  readonly blobs: Blobs;
  readonly #home: string;
  readonly #database: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();

  constructor(home: string) {
    this.#home = home;
    this.#database = openDatabase(home);
    this.blobs = new Blobs(home);
  }

  /** Stores the events and the session's new summary together, or neither. */
  append(summary: SessionSummary, events: SessionEvent[]): void {
    try {
      this.#database.transaction(() => this.#insert(summary, events)).immediate();
    } catch (error) {
      const cause = (error as Error).message;
      throw new Problem('storage.write', `The session could not be saved in ${this.#home}: ${cause}.`);
    }
  }

  #insert(summary: SessionSummary, events: SessionEvent[]): void {
    this.#sql(
      `INSERT INTO sessions (id, project, title, status, updated_at) VALUES (@id, @project, @title, @status, @updatedAt)
       ON CONFLICT DO UPDATE SET title = @title, status = @status, updated_at = @updatedAt`,
    ).run(summary);
    const insert = this.#sql('INSERT INTO events (session_id, seq, at, type, body) VALUES (?, ?, ?, ?, ?)');
    for (const { sessionId, seq, at, type, ...body } of events)
      insert.run(sessionId, seq, at, type, JSON.stringify(body));
  }

  /** Events of types that this version does not know are returned too; every fold skips them. */
  events(sessionId: string, after = 0): SessionEvent[] {
    return this.#sql<EventRow>(`SELECT ${eventColumns} FROM events WHERE session_id = ? AND seq > ? ORDER BY seq`)
      .all(sessionId, after)
      .map(toEvent);
  }

  /** A page of one session's events of the given types, so that a long scan can yield between pages. */
  eventsOfTypes(sessionId: string, types: readonly string[], after: number, limit: number): SessionEvent[] {
    return this.#sql<EventRow>(
      `SELECT ${eventColumns} FROM events
       WHERE session_id = ? AND seq > ? AND type IN (SELECT value FROM json_each(?)) ORDER BY seq LIMIT ?`,
    )
      .all(sessionId, after, JSON.stringify(types), limit)
      .map(toEvent);
  }

  /** All of one session's events of the given types. It lets other work run between pages. */
  async *scan(sessionId: string, types: readonly string[]): AsyncGenerator<SessionEvent> {
    for (let after: number | undefined = 0; after !== undefined; await yieldToOthers()) {
      const page = this.eventsOfTypes(sessionId, types, after, 500);
      yield* page;
      after = page.at(-1)?.seq;
    }
  }

  summary(sessionId: string): SessionSummary | undefined {
    return this.#sql<SessionSummary>(`SELECT ${summaryColumns} FROM sessions WHERE id = ?`).get(sessionId);
  }

  /** Newest first. */
  sessions(project: string, limit: number, before = Number.MAX_SAFE_INTEGER): SessionSummary[] {
    return this.#sql<SessionSummary>(
      `SELECT ${summaryColumns} FROM sessions WHERE project = ? AND updated_at < ? ORDER BY updated_at DESC LIMIT ?`,
    ).all(project, before, limit);
  }

  /** The ids of one project's sessions, or of all. */
  sessionIds(project?: string): string[] {
    return this.#sql<{ id: string }>('SELECT id FROM sessions WHERE @project IS NULL OR project = @project')
      .all({ project: project ?? null })
      .map((row) => row.id);
  }

  /** Sessions whose last turn has no end: they are running somewhere, or their process died. */
  unfinished(project: string): SessionSummary[] {
    return this.#sql<SessionSummary>(
      `SELECT ${summaryColumns} FROM sessions WHERE project = ? AND status IN ('running', 'waiting')`,
    ).all(project);
  }

  /** Makes the caller the session's one writer. Returns the release, or undefined when another has it. */
  claim(sessionId: string): (() => void) | undefined {
    return tryLock(this.#home, sessionId);
  }

  /** Changes whenever another process has written. */
  outsideVersion(): number {
    return this.#database.pragma('data_version', { simple: true }) as number;
  }

  noteProjectOpened(root: string): void {
    this.#sql('INSERT OR REPLACE INTO projects VALUES (?, ?)').run(root, Date.now());
  }

  recentProjects(): { root: string; openedAt: number }[] {
    return this.#sql<{ root: string; openedAt: number }>(
      'SELECT root, opened_at AS openedAt FROM projects ORDER BY opened_at DESC LIMIT 20',
    ).all();
  }

  viewState(project: string): Record<string, unknown> {
    const rows = this.#sql<{ key: string; value: string }>('SELECT key, value FROM view_state WHERE project = ?');
    return Object.fromEntries(rows.all(project).map(({ key, value }) => [key, JSON.parse(value)]));
  }

  saveViewState(project: string, key: string, value: unknown): void {
    if (value === undefined) this.#sql('DELETE FROM view_state WHERE project = ? AND key = ?').run(project, key);
    else this.#sql('INSERT OR REPLACE INTO view_state VALUES (?, ?, ?)').run(project, key, JSON.stringify(value));
  }

  close(): void {
    this.#database.close();
  }

  #sql<Row = unknown>(source: string): Database.Statement<unknown[], Row> {
    let statement = this.#statements.get(source);
    if (!statement) {
      statement = this.#database.prepare(source);
      this.#statements.set(source, statement);
    }
    return statement as Database.Statement<unknown[], Row>;
  }
}
