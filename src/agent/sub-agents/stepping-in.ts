import { note } from '../../context/notes.ts';
import type { Session } from '../session.ts';

/** Tells a sub-agent's parent, at its next step, what the user did there. */
export function tellParent({ parent, log }: Session, act: 'wrote' | 'rejected' | 'stopped', text?: string): void {
  const values = { id: log.id, title: log.state.title, [act]: true, text };
  parent?.log.append({ ...note('stepped-in', values), type: 'note.queued' });
}

/** A message counts once it is delivered, since until then the user can change or remove it. */
export function reportMessages(child: Session): void {
  child.log.on('events', (events) => {
    for (const event of events) {
      if (child.busy && event.type === 'user.message' && !event.byAgent) tellParent(child, 'wrote', event.text);
    }
  });
}
