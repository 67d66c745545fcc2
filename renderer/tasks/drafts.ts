// The tasks in the form. They are kept, over a restart too, until they are started or discarded.
import type { TaskDraft } from '../../src/protocol/events/tasks.ts';
import { remember, useView } from '../state/view.ts';
import { type Draft, linked } from './draft-links.ts';
import { useTasks } from './state.ts';

const none: Draft[] = [];
export const storedDrafts = (): Draft[] => useView.getState().taskDrafts ?? none;

export const useDrafts = (): Draft[] => useView((view) => view.taskDrafts ?? none);
export const setDrafts = (drafts: Draft[]): void => remember('taskDrafts', drafts);

export const blankDraft = (check: string): Draft => ({
  key: crypto.randomUUID(),
  title: '',
  description: '',
  check,
  after: [],
});

export const isWritten = ({ title, description }: Draft): boolean => (title + description).trim() !== '';

/** Appends drafts to the form. A dependency's title is looked up among the added drafts first. */
export function addDrafts(added: TaskDraft[]): void {
  const fresh = added.map((draft) => ({ ...blankDraft(''), ...draft }));
  const written = storedDrafts().filter(isWritten);
  setDrafts(linked([...written, ...linked(fresh, [])], useTasks.getState().tasks));
}

export const changeDraft = (key: string, change: Partial<Draft>): void =>
  setDrafts(storedDrafts().map((draft) => (draft.key === key ? { ...draft, ...change } : draft)));

/** Removes the drafts, and the other drafts' dependencies on them. */
export function dropDrafts(dropped: Draft[]): void {
  const stays = (key: string) => !dropped.some((draft) => draft.key === key);
  const kept = storedDrafts().filter(({ key }) => stays(key));
  setDrafts(kept.map((draft) => ({ ...draft, needs: draft.needs?.filter(stays) })));
}
