import type { Note } from '../../context/notes.ts';
import { prompt } from '../../platform/prompt-files.ts';
import { findHeld } from '../../safety/held-files/accept-or-restore.ts';
import { noteKnownCommits, noteOf, noticeOf } from '../../safety/held-files/guard.ts';
import { type Finding, holdOf } from '../../safety/held-files/hold.ts';
import { inheritHolds } from '../../safety/held-files/inherit.ts';
import type { TurnScope } from '../session/scope.ts';

/** Tells the user and the model which protected files are held, including any that a crash left unchecked. */
export async function reviewHeldFiles(scope: TurnScope): Promise<void> {
  const { log, workdir, parent } = scope;
  const tell = (news: Finding) => news.type !== 'held' && scope.warnOnce(noticeOf(news, workdir));
  const review = () => holdOf(workdir).withListener(tell, () => findHeld(workdir.home, [workdir.root, log.project]));
  let files = await review();
  const known = noteKnownCommits(workdir, log.id, parent?.log.id);
  if (workdir.root !== log.project) {
    const from = parent && { root: parent.workdir.root, known };
    await inheritHolds(holdOf(workdir), { project: log.project, parent: from });
    files = await review();
  }
  if (files.length === 0) return;
  const news = { type: 'held', files } as const;
  if (!parent) scope.warnOnce(noticeOf(news, workdir));
  const note: Note = { type: 'note.added', topic: 'held', text: prompt('notes', '', { text: noteOf(news, workdir) }) };
  log.append(note);
}
