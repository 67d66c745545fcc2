// The files attached to a draft. `owner` is the session's id, or undefined for a new session.
import type { Attachment } from '../../src/protocol/events/attachments.ts';
import { remember, useView } from './view.ts';

const none: Attachment[] = [];
const keyOf = (owner: string | undefined) => `attachments:${owner ?? 'new'}` as const;
const isAmong = (others: Attachment[], { blob, name }: Attachment) =>
  others.some((other) => other.blob === blob && other.name === name);

export const attachmentsOf = (owner: string | undefined): Attachment[] => useView.getState()[keyOf(owner)] ?? none;

export const useAttachments = (owner: string | undefined): Attachment[] =>
  useView((view) => view[keyOf(owner)] ?? none);

export function addAttachments(owner: string | undefined, added: Attachment[]): void {
  const before = attachmentsOf(owner);
  const fresh = added.filter((attachment) => !isAmong(before, attachment));
  if (fresh.length > 0) remember(keyOf(owner), [...before, ...fresh]);
}

export function removeAttachments(owner: string | undefined, removed: Attachment[]): void {
  const kept = attachmentsOf(owner).filter((attachment) => !isAmong(removed, attachment));
  remember(keyOf(owner), kept.length > 0 ? kept : undefined);
}
