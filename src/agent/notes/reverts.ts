// Tells the model which changes the user has taken back.

import type { Note } from '../../context/notes.ts';
import { withoutBlocking } from '../../ledger/event-reader.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { FileChange } from '../../protocol/events/changes.ts';
import type { SessionScope } from '../session/scope.ts';
import type { SessionLog } from '../session/session-log.ts';

const mostNamed = 40;

/** A section of prompts/changes.md that lists files. */
export function filesNote(section: 'reverted' | 'rewound', files: FileChange[]): Note {
  const text = prompt('changes', section, {
    files: files.slice(0, mostNamed),
    more: Math.max(0, files.length - mostNamed),
  });
  return { type: 'note.added', topic: section, text: prompt('notes', '', { text }) };
}

/** For each session, the last event that has been looked at. */
const considered = new WeakMap<SessionLog, number>();

/** It runs before each step, and goes by the ledger, so that a restart loses nothing. */
export async function tellOfReverts({ log, workdir }: SessionScope): Promise<void> {
  const after = considered.get(log);
  const { seq } = log.state;
  const news = await Array.fromAsync(workdir.ledger.scan(log.id, ['files.reverted', 'session.rewound'], after));
  considered.set(log, seq);
  if (news.length === 0) return;
  const untold = new Map<string, FileChange & { redone: boolean }>();
  const redos = new Set<number>();
  for await (const event of withoutBlocking(log.reader.branch({ types: ['note.added', 'files.reverted'] }))) {
    if (event.type === 'note.added' && event.topic === 'reverted') untold.clear();
    if (event.type !== 'files.reverted') continue;
    if (event.undoes && !redos.has(event.undoes)) redos.add(event.seq);
    for (const file of event.files) {
      untold.set(file.path, {
        ...file,
        before: (untold.get(file.path) ?? file).before,
        redone: redos.has(event.seq),
      });
    }
  }
  const files = [...untold.values()].filter((file) => file.before !== file.after);
  if (files.length > 0) log.append(filesNote('reverted', files));
}
