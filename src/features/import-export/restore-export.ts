// Imports one of Sightline's own exports.
import { createHash, hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { prompt } from '../../platform/prompt-files.ts';
import type { ImportReport, Skipped } from '../../protocol/commands/import-export.ts';
import type { EventBody } from '../../protocol/events/events.ts';
import { Problem } from '../../protocol/problem.ts';
import { counted } from '../../protocol/text/figures.ts';
import { emptySessionState, type SessionState } from '../../protocol/views/session-state.ts';
import { redactJson } from '../../safety/secrets/redact.ts';
import { blobsNamedBy } from './embedded-files.ts';
import { eventLines } from './export.ts';
import { type ExportFile, type Line, readExport } from './export-file.ts';
import type { Watch } from './formats/log-file.ts';
import { type ImportSetup, importAs, skips, unchanged, type Verdict } from './import-log.ts';
import { type ImportTarget, omitted, sanitise } from './sanitise.ts';
import { importNote, SessionDraft } from './session-draft.ts';

async function digestOf(pieces: Iterable<string> | AsyncIterable<Buffer>): Promise<string> {
  const digest = createHash('sha256');
  for await (const piece of pieces) digest.update(piece);
  return digest.digest('hex');
}

function account({ added, subAgents, missing }: Restoration): string {
  const some = (count: number, noun: string) => (count > 0 ? [counted(count, noun)] : []);
  const list = (pieces: string[]) => new Intl.ListFormat('en-GB').format(pieces);
  const kept = [counted(added.messages, 'message'), counted(added.calls, 'call'), ...some(subAgents, 'sub-agent')];
  const lacking = [
    ...some(missing.events, 'event'),
    ...some(missing.blobs, 'attached file'),
    ...some(missing.subAgents, 'sub-agent'),
  ];
  return `Imported ${list(kept)} from a Sightline export.${lacking.length > 0 ? ` It lacks ${list(lacking)}.` : ''}`;
}

/** The same file always becomes the same session of a project, and never adds to one that is there. */
export async function restoreExport(source: ExportFile, setup: ImportSetup, watch: Watch): Promise<ImportReport> {
  const { file, bytes, sessionId } = source;
  const { ledger, home, root } = setup;
  const digest = await digestOf(fs.createReadStream(file, { end: bytes - 1, signal: watch.signal }));
  const original = ledger.summary(sessionId);
  if (
    original?.project === root &&
    !original.parentId &&
    digest === (await digestOf(eventLines(ledger, home, sessionId)))
  ) {
    return { file, outcome: 'unchanged', message: 'This session is already here.', sessionId, title: original.title };
  }

  const idOf = (id: string) => hash('sha256', JSON.stringify([root, digest, id])).slice(0, 16);
  return importAs(idOf(sessionId), file, ledger, async (): Promise<Verdict> => {
    if (ledger.summary(idOf(sessionId))) return unchanged;
    const restoration = new Restoration(setup, idOf);
    const skipped: Skipped = { broken: 0, unknown: 0 };
    let items = 0;
    for await (const line of readExport(source, skipped, watch)) {
      if (restoration.add(line)) items++;
      else skipped.broken++;
    }
    restoration.publish({ type: 'session.imported', agent: 'Sightline', file, bytes, items, hash: digest });
    return {
      outcome: 'imported',
      message: account(restoration) + skips(skipped),
      brokenLines: skipped.broken || undefined,
    };
  });
}

/** A file that lacks more events than this is refused. */
const mostMissing = 1000;

const imported =
  'Imported from an export. Its changes to files cannot be undone here. Its mode, model, approvals and the enforcement of its pins were left behind.';

/** Returns the events that close a session that was exported during a turn. Nothing that was queued is sent. */
function closingEvents({ approvals, openCalls, leftRunning, queue, turn }: SessionState): EventBody[] {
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

class Restoration {
  readonly added = { messages: 0, calls: 0 };
  readonly #setup: ImportSetup;
  readonly #target: ImportTarget;
  /** By their ids in the file. The first is the session, and the rest are its sub-agents. */
  readonly #drafts = new Map<string, SessionDraft>();
  /** The session here that first started each sub-agent, by the sub-agent's id in the file. */
  readonly #starters = new Map<string, string>();
  readonly #blobs = new Set<string>();
  #missingEvents = 0;

  constructor(setup: ImportSetup, idOf: ImportTarget['idOf']) {
    this.#setup = setup;
    this.#target = { root: setup.root, config: setup.config, idOf };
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

  /** Returns false for a line that repeats another, or whose session is not in this tree. */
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
    const told = redactJson(sanitise(body, this.#target), (text) => this.#renamed(this.#setup.redact(text)));
    this.#keepBlobs(told, line);
    draft.add(told, Math.min(line.at, Date.now()));
    if (body.type === 'user.message' && !body.byAgent) this.added.messages++;
    if (body.type === 'tool.called') this.added.calls++;
    return true;
  }

  publish(record: EventBody): void {
    const [main, ...subAgents] = this.#drafts.values();
    if (!main) throw new Problem('import.damaged', 'Its first line is damaged. Export the session again.');
    for (const draft of this.#drafts.values()) {
      for (const event of [...closingEvents(draft.state), importNote('restored', {})]) draft.add(event);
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
    const origin = { id: this.#target.idOf(line.sessionId), agent: 'Sightline' } as const;
    const draft = new SessionDraft(this.#setup, origin, emptySessionState);
    this.#drafts.set(line.sessionId, draft);
    return draft;
  }

  /** Points an event at its local parent session, and at local copies of its long outputs. */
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

  /** Replaces the ids of sub-agents in a text, since the model uses them to follow up. */
  #renamed(text: string): string {
    return text.replace(/\b[\da-f]{16}\b/g, (id) => (this.#starters.has(id) ? this.#target.idOf(id) : id));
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
