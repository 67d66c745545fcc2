// What the window remembers for its project across reloads and restarts.

import { create } from 'zustand';
import type { Attachment } from '../../src/protocol/events/attachments.ts';
import type { TaskDraft } from '../../src/protocol/events/tasks.ts';
import type { LineComment } from '../../src/protocol/text/line-comments.ts';
import type { Detail } from '../../src/protocol/views/transcript-rows.ts';
import { attempt } from './alert.ts';
import { call } from './bridge.ts';

interface View {
  session?: string;
  detail?: Detail;
  sidebarHidden?: boolean;
  /** Absent until the user has opened or closed it. */
  sidePanelOpen?: boolean;
  sidePanelTab?: string;
  /** How much of the window's width the session keeps while something stands beside it. */
  sessionShare?: number;
  diffLayout?: 'unified' | 'split';
  /** The scope that the user last chose in the Changes tab. */
  changesScope?: string;
  /** The diffs that are marked as viewed, oldest first, each as its version and its path. */
  viewedFiles?: string[];
  /** The user has opened the terminal pane. It also opens by itself, for a command that is not put away. */
  terminalOpen?: boolean;
  /** The running commands whose pane the user has closed. */
  terminalsPutAway?: string[];
  /** The folders that are open in the Files tab. */
  openFolders?: string[];
  /** The files that were last in the viewer, newest first. */
  recentFiles?: string[];
  /** Sent messages, oldest first. */
  history?: string[];
  /** Sessions that finished while another was shown. */
  unseen?: string[];
  /** What the Usage tab covers. */
  insightsScope?: 'session' | 'project' | 'everything';
  /** The hash of what the project asked for when the user put off trusting it. */
  trustPutOff?: string;
  /** The tasks in the form, which are yet to be started. */
  taskDrafts?: (TaskDraft & { key: string })[];
  /** The size of each pane, in pixels. */
  [size: `size:${string}`]: number | undefined;
  /** Unsent text, by the session or the form that it is for. */
  [draft: `draft:${string}`]: string | undefined;
  /** What is typed into an approval or a queued message, by session, its id and the box. */
  [typed: `waiting:${string}`]: string | undefined;
  /** The files that go with the unsent text, by session. */
  [attachments: `attachments:${string}`]: Attachment[] | undefined;
  /** By session, an unsaved edit of the summary and the revision that it began from. */
  [edit: `summary:${string}`]: { text: string; from: number } | undefined;
  /** By session, the comments on its changes that are yet to be sent. */
  [comments: `comments:${string}`]: LineComment[] | undefined;
  /** By session, where it stood when the user last looked at it. */
  [seen: `seen:${string}`]: { seq: number; steps: number } | undefined;
  /** By session, the last event whose returned text has been put back in the composer. */
  [returned: `returned:${string}`]: number | undefined;
}

export const useView = create<View>(() => ({}));

export async function loadView(): Promise<void> {
  useView.setState((await call('view.load', {})) as View);
}

const saving = new Set<keyof View>();

/** Saves at once, and again afterwards if the value has changed meanwhile, so no timer can lose the last keystroke. */
async function save(key: keyof View): Promise<void> {
  if (saving.has(key)) return;
  saving.add(key);
  const value = useView.getState()[key];
  await call('view.save', { key, value }).finally(() => saving.delete(key));
  if (useView.getState()[key] !== value) await save(key);
}

export function remember<Key extends keyof View>(key: Key, value: View[Key]): void {
  if (useView.getState()[key] === value) return;
  useView.setState((view) => ({ ...view, [key]: value }));
  attempt(save(key));
}

export const useDetail = (): Detail => useView((view) => view.detail ?? 'actions');

/** `owner` names a session or a form. It is undefined for a new session. */
export const draftKey = (owner: string | undefined) => `draft:${owner ?? 'new'}` as const;

/** Puts a text under whatever the user has typed. */
export function addToDraft(owner: string | undefined, text: string): void {
  const texts = [useView.getState()[draftKey(owner)], text].filter((one) => one?.trim());
  remember(draftKey(owner), texts.join('\n\n') || undefined);
}

export function useDraft(owner: string | undefined): [string, (text: string) => void] {
  const key = draftKey(owner);
  return [useView((view) => view[key] ?? ''), (text) => remember(key, text || undefined)];
}

/** The draft of a form that is closed while the draft is undefined, and open otherwise, even if it is empty. */
export function useFormDraft(owner: string): [string | undefined, (text: string | undefined) => void] {
  const key = draftKey(owner);
  return [useView((view) => view[key]), (text) => remember(key, text)];
}
