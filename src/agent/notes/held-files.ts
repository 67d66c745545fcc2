import type { Note } from '../../context/notes.ts';
import { prompt } from '../../platform/prompt-files.ts';
import { noteKnownCommits } from '../../safety/held-files/guard.ts';
import { holdOf, type News } from '../../safety/held-files/hold.ts';
import { inheritHolds } from '../../safety/held-files/inherit.ts';
import { findHeld } from '../../safety/held-files/review.ts';
import { noteOf, noticeOf } from '../../safety/held-files/wording.ts';
import type { Turn } from '../loop/turn.ts';

/** Deals with what a killed Sightline left unchecked, says what is held, and notes which commits precede the turn. */
export async function beginHolding(turn: Turn): Promise<void> {
  const { session, log, workdir } = turn;
  const tell = (news: News) => news.type !== 'held' && turn.warnOnce(noticeOf(news, workdir));
  const review = () => holdOf(workdir).hearing(tell, () => findHeld(workdir.home, [workdir.root, log.project]));
  let files = await review();
  const known = noteKnownCommits(workdir, log.id, session.parent?.log.id);
  if (workdir.root !== log.project) {
    const parent = session.parent && { root: session.parent.workdir.root, known };
    await inheritHolds(holdOf(workdir), { project: log.project, parent });
    files = await review();
  }
  if (files.length === 0) return;
  const news = { type: 'held', files } as const;
  if (!session.parent) turn.warnOnce(noticeOf(news, workdir));
  const note: Note = { type: 'note.added', topic: 'held', text: prompt('notes', '', { text: noteOf(news, workdir) }) };
  log.append(note);
}
