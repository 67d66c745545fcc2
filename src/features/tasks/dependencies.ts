import { hasPassed, isUnderWay, type Task, type TaskDraft, titleKey } from '../../protocol/events/tasks.ts';
import { Problem } from '../../protocol/problem.ts';

const invalid = (message: string) => new Problem('tasks.invalid', message);

/**
 * Turns drafts into tasks, each after those that it depends on. A name is that of another draft or, failing that,
 * of the latest task on the board that has it.
 */
export function linkDrafts(
  drafts: TaskDraft[],
  board: Task[],
  make: (draft: TaskDraft, needs: string[]) => Task,
): Task[] {
  const byTitle = new Map<string, TaskDraft>();
  for (const draft of drafts) {
    if (byTitle.has(titleKey(draft.title))) throw invalid(`Two tasks are called "${draft.title}". Rename one.`);
    byTitle.set(titleKey(draft.title), draft);
  }
  const made = new Map<TaskDraft, Task>();

  function link(draft: TaskDraft, waiting: TaskDraft[]): Task {
    const chain = [...waiting, draft];
    if (waiting.includes(draft)) {
      const circle = chain.slice(chain.indexOf(draft)).map(({ title }) => `"${title}"`);
      throw invalid(`These tasks form a cycle, so none could start: ${circle.join(' after ')}. Remove one dependency.`);
    }
    const idOf = (name: string) => {
      const other = byTitle.get(titleKey(name));
      const task = other ? link(other, chain) : board.findLast(({ title }) => titleKey(title) === titleKey(name));
      if (task) return task.id;
      throw invalid(
        `"${draft.title}" comes after "${name}", but no task has that title. Correct or remove that dependency.`,
      );
    };
    const { after, needs = [] } = draft;
    if (!needs.every((id) => board.some((other) => other.id === id)))
      throw invalid(`"${draft.title}" comes after a task that has been removed. Take that out of its "After".`);
    const task = made.get(draft) ?? make(draft, [...new Set([...needs, ...after.map(idOf)])]);
    made.set(draft, task);
    return task;
  }

  for (const draft of drafts) link(draft, []);
  return [...made.values()];
}

export const dependenciesOf = (task: Task, board: Task[]): Task[] => board.filter(({ id }) => task.needs.includes(id));

export function ancestorsOf(task: Task, board: Task[]): Task[] {
  const ids = new Set(task.needs);
  // A set's loop also visits what is added during it.
  for (const id of ids) for (const need of board.find((other) => other.id === id)?.needs ?? []) ids.add(need);
  return board.filter(({ id }) => ids.has(id));
}

/** A dependency that will not pass unless the user does something. */
export const blockerOf = (task: Task, board: Task[]): Task | undefined =>
  dependenciesOf(task, board).find((other) => !hasPassed(other) && !isUnderWay(other));
