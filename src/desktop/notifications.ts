import path from 'node:path';
import { Notification } from 'electron';
import { isUnderWay, type Task, type TaskStatus } from '../protocol/events/tasks.ts';
import type { TerminalInfo } from '../protocol/terminals.ts';
import type { SessionStatus, SessionSummary } from '../protocol/views/session-state.ts';
import type { Windows } from './windows.ts';

const news: Partial<Record<SessionStatus, string>> = { idle: 'Finished', waiting: 'Needs you', failed: 'Failed' };

interface News {
  project: string;
  headline?: string;
  body: string;
  /** What a click opens. */
  sessionId?: string;
  /** Whether someone who looks at this session can see the news. */
  isOnShow(open?: string): boolean;
}

/** Keep the result: a notification that is collected no longer hears its click. */
function announce(windows: Windows, { project, headline, body, sessionId, isOnShow }: News): Notification | undefined {
  const window = windows.ofProject(project);
  if (!window || (window.browser.isFocused() && isOnShow(window.sessionId))) return undefined;
  const notification = new Notification({ title: `${headline}: ${path.basename(project)}`, body });
  notification.on('click', () => {
    const target = windows.ofProject(project);
    target?.raise();
    if (sessionId) target?.push({ channel: 'reveal', sessionId });
  });
  notification.show();
  return notification;
}

/**
 * Returns a listener for sessions, which tells the user when one out of sight stops running.
 * A sub-agent's end is its parent's business, so only its questions are news.
 */
export function notifier(windows: Windows, isWanted: () => boolean): (session: SessionSummary) => void {
  const running = new Set<string>();
  /** The latest for each session. */
  const shown = new Map<string, Notification>();
  const parents = new Map<string, string>();
  /** A sub-agent's question also shows in every session above it. */
  const showsIn = (id: string | undefined, open: string | undefined): boolean =>
    id !== undefined && (id === open || showsIn(parents.get(id), open));

  return ({ id, parentId, project, title, status, taskId }) => {
    if (parentId) parents.set(id, parentId);
    const wasRunning = running.delete(id);
    if (status === 'running') running.add(id);
    if (status === 'running' || ((parentId || taskId) && status !== 'waiting')) {
      shown.get(id)?.close();
      shown.delete(id);
      return;
    }
    if (!wasRunning || !isWanted()) return;
    const isOnShow = (open?: string) => showsIn(id, open);
    const notification = announce(windows, { project, headline: news[status], body: title, sessionId: id, isOnShow });
    if (!notification) return;
    shown.set(id, notification);
    const browser = windows.ofProject(project)?.browser;
    if (status === 'waiting' && browser?.isFocused() === false) browser.flashFrame(true);
  };
}

/** Returns a listener for a project's terminals, which tells the user when a prompt is left to them. */
export function promptNotifier(
  windows: Windows,
  isWanted: () => boolean,
): (project: string, terminals: TerminalInfo[]) => void {
  const told = new Map<string, Notification | undefined>();

  return (project, terminals) => {
    for (const { id, sessionId, waitsFor } of terminals) {
      if (waitsFor !== 'user') {
        told.get(id)?.close();
        told.delete(id);
      } else if (!told.has(id) && isWanted()) {
        const body = 'A command waits for you to type.';
        const isOnShow = (open?: string) => open === sessionId;
        told.set(id, announce(windows, { project, headline: news.waiting, body, sessionId, isOnShow }));
      }
    }
  };
}

const taskNews: Partial<Record<TaskStatus, string>> = {
  passed: 'Task passed',
  failed: 'Task failed',
  blocked: 'Task blocked',
};

/** Returns a listener for a project's tasks, which tells the user when one comes to rest by itself. */
export function taskNotifier(windows: Windows, isWanted: () => boolean): (project: string, tasks: Task[]) => void {
  const underWay = new Set<string>();
  const shown = new Map<string, Notification>();

  return (project, tasks) => {
    for (const task of tasks) {
      const wasUnderWay = underWay.delete(task.id);
      if (isUnderWay(task)) underWay.add(task.id);
      const headline = taskNews[task.status];
      if (!wasUnderWay || !headline || !isWanted()) continue;
      const sessionId = task.attempts.at(-1)?.sessionId;
      const isOnShow = (open?: string) => open !== undefined && open === sessionId;
      const notification = announce(windows, { project, headline, body: task.title, sessionId, isOnShow });
      if (notification) shown.set(task.id, notification);
    }
  };
}
