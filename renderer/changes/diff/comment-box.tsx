import { Trash2 } from 'lucide-react';
import { useEffect, useLayoutEffect, useRef } from 'react';
import type { LineComment } from '../../../src/protocol/text/line-comments.ts';
import type { DiffLine } from '../../code/diff-lines.ts';
import { IconButton } from '../../controls/buttons.tsx';
import { ExactCode, ExactText } from '../../controls/exact-text.tsx';
import { onChords } from '../../controls/keys.ts';
import { isWritten, placed, placeOf, removeComments, saveComment } from './comments.ts';

interface CommentBoxProps {
  sessionId?: string;
  comment: LineComment;
  /** The diff line that the comment is shown under. Without one, the comment quotes its code. */
  anchor?: DiffLine;
}

/** The box that had the focus when it was last taken down, and its selection. */
let interrupted: { id: string; start: number; end: number } | undefined;

/** An edit can move a comment to another block of lines. Its new box then takes over from the old one. */
function keepTyping(box: HTMLTextAreaElement, id: string): () => void {
  if (interrupted?.id === id) {
    box.focus({ preventScroll: true });
    box.setSelectionRange(interrupted.start, interrupted.end);
  }
  return () => {
    if (document.activeElement !== box) return;
    interrupted = { id, start: box.selectionStart, end: box.selectionEnd };
    queueMicrotask(() => {
      interrupted = undefined;
    });
  };
}

/** A comment is saved as it is typed, and removed if it is left empty. */
export function CommentBox({ sessionId, comment, anchor }: CommentBoxProps) {
  const unanchored = !anchor;
  const place = placeOf(placed(comment, anchor));
  const box = useRef<HTMLTextAreaElement>(null);
  const isNew = comment.text === '';
  useEffect(() => {
    if (isNew) box.current?.focus({ preventScroll: true });
  }, [isNew]);
  useLayoutEffect(() => (box.current ? keepTyping(box.current, comment.id) : undefined), [comment.id]);
  const remove = () => removeComments(sessionId, [comment]);
  const leave = () => box.current?.closest<HTMLElement>('.review-list')?.focus();
  return (
    <div className="stack line-comment" data-takes-escape>
      <div className="row">
        <small className="grow clip dim">
          <ExactText text={place} />
          {unanchored && ' · not in this diff'}
        </small>
        <IconButton small icon={Trash2} label="Delete the comment" onClick={remove} />
      </div>
      {unanchored && <ExactCode className="clip dim" text={comment.code.at(-1) ?? ''} />}
      <textarea
        ref={box}
        className="field"
        aria-label={`Comment on ${place}`}
        placeholder="What should change here?"
        value={comment.text}
        onChange={(event) => saveComment(sessionId, { ...comment, text: event.target.value })}
        onBlur={() => isWritten(comment) || remove()}
        onKeyDown={onChords({ Escape: leave, 'Mod+Enter': leave })}
      />
    </div>
  );
}
