// The tasks in the form. They are kept when the board is closed, until they are started or discarded.
import { create } from 'zustand';
import type { TaskDraft } from '../../src/protocol/tasks.ts';
import { showPage } from './state.ts';

export type Draft = TaskDraft & { key: string };

export const useDrafts = create<{ drafts: Draft[] }>(() => ({ drafts: [] }));

export const blankDraft = (check: string): Draft => ({
  key: crypto.randomUUID(),
  title: '',
  description: '',
  check,
  after: [],
});

/** Adds them to whatever has been written in the form, and shows it. */
export function editDrafts(added: TaskDraft[]): void {
  const written = useDrafts.getState().drafts.filter(({ title, description }) => title || description);
  useDrafts.setState({ drafts: [...written, ...added.map((draft) => ({ ...blankDraft(''), ...draft }))] });
  showPage({ name: 'form' });
}

/** What depends on a draft follows its title, and is freed when it is removed. */
export function changeDraft(before: Draft, now: Draft | undefined): void {
  const follow = (name: string) => (name !== before.title ? [name] : now ? [now.title] : []);
  const changed = (draft: Draft) =>
    draft.key === before.key ? (now ?? []) : { ...draft, after: draft.after.flatMap(follow) };
  useDrafts.setState(({ drafts }) => ({ drafts: drafts.flatMap(changed) }));
}
