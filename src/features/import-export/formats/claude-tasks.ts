import type { Todo } from '../../../protocol/events/events.ts';
import { optionalText } from './content.ts';
import type { Call, Item } from './format.ts';

const statuses = new Map<unknown, Todo['status']>([
  ['pending', 'pending'],
  ['in_progress', 'active'],
  ['completed', 'done'],
]);

/** Claude Code's to-do list, which `TaskCreate` and `TaskUpdate` change one entry at a time. */
export class TaskList {
  readonly #tasks = new Map<string, Todo>();
  /** Those whose results are yet to come. */
  readonly #calls = new Map<string, Call>();
  #created = 0;

  /** Returns the item, with the whole list if it is the result of a change. */
  follow(item: Item): Item {
    for (const part of item.type === 'reply' ? item.parts : []) {
      if (part.type === 'call' && /^Task(Create|Update)$/.test(part.name)) this.#calls.set(part.id, part);
    }
    if (item.type !== 'result') return item;
    const call = this.#calls.get(item.id);
    this.#calls.delete(item.id);
    if (!call || item.status !== 'ok' || typeof call.input === 'string') return item;
    if (call.name === 'TaskCreate') this.#create(call.input, item.text);
    else this.#update(call.input);
    return { ...item, todos: [...this.#tasks.values()] };
  }

  #create({ subject }: Record<string, unknown>, answer: string): void {
    this.#created++;
    const id = /^Task #(\w+)/.exec(answer)?.[1] ?? String(this.#created);
    this.#tasks.set(id, { text: optionalText.parse(subject) ?? '', status: 'pending' });
  }

  #update({ taskId, subject, status }: Record<string, unknown>): void {
    const id = String(taskId);
    const task = this.#tasks.get(id);
    if (!task || status === 'deleted') this.#tasks.delete(id);
    else
      this.#tasks.set(id, {
        text: optionalText.parse(subject) ?? task.text,
        status: statuses.get(status) ?? task.status,
      });
  }
}
