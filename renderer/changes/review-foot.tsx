import type { ChangedFile } from '../../src/protocol/events/changes.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import type { Row } from '../../src/protocol/views/transcript-rows.ts';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { usePages } from '../state/pages.ts';
import { useAction } from '../state/use-action.ts';
import { isWritten, sendComments, useComments } from './comments.ts';
import { named } from './revert-preview.tsx';
import { askToRevert, redo, type Selection } from './reverting.tsx';

interface ReviewFootProps {
  reviewed: Selection;
  files: ChangedFile[];
  /** More files have changed than are in `files`, and some of those may be kept. */
  paged: boolean;
  onSent(): void;
}

/** A reverted hunk leaves the diff, so its Redo link is shown here until the next message. */
function LatestRevert({ sessionId }: { sessionId: string }) {
  const row = usePages(({ transcript: { rows, reversals } }) => {
    const stands = (row: Row) =>
      row.kind === 'reverted' && !row.undoes && !reversals.some(({ undoes }) => undoes === row.seq);
    return rows.findLast((row) => row.kind === 'user' || stands(row));
  });
  if (row?.kind !== 'reverted') return null;
  return (
    <small className="row latest-revert" role="status">
      <span className="grow clip dim">
        Reverted in <ExactText text={named(row.paths)} />
      </span>
      <LinkButton onClick={() => attempt(redo(sessionId, row.seq))}>Redo</LinkButton>
    </small>
  );
}

export function ReviewFoot({ reviewed, files, paged, onSent }: ReviewFootProps) {
  const { sessionId } = reviewed;
  const comments = useComments(sessionId).filter(isWritten).length;
  const { busy: sending, run } = useAction({ alertOnFailure: true });
  const send = () => run(() => sendComments(sessionId).then(onSent));
  const parts = files.flatMap((file) => file.parts);
  const allKept = parts.every(({ kept }) => kept);
  const keepAll = () => call('changes.keep', { ...reviewed, ids: parts.map(({ id }) => id), kept: !allKept });
  return (
    <div className="review-foot">
      <LatestRevert sessionId={sessionId} />
      {comments > 0 && (
        <Button primary disabled={sending} onClick={send}>
          Send {counted(comments, 'comment')}
        </Button>
      )}
      {files.length > 0 && (
        <div className="row review-verdicts">
          <Button needs="changes.revert" onClick={() => askToRevert(reviewed, 'Revert all of these changes?')}>
            Revert all…
          </Button>
          <Button onClick={() => attempt(keepAll())}>
            {allKept ? 'Keep none' : paged ? 'Keep these' : 'Keep all'}
          </Button>
        </div>
      )}
    </div>
  );
}
