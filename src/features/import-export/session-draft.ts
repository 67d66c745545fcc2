import { hash } from 'node:crypto';
import path from 'node:path';
import type { Note } from '../../context/notes.ts';
import type { BulkAppend } from '../../ledger/bulk-append.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { displayPath } from '../../platform/paths.ts';
import { type PromptValues, prompt } from '../../platform/prompt-files.ts';
import type { Agent } from '../../protocol/commands/import-export.ts';
import type { EventBody } from '../../protocol/events/events.ts';
import { foldSessionState, type SessionState, summaryOf } from '../../protocol/views/session-state.ts';
import type { LogFile } from './formats/log-file.ts';

export interface Destination {
  home: string;
  root: string;
  ledger: Ledger;
  staging: BulkAppend;
}

interface Origin {
  id: string;
  agent: Agent | 'Sightline';
  /** Where the agent worked. */
  folder?: string;
}

/** The same log always becomes the same session of a project. */
export const sessionIdOf = (root: string, { format, id }: LogFile): string =>
  hash('sha256', JSON.stringify([root, format.agent, id])).slice(0, 16);

export function importNote(section: string, values: PromptValues): Note {
  const text = prompt('notes', '', { text: prompt('import', section, values) });
  return { type: 'note.added', topic: 'imported', text };
}

/** The events that an import adds to a session. Nobody sees them before `publish`. */
export class SessionDraft {
  readonly id: string;
  readonly agent: Origin['agent'];
  readonly home: string;
  readonly root: string;
  readonly ledger: Ledger;
  state: SessionState;
  readonly #staging: BulkAppend;
  readonly #folder?: string;
  #ids = 0;

  constructor({ home, root, ledger, staging }: Destination, { id, agent, folder }: Origin, state: SessionState) {
    this.id = id;
    this.agent = agent;
    this.home = home;
    this.root = root;
    this.ledger = ledger;
    this.state = state;
    this.#staging = staging;
    this.#folder = folder;
    if (state.seq > 0) staging.extend(id);
  }

  /** With no time of its own, an event takes that of the one before. */
  add(body: EventBody, at = this.state.updatedAt): void {
    const event = { ...body, sessionId: this.id, seq: this.state.seq + 1, at };
    this.#staging.add(event);
    this.state = foldSessionState(this.state, event);
  }

  /** Makes an id in our own form, since another agent's call ids may repeat or be refused by a provider. */
  newId(): string {
    const digest = hash('sha256', `${this.id} ${this.state.seq} ${this.#ids++}`, 'base64');
    return digest.replace(/\W/g, '').slice(0, 9);
  }

  /** Relative to the project or, for a log from elsewhere, to the folder that the agent worked in. */
  shortPath(file: string): string {
    const shown = path.isAbsolute(file) ? displayPath(this.root, file) : file;
    return path.isAbsolute(shown) && this.#folder ? displayPath(this.#folder, shown) : shown;
  }

  publish(subAgents: SessionDraft[] = []): void {
    const tree = [this, ...subAgents];
    this.#staging.publish(tree.map(({ id, root, state }) => summaryOf(id, root, state)));
    for (const { id, state } of tree) this.ledger.cacheState(id, state);
  }
}
