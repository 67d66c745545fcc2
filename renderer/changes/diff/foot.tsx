import { isGitScope } from '../../../src/protocol/events/changes.ts';
import { counted } from '../../../src/protocol/text/figures.ts';
import type { Row } from '../../../src/protocol/views/transcript-rows.ts';
import { closeBeside } from '../../beside/beside.ts';
import { focusComposer } from '../../composer/focus.ts';
import { Button, LinkButton } from '../../controls/buttons.tsx';
import { ExactText } from '../../controls/exact-text.tsx';
import { isNarrow } from '../../narrow/screen.ts';
import { attempt } from '../../state/alert.ts';
import { call } from '../../state/bridge.ts';
import { usePages } from '../../state/pages.ts';
import { useAction } from '../../state/use-action.ts';
import { named } from '../revert-preview.tsx';
import { askToRevert, redo } from '../reverting.tsx';
import type { Review } from '../review-choice.ts';
import { ScopeTotal } from '../scope-notes.tsx';
import { useViewed } from '../viewed.ts';
import { isWritten, sendComments, useComments } from './comments.ts';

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

function Verdicts({ sessionId, review: { scope, changes, paths } }: { sessionId: string; review: Review }) {
  const parts = changes?.files.flatMap((file) => file.parts) ?? [];
  if (parts.length === 0 || isGitScope(scope)) return null;
  const allKept = parts.every(({ kept }) => kept);
  const keepAll = () => call('changes.keep', { sessionId, scope, ids: parts.map(({ id }) => id), kept: !allKept });
  return (
    <>
      <Button needs="changes.revert" onClick={() => askToRevert({ sessionId, scope }, 'Revert all of these changes?')}>
        Revert all…
      </Button>
      <Button onClick={() => attempt(keepAll())}>
        {allKept ? 'Keep none' : paths || changes?.more.length ? 'Keep these' : 'Keep all'}
      </Button>
    </>
  );
}

export function DiffFoot({ review }: { review: Review }) {
  const { sessionId, changes } = review;
  const written = useComments(sessionId).filter(isWritten).length;
  const comments = counted(written, 'comment');
  const isViewed = useViewed();
  const viewed = changes?.files.filter(isViewed).length ?? 0;
  const { busy: sending, run } = useAction({ alertOnFailure: true });
  const send = async () => {
    await sendComments(sessionId);
    if (isNarrow()) closeBeside();
    if (!sessionId) focusComposer();
  };
  return (
    <div className="review-foot">
      {sessionId && <LatestRevert sessionId={sessionId} />}
      <span className="row grow">
        <ScopeTotal review={review} />
        {viewed > 0 && <small className="figure dim">{viewed} viewed</small>}
      </span>
      {sessionId && <Verdicts sessionId={sessionId} review={review} />}
      {written > 0 && (
        <Button primary disabled={sending} onClick={() => run(send)}>
          {sessionId ? `Send ${comments}` : `Add ${comments} to the message`}
        </Button>
      )}
    </div>
  );
}
