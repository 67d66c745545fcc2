// What the rest of Sightline knows of a workdir's language servers.
import type { CodeError, CodePlace, LanguageServerState, ServerTrouble } from '../protocol/language-servers.ts';

/** `path` is absolute. A created file has no `before`, a deleted one no `after`, and a rename is one of each. */
export interface FileChange {
  path: string;
  before?: string;
  after?: string;
}

/** Who asks. A server never sees what these rules deny, and no answer names such a file or a secret one. */
export interface Asker {
  /** The deny rules of the session. */
  deny: string[];
  signal?: AbortSignal;
}

/** Every answer lists the troubles that it met, each time. Whoever shows them does so once for each server and kind. */
interface Answer {
  troubles: ServerTrouble[];
}

export interface ErrorReport extends Answer {
  /** The errors that these changes caused, in any file, at their lines after the changes. */
  added: CodeError[];
  /** The errors that these changes mended, at their lines before. */
  gone: CodeError[];
  /** The files that a server really checked, both before and after. */
  checked: { path: string; server: string }[];
  /** Some of the files that use the changed code were not checked. */
  partial?: boolean;
}

/** An error that was reported earlier. Its message may have been put on one line, and cut short. */
export type KnownError = Omit<CodeError, 'column' | 'server'>;

export interface Found extends Answer {
  /** Absent when no server could answer. `text` is the line's. */
  places?: (CodePlace & { text: string })[];
}

/** No method rejects because of a server, and none needs the workdir's lock. */
export interface LanguageServers {
  /** Whether a server would answer for any file here. It starts nothing. */
  available(): Promise<boolean>;
  /** Starts the servers for files that are about to change. This only saves time. */
  prepare(paths: string[], asker: Asker): void;
  /**
   * Call this as soon as the changes are written, in the order in which they were made. It settles when the servers
   * have, which can take a minute. What anyone else has changed is never in the report.
   */
  check(changes: FileChange[], asker: Asker): Promise<ErrorReport>;
  /** Those of these errors that are still there, at their present lines. One that no server can look at is kept. */
  remaining(errors: KnownError[], asker: Asker): Promise<KnownError[]>;
  /** `at.path` may be absolute. */
  find(what: 'definition' | 'references', at: CodePlace, asker: Asker): Promise<Found>;
  /** The state of each built-in and configured server. It starts none. */
  states(): Promise<LanguageServerState[]>;
  /** Ends every server, and forgets past crashes. The next need starts them again. */
  stop(): Promise<void>;
}
