import path from 'node:path';
import { Notification } from 'electron';
import type { SessionStatus, SessionSummary } from '../protocol/session-state.ts';
import type { Windows } from './windows.ts';

const news: Partial<Record<SessionStatus, string>> = { idle: 'Finished', waiting: 'Needs you', failed: 'Failed' };

/**
 * Returns a listener for sessions, which tells the user when one out of sight stops running.
 * A sub-agent's end is its parent's business, so only its questions are news.
 */
export function notifier(windows: Windows, isWanted: () => boolean): (session: SessionSummary) => void {
  const running = new Set<string>();
  /** The latest for each session. One that is collected no longer hears its click. */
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
    const window = windows.ofProject(project);
    if (!wasRunning || !window || !isWanted()) return;
    const focused = window.browser.isFocused();
    if (focused && showsIn(id, window.sessionId)) return;

    const notification = new Notification({ title: `${news[status]}: ${path.basename(project)}`, body: title });
    notification.on('click', () => {
      const target = windows.ofProject(project);
      target?.raise();
      target?.push({ channel: 'reveal', sessionId: id });
    });
    shown.set(id, notification);
    notification.show();
    if (!focused && status === 'waiting') window.browser.flashFrame(true);
  };
}
