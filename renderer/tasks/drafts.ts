// The tasks in the form. They are kept, over a restart too, until they are started or discarded.

import type { TaskDraft } from '../../src/protocol/tasks.ts';
import { remember, useView } from '../state/view.ts';
import { showPage } from './state.ts';

export type Draft = TaskDraft & { key: string };

const none: Draft[] = [];
const stored = () => useView.getState().taskDrafts ?? none;

export const useDrafts = (): Draft[] => useView((view) => view.taskDrafts ?? none);
export const setDrafts = (drafts: Draft[]): void => remember('taskDrafts', drafts);

export const blankDraft = (check: string): Draft => ({
  key: crypto.randomUUID(),
  title: '',
  description: '',
  check,
  after: [],
});

/** Adds them to whatever has been written in the form, and shows it. */
export function editDrafts(added: TaskDraft[]): void {
  const written = stored().filter(({ title, description }) => title || description);
  setDrafts([...written, ...added.map((draft) => ({ ...blankDraft(''), ...draft }))]);
  showPage({ name: 'form' });
}

/** What depends on a draft follows its title, and is freed when it is removed. */
export function changeDraft(before: Draft, now: Draft | undefined): void {
  const follow = (name: string) => (name !== before.title ? [name] : now ? [now.title] : []);
  const changed = (draft: Draft) =>
    draft.key === before.key ? (now ?? []) : { ...draft, after: draft.after.flatMap(follow) };
  setDrafts(stored().flatMap(changed));
}
