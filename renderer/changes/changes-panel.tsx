import './changes.css';
import { FileDiff, Maximize2 } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { Scope } from '../../src/protocol/events/changes.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { DiffCounts } from '../code/diff-view.tsx';
import { IconButton, LinkButton } from '../controls/buttons.tsx';
import { LoadingOrError } from '../controls/callout.tsx';
import { ChipMenu, type Choice, Segments } from '../controls/choices.tsx';
import { Empty } from '../controls/empty.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { Modal } from '../modal/modal.tsx';
import { onEvents, useEngineQuery } from '../state/use-engine-query.ts';
import { remember, useView } from '../state/view.ts';
import { NextSteps } from './next-steps.tsx';
import { whenFilesChange } from './refresh.ts';
import { GapNotes, named } from './revert-preview.tsx';
import { showChanges, useReviewChoice } from './review-choice.ts';
import { ReviewFoot } from './review-foot.tsx';
import { ReviewList } from './review-list.tsx';
import type { Layout } from './review-rows.ts';
import { useWarnedFiles } from './warned-files.ts';

const layouts: Choice<Layout>[] = [
  { value: 'unified', label: 'Unified' },
  { value: 'split', label: 'Side by side' },
];

const nothingYet = (
  <Empty icon={FileDiff} title="No changes to review">
    Files that the agent changes appear here, for you to keep, revert or comment on.
  </Empty>
);

function scopeOf(choice: string): Scope {
  if (choice === 'all') return { type: 'since', seq: 0 };
  return choice === 'session' || choice === 'turn' ? { type: choice } : { type: 'turn', seq: Number(choice) };
}

const whenSent = [onEvents('user.message', 'session.rewound')];

function ScopeMenu({
  sessionId,
  value,
  onChange,
}: {
  sessionId: string;
  value: string;
  onChange(choice: string): void;
}) {
  const { value: sent } = useEngineQuery('session.messages', { sessionId }, { refreshOn: whenSent });
  const messages = sent?.filter(({ interjected }) => !interjected) ?? [];
  const turns = messages.map(({ seq, text }, index) => ({
    value: index === messages.length - 1 && value !== String(seq) ? 'turn' : String(seq),
    label: index === messages.length - 1 ? 'Latest turn' : `Turn ${index + 1}`,
    hint: text,
  }));
  const choices = [
    { value: 'session', label: 'Whole session' },
    { value: 'all', label: 'With committed changes' },
    ...turns.reverse(),
  ];
  const shown = choices.find((choice) => choice.value === value)?.label ?? 'One turn';
  return <ChipMenu label="Changes of" value={value} choices={choices} shown={shown} onChange={onChange} />;
}

function Review({ sessionId }: { sessionId: string }) {
  const [wide, setWide] = useState(false);
  const layout = useView((view) => view.diffLayout ?? 'split');
  const { choice, paths } = useReviewChoice();
  const reviewed = { sessionId, scope: scopeOf(choice) };
  const { value: changes, problem } = useEngineQuery(
    'changes.read',
    { ...reviewed, paths },
    { refreshOn: whenFilesChange },
  );
  const warned = useWarnedFiles(sessionId, reviewed.scope);
  const files = useMemo(
    () => (changes?.files ?? []).toSorted((a, b) => Number(warned.has(b.path)) - Number(warned.has(a.path))),
    [changes, warned],
  );
  const paged = Boolean(paths ?? changes?.more.length);

  const tools = (
    <>
      <ScopeMenu sessionId={sessionId} value={choice} onChange={(choice) => showChanges({ choice })} />
      {files.length > 0 && (
        <small className="figure dim">
          {counted(files.length, 'file')} {paged ? 'shown' : <DiffCounts diffs={files} />}
        </small>
      )}
    </>
  );
  const above = changes && (
    <>
      <GapNotes {...changes} />
      {paths && <LinkButton onClick={() => showChanges({ choice })}>Back to the first files</LinkButton>}
      {files.length === 0 &&
        (reviewed.scope.type === 'turn' ? <p className="dim">Nothing to review in this turn.</p> : nothingYet)}
      {changes.committed && (
        <small className="row">
          <span className="grow clip dim">
            Committed: <ExactText text={named(changes.committed)} />
          </span>
          <LinkButton onClick={() => showChanges({ choice: 'all' })}>Show</LinkButton>
        </small>
      )}
    </>
  );
  const below = changes && (
    <>
      {changes.more.length > 0 && (
        <LinkButton onClick={() => showChanges({ choice, paths: changes.more })}>
          Next files ({changes.more.length} more)
        </LinkButton>
      )}
      <small className="dim" hidden={files.length === 0}>
        Not covered: secret files, files over 8 MB, and what a command does to ignored files or outside the project.
      </small>
    </>
  );
  const body = changes ? (
    <>
      <ReviewList
        reviewed={reviewed}
        files={files}
        warned={warned}
        layout={wide ? layout : 'unified'}
        indexed={wide}
        above={above}
        below={below}
      />
      <ReviewFoot reviewed={reviewed} files={files} paged={paged} onSent={() => setWide(false)} />
    </>
  ) : (
    <div className="stack review-end">
      <LoadingOrError problem={problem} />
    </div>
  );
  const wideTools = (
    <>
      {tools}
      <Segments label="Layout" value={layout} choices={layouts} onChange={(next) => remember('diffLayout', next)} />
    </>
  );
  return (
    <div className="pane review">
      <div className="row review-bar">
        {tools}
        <IconButton icon={Maximize2} label="Wide view" onClick={() => setWide(true)} />
      </div>
      {wide ? (
        <Modal size="wide" title="Changes" tools={wideTools} onClose={() => setWide(false)}>
          {body}
        </Modal>
      ) : (
        body
      )}
    </div>
  );
}

export function ChangesPanel({ sessionId }: { sessionId?: string }) {
  const { choice } = useReviewChoice();
  return (
    <>
      {sessionId ? <Review sessionId={sessionId} /> : nothingYet}
      <NextSteps sessionId={sessionId} scope={scopeOf(choice)} />
    </>
  );
}

/** The number of files that the session has changed and not committed, for the tab. */
export function ChangesCount({ sessionId }: { sessionId?: string }) {
  const { value } = useEngineQuery('changes.count', sessionId && { sessionId }, { refreshOn: whenFilesChange });
  return value ? <span className="figure"> {value}</span> : null;
}
