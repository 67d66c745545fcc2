// Comments on lines of the diff, which wait with their session until they are sent.
import type { LineComment } from '../../src/protocol/line-comments.ts';
import type { DiffLine } from '../code/diff-lines.ts';
import { call } from '../state/bridge.ts';
import { remember, useView } from '../state/view.ts';

const none: LineComment[] = [];
const commentsOf = (sessionId: string) => useView.getState()[`comments:${sessionId}`] ?? none;
const store = (sessionId: string, comments: LineComment[]) =>
  remember(`comments:${sessionId}`, comments.length > 0 ? comments : undefined);

export const useComments = (sessionId: string): LineComment[] =>
  useView((view) => view[`comments:${sessionId}`] ?? none);

export const isWritten = ({ text }: LineComment): boolean => text.trim() !== '';

export function saveComment(sessionId: string, comment: LineComment): void {
  const before = commentsOf(sessionId);
  const at = before.findIndex(({ id }) => id === comment.id);
  store(sessionId, at < 0 ? [...before, comment] : before.with(at, comment));
}

export function removeComments(sessionId: string, removed: LineComment[]): void {
  store(
    sessionId,
    commentsOf(sessionId).filter((comment) => !removed.includes(comment)),
  );
}

const onSide = (lines: DiffLine[], removed: boolean) =>
  lines.filter(({ kind }) => kind !== 'remark' && (kind === 'removed') === removed);

/** `lines` are those of the hunk. With `extend`, the latest comment is stretched to the line, if it is in that hunk. */
export function commentOn(sessionId: string, path: string, lines: DiffLine[], line: DiffLine, extend: boolean): void {
  const removed = line.kind === 'removed';
  const side = onSide(lines, removed);
  const latest = commentsOf(sessionId).at(-1);
  const isNear =
    latest?.path === path && latest.removed === removed && side.some(({ number }) => number === latest.from);
  const stretched = extend && isNear ? latest : undefined;
  const ends = [line.number ?? 0, ...(stretched ? [stretched.from, stretched.to] : [])];
  const [from, to] = [Math.min(...ends), Math.max(...ends)];
  const code = side.filter(({ number = 0 }) => number >= from && number <= to).map(({ text }) => text);
  saveComment(sessionId, { id: crypto.randomUUID(), text: '', ...stretched, path, removed, from, to, code });
}

/** The line that a comment hangs under. Edits move lines, so it is the nearest with the same text. */
export function anchorOf({ removed, to, code }: LineComment, lines: DiffLine[]): DiffLine | undefined {
  const distance = ({ number = 0 }: DiffLine) => Math.abs(number - to);
  return onSide(lines, removed)
    .filter(({ text }) => text === code.at(-1))
    .sort((a, b) => distance(a) - distance(b))[0];
}

export const placeOf = ({ path, from, to }: LineComment): string => `${path}:${from}${to > from ? `-${to}` : ''}`;

const longestQuote = 400;

function quoted(comment: LineComment): string {
  const quote = comment.code.map((line) => `> ${comment.removed ? '- ' : ''}${line.slice(0, longestQuote)}`);
  return [placeOf(comment), ...quote, '', comment.text.trim()].join('\n');
}

/** As one message, which waits for a running turn. They are cleared only once it is stored. */
export async function sendComments(sessionId: string): Promise<void> {
  const comments = commentsOf(sessionId);
  const inOrder = comments.filter(isWritten).sort((a, b) => a.path.localeCompare(b.path) || a.from - b.from);
  await call('session.send', { sessionId, text: inOrder.map(quoted).join('\n\n'), delivery: 'queue' });
  removeComments(sessionId, comments);
}
