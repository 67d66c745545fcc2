import { pinsIn } from '../../context/constraints.ts';
import { note } from '../../context/notes.ts';
import type { EventBody } from '../../protocol/events/events.ts';
import { rootOf } from '../session/lineage.ts';
import type { SessionHandle } from '../session/scope.ts';

/** Tells a sub-agent's parent, at its next step, what the user did there. A constraint is pinned for the whole tree. */
export function tellParent(child: SessionHandle, act: 'wrote' | 'rejected' | 'stopped', text = ''): void {
  if (!child.parent) return;
  const values = { id: child.log.id, title: child.log.state.title, [act]: true, text };
  child.parent.log.append({ ...note('stepped-in', values), type: 'note.queued' });
  const root = rootOf(child).log;
  const fresh = pinsIn(text).filter((quote) => !root.preserved.pins.has(quote));
  root.append(...fresh.map((quote): EventBody => ({ type: 'pin.set', text: quote, source: 'auto', rules: [] })));
}

/** A message counts once it is delivered, since until then the user can change or remove it. */
export function reportMessages(child: SessionHandle): void {
  child.log.on('events', (events) => {
    for (const event of events) {
      if (child.busy && event.type === 'user.message' && !event.byAgent) tellParent(child, 'wrote', event.text);
    }
  });
}
