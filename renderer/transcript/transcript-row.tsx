import { memo } from 'react';
import { shallow } from 'zustand/shallow';
import type { Warning } from '../../src/protocol/audit.ts';
import type { ShownRow } from '../../src/protocol/views/transcript-rows.ts';
import { ApprovalView } from '../approval/approval-view.tsx';
import { CheckRow } from '../audit/check-row.tsx';
import { isOpen, Warnings } from '../audit/warning-view.tsx';
import { Callout } from '../controls/callout.tsx';
import { ErrorBoundary } from '../controls/error-boundary.tsx';
import { tokens } from '../controls/figures.ts';
import { HookView } from '../extensions/hook-view.tsx';
import { Proposal } from '../memory/proposal.tsx';
import { CommitMarker, RevertMarker, RewindMarker } from '../rewind/markers.tsx';
import { AgentCard } from '../sub-agents/agent-card.tsx';
import { Answer, Aside, Brief } from './messages.tsx';
import { NarrationRow } from './narration-row.tsx';
import { ReadsRow } from './reads-row.tsx';
import { Failure, Interruption } from './turn-end.tsx';
import { UserMessage } from './user-message.tsx';

function contentOf(row: ShownRow, warnings: Warning[]) {
  switch (row.kind) {
    case 'user':
      return <UserMessage row={row} />;
    case 'brief':
      return <Brief text={row.text} />;
    case 'narration':
      return <NarrationRow group={row} warnings={warnings} />;
    case 'reads':
      return <ReadsRow groups={row.groups} warnings={warnings} />;
    case 'answer': {
      const doubted = warnings.filter(isOpen).flatMap(({ quote, subAgent }) => (quote && !subAgent ? quote : []));
      return <Answer text={row.text} seq={Number.parseInt(row.key, 10)} doubted={doubted} />;
    }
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
    case 'check':
      return <CheckRow ran={row.ran} />;
    case 'agent':
      return <AgentCard agent={row.agent} report={row.report} warnings={[]} />;
    case 'memory':
      return <Proposal proposed={row.proposed} />;
    case 'interrupted':
      return <Interruption rowKey={row.key} />;
    case 'failed':
      return <Failure rowKey={row.key} problem={row.problem} />;
  }
}

/** A row of reads is rebuilt at each change, so it is compared by its groups, which keep their identity. */
const isSame = (one: ShownRow, other: ShownRow) =>
  one === other || (one.kind === 'reads' && other.kind === 'reads' && shallow(one.groups, other.groups));

interface TranscriptRowProps {
  row: ShownRow;
  warnings?: Warning[];
  revealed: boolean;
}

export const TranscriptRow = memo(
  ({ row, warnings = [], revealed }: TranscriptRowProps) => (
    <div className={`column transcript-row is-${row.kind}`} data-row={row.key} data-revealed={revealed || undefined}>
      <ErrorBoundary>
        {contentOf(row, warnings)}
        {/* A row of calls puts each warning under its own call. */}
        {row.kind !== 'narration' && row.kind !== 'reads' && <Warnings warnings={warnings} />}
      </ErrorBoundary>
    </div>
  ),
  (before, after) =>
    before.revealed === after.revealed && isSame(before.row, after.row) && shallow(before.warnings, after.warnings),
);
