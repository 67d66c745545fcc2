import './changes.css';
import { LinkButton } from '../controls/buttons.tsx';
import { FileList } from './file-list.tsx';
import { NextSteps } from './next-steps.tsx';
import { useChangesCount, useReview } from './review-choice.ts';
import { ScopeMenu } from './scope-menu.tsx';
import { ScopeNotes, ScopeTotal } from './scope-notes.tsx';
import { showDiff } from './show-diff.tsx';
import { aboutYours } from './writers.ts';

const showFile = (path: string) => showDiff({ path });

export function ChangesPanel({ sessionId }: { sessionId?: string }) {
  const review = useReview(sessionId);
  const files = review.changes?.files ?? [];
  return (
    <>
      <div className="row panel-bar changes-bar">
        <ScopeMenu review={review} />
        {files.length > 0 && <LinkButton onClick={() => showDiff({})}>Open beside the session</LinkButton>}
      </div>
      <div className="stack changes-notes">
        <ScopeNotes review={review} />
      </div>
      <FileList files={files} warned={review.warned} onPick={showFile} />
      <ScopeTotal review={review} />
      {files.some(({ writers }) => writers?.includes('user')) && <small className="dim">{aboutYours}</small>}
      <NextSteps sessionId={sessionId} scope={review.scope} />
    </>
  );
}

/** The number of files that the session has changed and not committed, for the tab. */
export function ChangesCount({ sessionId }: { sessionId?: string }) {
  const { value } = useChangesCount(sessionId);
  return value ? <span className="figure"> {value}</span> : null;
}
