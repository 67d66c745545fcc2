// What the list and the diff say of a scope as a whole.
import { FileDiff } from 'lucide-react';
import type { Scope } from '../../src/protocol/events/changes.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { DiffCounts } from '../code/diff-view.tsx';
import { LinkButton } from '../controls/buttons.tsx';
import { Callout, LoadingOrError } from '../controls/callout.tsx';
import { Empty } from '../controls/empty.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { GapNotes, named } from './revert-preview.tsx';
import { type Review, showChanges, useScopes } from './review-choice.ts';

const nothingIn: Partial<Record<Scope['type'], string>> = {
  turn: 'Nothing to review in this turn.',
  uncommitted: 'Nothing is uncommitted.',
  branch: 'This branch has no changes yet.',
};

export function ScopeTotal({ review: { changes, paths } }: { review: Review }) {
  if (!changes?.files.length) return null;
  return (
    <small className="figure dim review-total">
      {counted(changes.files.length, 'file')}{' '}
      {paths || changes.more.length > 0 ? 'shown' : <DiffCounts diffs={changes.files} />}
    </small>
  );
}

export function ScopeNotes({ review: { sessionId, choice, scope, paths, changes, problem } }: { review: Review }) {
  const hasBranch = useScopes(sessionId)?.some(({ value }) => value === 'branch');
  if (!changes) return <LoadingOrError problem={problem} />;
  const { files, more, committed, secret, remark } = changes;
  const nothing = nothingIn[scope.type] ?? (committed && 'All of this session’s changes are committed.');
  return (
    <>
      {remark && <Callout level="info" text={remark} />}
      <GapNotes {...changes} />
      {files.length === 0 &&
        (nothing ? (
          <p className="dim">{nothing}</p>
        ) : (
          <Empty icon={FileDiff} title="No changes to review">
            Files that the agent changes appear here, for you to keep, revert or comment on.
          </Empty>
        ))}
      {committed && (
        <small className="row">
          <span className="grow clip dim">
            Committed: <ExactText text={named(committed)} />
          </span>
          <LinkButton onClick={() => showChanges({ choice: 'all' })}>Show</LinkButton>
        </small>
      )}
      {files.length === 0 && scope.type === 'session' && hasBranch && (
        <small>
          <LinkButton onClick={() => showChanges({ choice: 'branch' })}>Review the branch</LinkButton>
        </small>
      )}
      {secret && secret.length > 0 && (
        <small className="dim">
          Changed, but secret and not shown: <ExactText text={named(secret)} />
        </small>
      )}
      {paths && <LinkButton onClick={() => showChanges({ choice })}>Back to the first files</LinkButton>}
      {more.length > 0 && (
        <LinkButton onClick={() => showChanges({ choice, paths: more })}>Next files ({more.length} more)</LinkButton>
      )}
    </>
  );
}
