// The project's tasks, and which page of the board is open.
import { create } from 'zustand';
import type { Task } from '../../src/protocol/events/tasks.ts';
import { call, onPush } from '../state/bridge.ts';
import { mergeSessions, useSessionList } from '../state/session-list.ts';

export type Page = { name: 'task'; id?: string } | { name: 'form' } | { name: 'specification' };

export const useTasks = create<{ tasks: Task[]; page?: Page }>(() => ({ tasks: [] }));

export const showPage = (page: Page | undefined): void => useTasks.setState({ page });

let pushes = 0;
onPush('tasks', ({ tasks }) => {
  pushes++;
  useTasks.setState({ tasks });
});

export async function loadTasks(): Promise<void> {
  const before = pushes;
  const tasks = await call('tasks.resume', {});
  if (pushes === before) useTasks.setState({ tasks });
  mergeSessions(await call('tasks.sessions', {}));
}

const marks = {
  queued: { dot: 'idle', tone: 'dim' },
  working: { dot: 'running', tone: 'dim' },
  checking: { dot: 'running', tone: 'dim' },
  blocked: { dot: 'waiting', tone: 'asking' },
  failed: { dot: 'failed', tone: 'bad' },
  cancelled: { dot: 'idle', tone: 'dim' },
  passed: { dot: 'done', tone: 'good' },
  merged: { dot: 'idle', tone: 'dim' },
};

/** Returns a task's dot, colour and label. An attempt can wait for approval only once the user has written to it. */
export function useMark({ status, attempts, limit }: Task) {
  const asks = useSessionList(({ nodes }) => nodes.get(attempts.at(-1)?.sessionId ?? '')?.status === 'waiting');
  if (status === 'working' && asks) return { ...marks.blocked, word: 'needs you' };
  const number = attempts.filter(({ check }) => check).length + 1;
  return { ...marks[status], word: status === 'working' ? `try ${number}/${limit}` : status };
}
