import fs from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { note } from '../../context/notes.ts';
import { Ledger } from '../../ledger/ledger.ts';
import type { ExportFormat } from '../../protocol/commands/import-export.ts';
import type { SessionEvent } from '../../protocol/events/events.ts';
import { describeProblem, Problem } from '../../protocol/problem.ts';
import { systemFault } from '../../protocol/system-faults.ts';
import { temporaryBeside } from '../../workspace/edits/unfinished-writes.ts';
import { fileEmbedder } from './embedded-files.ts';
import { sessionMarkdown } from './markdown.ts';

interface ExportTask {
  home: string;
  root: string;
  /** An id, or `last`. */
  session: string;
  format: ExportFormat;
}

/** An export is made to be shared, and the memories that a session was given are the user's own. */
function withoutMemories(event: SessionEvent): SessionEvent {
  if (event.type === 'memory.enforced') return { ...event, pins: [] };
  if (event.type === 'note.added' && event.topic === 'memory') return { ...event, text: note('memory-left-out').text };
  return event;
}

/** A fork's earlier sub-agents belong to the session that it copies, and come last. */
export function* eventLines(ledger: Ledger, home: string, sessionId: string): Generator<string> {
  const filesOf = fileEmbedder(home, ledger.blobs);
  const members = new Set(ledger.tree(sessionId).map(({ id }) => id));
  for (const id of members) {
    for (const event of ledger.events(id)) {
      if (event.type === 'agent.started' && ledger.summary(event.childId)) members.add(event.childId);
      yield `${JSON.stringify({ ...withoutMemories(event), ...filesOf(event) })}\n`;
    }
  }
}

/** Yields the text of a session and then of each of its sub-agents. */
export function* exported({ home, root, session, format }: ExportTask): Generator<string> {
  const ledger = new Ledger(home);
  try {
    const found = session === 'last' ? ledger.lastSession(root) : ledger.summary(session);
    if (found?.project !== root) {
      throw new Problem('session.unknown', `${root} has no session ${session === 'last' ? 'yet' : session}.`);
    }
    const tree = ledger.tree(found.id);
    if (format === 'jsonl') yield* eventLines(ledger, home, found.id);
    else for (const member of tree) yield* sessionMarkdown(member, ledger.events(member.id), tree);
  } finally {
    ledger.close();
  }
}

const subjects: Record<string, string> = { EISDIR: 'it', ENOTDIR: 'it', ENAMETOOLONG: 'the file' };

/** A file that is there already is replaced only by a whole export. */
export async function exportToFile({ file, ...task }: ExportTask & { file: string }): Promise<void> {
  const partial = temporaryBeside(file);
  try {
    await pipeline(exported(task), fs.createWriteStream(partial));
    await fs.promises.rename(partial, file);
  } catch (error) {
    await fs.promises.rm(partial, { force: true }).catch(() => {});
    // The system's error names the partial file, which the user has never heard of.
    const { code = '' } = error as NodeJS.ErrnoException;
    const fault = systemFault(error, subjects[code] ?? 'its folder');
    const why = fault ? `${fault.cause}. Choose another place or name.` : describeProblem(error).message;
    throw new Problem('export.failed', `${file} was not written: ${why}`);
  }
}
