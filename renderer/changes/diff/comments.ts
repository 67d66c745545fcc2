// Comments on lines of the diff are stored with their session until they are sent.

import { type LineComment, type NumberedLine, shifted, shiftOf } from '../../../src/protocol/text/line-comments.ts';
import type { DiffLine } from '../../code/diff-lines.ts';
import { call } from '../../state/bridge.ts';
import { addToDraft, remember, useView } from '../../state/view.ts';

const none: LineComment[] = [];
const keyOf = (sessionId = 'new') => `comments:${sessionId}` as const;
const commentsOf = (sessionId?: string) => useView.getState()[keyOf(sessionId)] ?? none;
const store = (sessionId: string | undefined, comments: LineComment[]) =>
  remember(keyOf(sessionId), comments.length > 0 ? comments : undefined);

export const useComments = (sessionId: string | undefined): LineComment[] =>
  useView((view) => view[keyOf(sessionId)] ?? none);

export const isWritten = ({ text }: LineComment): boolean => text.trim() !== '';

export function saveComment(sessionId: string | undefined, comment: LineComment): void {
  const before = commentsOf(sessionId);
  const at = before.findIndex(({ id }) => id === comment.id);
  store(sessionId, at < 0 ? [...before, comment] : before.with(at, comment));
}

export function removeComments(sessionId: string | undefined, removed: LineComment[]): void {
  store(
    sessionId,
    commentsOf(sessionId).filter((comment) => !removed.includes(comment)),
  );
}

const onSide = (lines: DiffLine[], removed: boolean) =>
  lines.filter(({ kind }) => kind !== 'remark' && (kind === 'removed') === removed);

const numbered = (lines: DiffLine[]): NumberedLine[] =>
  onSide(lines, false).map(({ number = 0, text }) => ({ number, text }));

const linesAround = 3;

/** `lines` are those of the hunk. With `extend`, the latest comment is stretched to the line, if it is in that hunk. */
export function commentOn(
  sessionId: string | undefined,
  path: string,
  lines: DiffLine[],
  line: DiffLine,
  extend: boolean,
): void {
  const removed = line.kind === 'removed';
  const side = onSide(lines, removed);
  const last = commentsOf(sessionId).at(-1);
  const latest = last && placed(last, anchorOf(last, lines));
  const isNear =
    latest?.path === path && latest.removed === removed && side.some(({ number }) => number === latest.from);
  const stretched = extend && isNear ? latest : undefined;
  const ends = [line.number ?? 0, ...(stretched ? [stretched.from, stretched.to] : [])];
  const [from, to] = [Math.min(...ends), Math.max(...ends)];
  const code = side.filter(({ number = 0 }) => number >= from && number <= to).map(({ text }) => text);
  const first = lines.findIndex((one) => side.includes(one) && one.number === from);
  const end = lines.findLastIndex((one) => side.includes(one) && one.number === to) + 1;
  const [above, below] = [numbered(lines.slice(0, first)), numbered(lines.slice(end))];
  const around = [...above.slice(-linesAround), ...below.slice(0, linesAround)];
  saveComment(sessionId, { id: crypto.randomUUID(), text: '', ...stretched, path, removed, from, to, code, around });
}

/** Finds the line to show a comment under. Edits move lines, so this is the nearest one with the same text. */
export function anchorOf(comment: LineComment, lines: DiffLine[]): DiffLine | undefined {
  const { removed, to, code } = shifted(comment, shiftOf(comment, numbered(lines)));
  const distance = ({ number = 0 }: DiffLine) => Math.abs(number - to);
  return onSide(lines, removed)
    .filter(({ text }) => text === code.at(-1))
    .sort((a, b) => distance(a) - distance(b))[0];
}

/** Renumbers a comment so that it ends on the line that it is shown under. */
export const placed = (comment: LineComment, anchor?: DiffLine): LineComment =>
  shifted(comment, (anchor?.number ?? comment.to) - comment.to);

export const placeOf = ({ path, from, to }: LineComment): string => `${path}:${from}${to > from ? `-${to}` : ''}`;

const longestQuote = 400;

function quoted(comment: LineComment): string {
  const quote = comment.code.map((line) => `> ${comment.removed ? '- ' : ''}${line.slice(0, longestQuote)}`);
  return [placeOf(comment), ...quote, '', comment.text.trim()].join('\n');
}

/** Renumbers a comment to where its lines are in the file now, even if the diff no longer shows them. */
async function upToDate(sessionId: string | undefined, comment: LineComment): Promise<LineComment> {
  const file = await call('file.read', { sessionId, path: comment.path }).catch(() => undefined);
  const lines = file?.text.split(/\r?\n/).map((text, at) => ({ number: at + 1, text }));
  return shifted(comment, shiftOf(comment, lines ?? []));
}

/**
 * Sends all comments as one queued message, and clears them only once the engine has stored it. With no session, they
 * are added to the message that will start one.
 */
export async function sendComments(sessionId: string | undefined): Promise<void> {
  const comments = commentsOf(sessionId);
  const written = await Promise.all(comments.filter(isWritten).map((comment) => upToDate(sessionId, comment)));
  const inOrder = written.sort((a, b) => a.path.localeCompare(b.path) || a.from - b.from);
  const text = inOrder.map(quoted).join('\n\n');
  if (sessionId) await call('session.send', { sessionId, text, delivery: 'queue' });
  else addToDraft(sessionId, text);
  removeComments(sessionId, comments);
}
