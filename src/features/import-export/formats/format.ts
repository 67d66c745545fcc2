// What every agent's log is read into, and what a reader must provide.
import type { Agent } from '../../../protocol/commands/import-export.ts';
import type { FileDiff } from '../../../protocol/events/diff.ts';
import type { Todo } from '../../../protocol/events/events.ts';
import type { Origin, Usage } from '../../../protocol/events/models.ts';

export interface Said {
  text: string;
  /** In base64. */
  images: string[];
}

export interface Call {
  type: 'call';
  id: string;
  name: string;
  /** The arguments, or the raw text of a grammar tool. */
  input: Record<string, unknown> | string;
  /** What the call amounts to, where its name does not tell. */
  meaning?: { tool: string; args: Record<string, unknown> };
}

export type Part = Call | { type: 'text' | 'reasoning'; text: string };

export interface Result extends Said {
  type: 'result';
  id: string;
  status: 'ok' | 'error' | 'rejected';
  exitCode?: number;
  /** A diff with an empty path is of the file that the call names. */
  diffs?: FileDiff[];
  /** The whole of a test file, as it was before the call edited it. */
  original?: string;
  /** The whole to-do list after a call that changed a part of it. */
  todos?: Todo[];
}

export type Speaker = Omit<Origin, 'host'>;

export type Item =
  /** A `command` was typed with a slash. */
  | ({ type: 'prompt'; command?: boolean } & Said)
  /** Adjacent items with the same `step` are one reply. */
  | { type: 'reply'; step: string; speaker: Speaker; parts: Part[] }
  /** A later item for the same request replaces the earlier. */
  | { type: 'usage'; request: string; usage: Usage }
  | Result
  /** Something that the model was told, though not by the user. */
  | { type: 'aside'; text: string }
  /** A summary covers all before it, or all before the mark `until`. Its text is empty if the log hides it. */
  | { type: 'summary'; text: string; until?: string }
  | { type: 'mark'; id: string }
  | { type: 'end'; outcome: 'interrupted' | 'failed'; message?: string }
  /** `of` is the id of a record in the titled conversation, which may be in another log. */
  | { type: 'title'; text: string; of?: string };

/** `at` is absent where the log gives no time. */
export interface Timed {
  item: Item;
  at?: number;
}

export type LogRecord = Record<string, unknown>;

export interface Header {
  id: string;
  folder?: string;
  title?: string;
  subAgent?: boolean;
}

/** A first pass over a log, which finds the records that the user rewound or undid. */
export interface Survey {
  add(record: LogRecord, line: number): void;
  abandoned(): (line: number) => boolean;
  /** Corrects an item with what the whole log says, or returns undefined to drop it. */
  amend?(item: Item): Item | undefined;
}

export interface Format {
  agent: Agent;
  folders(): string[];
  /** Undefined unless this record shows the file to be such a log. */
  header(record: LogRecord, file: string): Header | undefined;
  survey(): Survey;
  /** The reader returns undefined for a record of an unknown type, and throws for a malformed one. */
  reader(): (record: LogRecord) => Item[] | undefined;
}
