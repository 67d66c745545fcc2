import { memo } from 'react';
import { shallow } from 'zustand/shallow';
import type { ShownRow } from '../../src/protocol/views/transcript-rows.ts';
import { ApprovalView } from '../approval/approval-view.tsx';
import { Callout } from '../controls/callout.tsx';
import { ErrorBoundary } from '../controls/error-boundary.tsx';
import { tokens } from '../controls/figures.ts';
import { HookView } from '../extensions/hook-view.tsx';
import { CommitMarker, RevertMarker, RewindMarker } from '../rewind/markers.tsx';
import { Answer, Aside, Brief } from './messages.tsx';
import { NarrationRow } from './narration-row.tsx';
import { ReadsRow } from './reads-row.tsx';
import { Failure, Interruption } from './turn-end.tsx';
import { UserMessage } from './user-message.tsx';

function contentOf(row: ShownRow) {
  switch (row.kind) {
    case 'user':
      return <UserMessage row={row} />;
    case 'brief':
      return <Brief text={row.text} />;
    case 'narration':
      return <NarrationRow group={row} />;
    case 'reads':
      return <ReadsRow groups={row.groups} />;
    case 'answer':
      return <Answer text={row.text} seq={Number.parseInt(row.key, 10)} />;
    case 'reasoning':
      return <Aside title="Reasoning" text={row.text} />;
    case 'note':
      return <Aside title={`Note to the model: ${row.topic}`} text={row.text} verbatim />;
    case 'notice':
      return <Callout level={row.level} text={row.text} />;
    case 'model':
      return (
        <p className="marker">
          Now using {row.model}, in the {row.dialect} dialect
        </p>
      );
    case 'pruned':
      return <p className="marker">Old tool output set aside, freeing about {tokens(row.tokens)} tokens</p>;
    case 'compacted':
      return (
        <p className="marker">
          The summary now stands in for about {tokens(row.tokens)} tokens of earlier conversation
        </p>
      );
    case 'rewound':
      return <RewindMarker row={row} />;
    case 'reverted':
      return <RevertMarker row={row} />;
    case 'committed':
      return <CommitMarker row={row} />;
    case 'approval':
      return <ApprovalView approval={row.approval} standalone />;
    case 'hook':
      return (
        <div className="narration aside">
          <HookView run={row.run} />
        </div>
      );
    case 'interrupted':
      return <Interruption rowKey={row.key} />;
    case 'failed':
      return <Failure rowKey={row.key} problem={row.problem} />;
  }
}

/** A row of reads is rebuilt at each change, so it is compared by its groups, which keep their identity. */
const isSame = (one: ShownRow, other: ShownRow) =>
  one === other || (one.kind === 'reads' && other.kind === 'reads' && shallow(one.groups, other.groups));

export const TranscriptRow = memo(
  ({ row, revealed }: { row: ShownRow; revealed: boolean }) => (
    <div className={`column transcript-row is-${row.kind}`} data-row={row.key} data-revealed={revealed || undefined}>
      <ErrorBoundary>{contentOf(row)}</ErrorBoundary>
    </div>
  ),
  (before, after) => before.revealed === after.revealed && isSame(before.row, after.row),
);
