import { useCallback, useEffect, useState } from 'react';
import { describeFlag, type Flag, type MergeReview as Review } from '../../src/protocol/events/tasks.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { DiffCounts, DiffView } from '../code/diff-view.tsx';
import { Button } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { call } from '../state/bridge.ts';
import { useAction } from '../state/use-action.ts';

interface MergeReviewProps {
  sessionId: string;
  flags?: Flag[];
  /** It is called when the work is merged or handed to an agent, or when the user leaves the review. */
  onDone(): void;
}

export function MergeReview({ sessionId, flags = [], onDone }: MergeReviewProps) {
  const [review, setReview] = useState<Review>();
  const { run, busy, problem } = useAction();
  const load = useCallback(
    () => run(async () => setReview(await call('worktree.review', { sessionId }))),
    [run, sessionId],
  );
  useEffect(load, [load]);
  const { diffs = [], conflicts = [], inTheWay = [], cautions = [], unchecked, omitted = 0, token = '' } = review ?? {};
  const again = <Button onClick={load}>Review again</Button>;
  const resolve = () => run(() => call('worktree.resolve', { sessionId }).then(onDone));
  const merge = () => run(() => call('worktree.merge', { sessionId, token, unchecked }).then(onDone));
  return (
    <section className="sheet-page" aria-label="Review">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll the diffs. */}
      <div className="stack sheet-body" tabIndex={0}>
        {!review && !problem && <p className="dim">Comparing with your branch…</p>}
        {cautions.map((text) => (
          <Callout key={text} level="warning" text={text} />
        ))}
        {conflicts.length > 0 && (
          <Callout
            level="warning"
            text={`This conflicts with ${review?.into} in ${conflicts.join(', ')}. Your branch has not been touched.`}
          >
            <Button disabled={busy} onClick={resolve}>
              Have an agent resolve it
            </Button>
          </Callout>
        )}
        {inTheWay.length > 0 && (
          <Callout
            level="warning"
            text={`You have uncommitted changes in ${inTheWay.join(', ')}. Commit or stash them first.`}
          >
            {again}
          </Callout>
        )}
        {flags.map((flag) => (
          <Callout key={flag.kind} level="warning" text={describeFlag(flag)} />
        ))}
        {review && diffs.length + conflicts.length === 0 && (
          <p className="dim">There is nothing here that {review.into} lacks.</p>
        )}
        {diffs.map((diff) => (
          <div key={diff.path} className="review-file">
            <DiffView diff={diff} subject="" />
          </div>
        ))}
        {omitted > 0 && <p className="dim">And {counted(omitted, 'more file')}, not shown.</p>}
      </div>
      <footer className="sheet-foot">
        {problem && (
          <Callout level="error" text={problem.message}>
            {again}
          </Callout>
        )}
        <div className="row">
          {diffs.length + omitted > 0 && (
            <>
              <small className="dim">{counted(diffs.length + omitted, 'file')}</small>
              <DiffCounts diffs={diffs} />
            </>
          )}
          <span className="grow" />
          <Button onClick={onDone}>Not now</Button>
          <Button
            primary={!unchecked}
            disabled={busy || diffs.length === 0 || conflicts.length + inTheWay.length > 0}
            onClick={merge}
          >
            {review ? `Merge into ${review.into}${unchecked ? ' anyway' : ''}` : 'Merge'}
          </Button>
        </div>
      </footer>
    </section>
  );
}
