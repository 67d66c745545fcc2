// In the form a dependency is a draft's key or a task's id, so that it stays put while titles are typed.

import { type Task, type TaskDraft, titleKey } from '../../src/protocol/events/tasks.ts';
import { Problem } from '../../src/protocol/problem.ts';

/** `needs` holds the keys and ids. `after` holds only the titles that matched no draft or task. */
export type Draft = TaskDraft & { key: string };

/** Models number their titles, and then often leave the number out. */
const unnumbered = (title: string) => titleKey(title).replace(/^(task )?\d+[.):] /, '');

/** Replaces each title in `after` with the key of the draft, or else the id of the task, that has it. */
export function linked(drafts: Draft[], board: Task[]): Draft[] {
  return drafts.map((draft) => {
    const idOf = (name: string) => {
      const isIt = ({ title }: { title: string }) => titleKey(title) === titleKey(name);
      const others = drafts.filter((other) => other !== draft);
      const [alike, rival] = others.filter(({ title }) => unnumbered(title) === unnumbered(name));
      return (others.find(isIt) ?? (rival ? undefined : alike))?.key ?? board.findLast(isIt)?.id;
    };
    const needs = [...new Set([...(draft.needs ?? []), ...draft.after.flatMap((name) => idOf(name) ?? [])])];
    return { ...draft, needs, after: draft.after.filter((name) => !idOf(name)) };
  });
}

/** Converts drafts to the engine's form, in which they refer to each other by title. */
export function toStart(drafts: Draft[]): TaskDraft[] {
  return drafts.map(({ key: _, needs = [], ...draft }, index) => {
    if (!draft.title.trim()) throw new Problem('tasks.invalid', `Task ${index + 1} has no title. Give it one.`);
    if (!draft.check.trim())
      throw new Problem('tasks.invalid', `"${draft.title}" has no check. Give a command that passes once it is done.`);
    const others = drafts.filter(({ key }) => needs.includes(key));
    return {
      ...draft,
      after: [...draft.after, ...others.map(({ title }) => title)],
      needs: needs.filter((id) => !others.some(({ key }) => key === id)),
    };
  });
}
