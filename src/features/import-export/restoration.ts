// Turns the lines of an export into a session and its sub-agents on this computer.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { prompt } from '../../platform/prompt-files.ts';
import type { EventBody } from '../../protocol/events/events.ts';
import { Problem } from '../../protocol/problem.ts';
import { emptySessionState, type SessionState } from '../../protocol/views/session-state.ts';
import { type Arrival, disarm, omitted } from './disarm.ts';
import { blobsNamedBy } from './enclosures.ts';
import type { Line } from './export-file.ts';
import { type ImportSetup, redacted } from './import-log.ts';
import { importNote, SessionDraft } from './session-draft.ts';

/** A file that lacks more events than this is refused. */
const mostMissing = 1000;

const imported =
  'Imported from an export. Its changes to files cannot be undone here. Its mode, model, approvals and the enforcement of its pins were left behind.';

/** What settles a session that was exported in the middle of a turn. Nothing that was queued is sent. */
function settling({ approvals, openCalls, leftRunning, queue, turn }: SessionState): EventBody[] {
  const noResult = { status: 'interrupted', output: prompt('import', 'no-result'), outcome: 'no result' } as const;
  const decision = { verdict: 'cancelled' } as const;
  return [
    ...approvals.map(({ approvalId }): EventBody => ({ type: 'approval.resolved', approvalId, decision })),
    ...openCalls.map(
      ({ callId, tool }): EventBody => ({ type: 'tool.finished', callId, tool, ...noResult, durationMs: 0 }),
    ),
    ...leftRunning
      .filter(({ ended }) => !ended)
      .map(({ terminalId }): EventBody => ({ type: 'terminal.ended', terminalId, outcome: 'no longer running' })),
    ...queue.map(({ inputId }): EventBody => ({ type: 'input.removed', inputId, returned: true })),
    ...(turn ? [{ type: 'turn.ended', outcome: 'interrupted' } as const] : []),
  ];
}

export class Restoration {
  readonly added = { messages: 0, calls: 0 };
  readonly #setup: ImportSetup;
  readonly #arrival: Arrival;
  /** By their ids in the file. The first is the session, and the rest are its sub-agents. */
  readonly #drafts = new Map<string, SessionDraft>();
  /** The session here that first started each sub-agent, by the sub-agent's id in the file. */
  readonly #starters = new Map<string, string>();
  readonly #blobs = new Set<string>();
  #missingEvents = 0;

  constructor(setup: ImportSetup, idOf: Arrival['idOf']) {
    this.#setup = setup;
    this.#arrival = { root: setup.root, config: setup.config, idOf };
  }

  get subAgents(): number {
    return this.#drafts.size - 1;
  }

  /** What the file names, and neither it nor this computer has. */
  get missing() {
    return {
      events: this.#missingEvents,
      blobs: [...this.#blobs].filter((blob) => !this.#setup.ledger.blobs.has(blob)).length,
      subAgents: [...this.#starters.keys()].filter((id) => !this.#drafts.has(id)).length,
    };
  }

  /** False when the line has no place: it repeats another, or its session is not of this tree. */
  add(line: Line): boolean {
    const { sessionId, seq } = line;
    const draft = this.#drafts.get(sessionId) ?? this.#begin(line);
    if (!draft || seq <= draft.state.seq) return false;
    this.#missingEvents += seq - draft.state.seq - 1;
    if (this.#missingEvents > mostMissing)
      throw new Problem('import.damaged', 'Too much of it is missing. Export the session again.');
    while (draft.state.seq < seq - 1) draft.add(omitted());

    const body = this.#placed(line, draft);
    if (body.type === 'agent.started' && !this.#starters.has(body.childId)) this.#starters.set(body.childId, draft.id);
    const told = redacted(disarm(body, this.#arrival), (text) => this.#renamed(this.#setup.redact(text)));
    this.#keepBlobs(told, line);
    draft.add(told, Math.min(line.at, Date.now()));
    if (body.type === 'user.message' && !body.byAgent) this.added.messages++;
    if (body.type === 'tool.called') this.added.calls++;
    return true;
  }

  /** `record` says where the session came from. */
  publish(record: EventBody): void {
    const [main, ...subAgents] = this.#drafts.values();
    if (!main) throw new Problem('import.damaged', 'Its first line is damaged. Export the session again.');
    for (const draft of this.#drafts.values()) {
      for (const event of [...settling(draft.state), importNote('restored', {})]) draft.add(event);
    }
    main.add({ type: 'notice', level: 'info', text: imported });
    main.add(record);
    main.publish(subAgents);
  }

  #parentOf({ sessionId, body }: Line): string | undefined {
    const named = body.type === 'session.created' ? body.parent?.sessionId : undefined;
    return named && (this.#drafts.get(named)?.id ?? this.#starters.get(sessionId));
  }

  #begin(line: Line): SessionDraft | undefined {
    if (line.body.type !== 'session.created' || (this.#drafts.size > 0 && !this.#parentOf(line))) return undefined;
    const origin = { id: this.#arrival.idOf(line.sessionId), agent: 'Sightline' } as const;
    const draft = new SessionDraft(this.#setup, origin, emptySessionState);
    this.#drafts.set(line.sessionId, draft);
    return draft;
  }

  /** The event with its parent and its long outputs where they are here. */
  #placed(line: Line, draft: SessionDraft): EventBody {
    const { body, outputs = {} } = line;
    if (body.type === 'session.created') {
      const sessionId = this.#parentOf(line);
      return {
        ...body,
        parent: body.parent && sessionId && sessionId !== draft.id ? { ...body.parent, sessionId } : undefined,
      };
    }
    if (body.type !== 'tool.finished') return body;
    let { output } = body;
    for (const [index, [was, text]] of Object.entries(outputs).entries()) {
      const file = path.join(draft.home, 'outputs', draft.id, `${body.callId}.${index}.txt`);
      fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
      fs.writeFileSync(file, this.#setup.redact(text), { mode: 0o600 });
      output = output.replace(was, () => file);
    }
    return { ...body, output };
  }

  /** The model names a sub-agent by its id when it follows up. */
  #renamed(text: string): string {
    return text.replace(/\b[\da-f]{16}\b/g, (id) => (this.#starters.has(id) ? this.#arrival.idOf(id) : id));
  }

  #keepBlobs(body: EventBody, { blobs = {} }: Line): void {
    for (const { blob } of blobsNamedBy(body)) {
      this.#blobs.add(blob);
      const { blobs: store } = this.#setup.ledger;
      const bytes = blobs[blob] === undefined ? store.read(blob) : Buffer.from(blobs[blob], 'base64');
      if (bytes && hash('sha256', bytes) === blob) store.put(bytes);
    }
  }
}
