import { z } from 'zod';
import { prompt } from '../platform/prompt-files.ts';
import { todoSchema } from '../protocol/events/events.ts';
import { defineTool } from './tool.ts';

export const todoTool = defineTool({
  name: 'todo',
  schema: z.object({ todos: z.array(todoSchema) }),
  access: 'none',
  subject: ({ todos }) => (Array.isArray(todos) && todos.find((todo) => todo?.status === 'active')?.text) || '',
  prepare: ({ todos }, context) => ({
    action: { type: 'none' },
    async run() {
      context.record({ type: 'todos.updated', todos });
      const progress = { done: todos.filter((todo) => todo.status === 'done').length, total: todos.length };
      const outcome = `${progress.done} of ${progress.total} done`;
      return { status: 'ok', output: prompt('tools/todo', 'updated', progress), outcome };
    },
  }),
});
