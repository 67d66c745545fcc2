import { memo, type ReactNode, use, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import type { Warning } from '../../../src/protocol/audit.ts';
import type { ChangedFile, Scope } from '../../../src/protocol/events/changes.ts';
import type { LineComment } from '../../../src/protocol/text/line-comments.ts';
import type { DiffLine } from '../../code/diff-lines.ts';
import { ErrorText } from '../../controls/callout.tsx';
import type { LineThread } from '../../pull-requests/line-threads.tsx';
import { refresh, useEngineQuery } from '../../state/use-engine-query.ts';
import { CommentBox } from './comment-box.tsx';
import { anchorOf } from './comments.ts';
import { Gap } from './gap.tsx';
import { FileFacts, FileHead, HunkHead } from './heads.tsx';
import { Images } from './images.tsx';
import { LineBlock } from './line-block.tsx';
import { bringToTop, type Place } from './moving.ts';
import { type DiffRow, diffRows, type Layout, type Range } from './rows.ts';
import { Scroller, WhenNear } from './when-near.tsx';

interface FileDiffProps {
  sessionId?: string;
  scope: Scope;
  file: ChangedFile;
  layout: Layout;
  viewed: boolean;
  warnings?: Warning[];
  comments?: LineComment[];
  notes?: LineThread[];
  /** Set when a link leads into this file. Each new object is another visit. */
  place?: Place;
}

const [headHeight, lineHeight] = [33, 19];
const longDiff = 1000;

const opensByItself = ({ change, added, removed }: ChangedFile) => change !== 'deleted' && added + removed <= longDiff;

const lineAt = (lines: DiffLine[], { line, removed = false }: Place) =>
  lines.find(({ kind, number }) => kind !== 'remark' && number === line && (kind === 'removed') === removed);

/** Reads the two whole files once they are needed, and again when the diff changes. */
function useSides({ sessionId, scope, file: { path, movedFrom, version } }: FileDiffProps, needed: boolean) {
  const read = useEngineQuery('changes.sides', needed && { sessionId, scope, path, movedFrom }, { keepPrevious: true });
  const readVersion = read.value?.version;
  useEffect(() => {
    if (readVersion && readVersion !== version) refresh('changes.sides');
  }, [readVersion, version]);
  return read;
}

function FileBody(props: FileDiffProps & { revealed: Range[]; onReveal(range: Range): void }) {
  const { sessionId, scope, file, layout, comments = [], notes = [], place, revealed, onReveal } = props;
  const list = use(Scroller);
  const { value: sides, problem } = useSides(props, Boolean(file.image) || revealed.length > 0);
  const oldText = sides?.before?.text;
  const rows = useMemo(
    () => diffRows(file, layout, { revealed, oldLines: oldText?.replace(/\n$/, '').split('\n') }),
    [file, layout, revealed, oldText],
  );
  const lines = useMemo(() => [...new Set(rows.map((row) => (row.kind === 'lines' ? row.lines : [])))].flat(), [rows]);
  const sought = place && lineAt(lines, place);

  const under = new Map<DiffLine | undefined, ReactNode[]>();
  const put = (line: DiffLine | undefined, node: ReactNode) => under.set(line, [...(under.get(line) ?? []), node]);
  for (const note of notes)
    put(
      // A removed line has its number in the base's file, which only the branch's diff compares with.
      note.removed && scope.type !== 'branch' ? undefined : lineAt(lines, note),
      <div key={note.id} className="line-note">
        {note.content}
      </div>,
    );
  for (const comment of comments) {
    const anchor = anchorOf(comment, lines);
    put(anchor, <CommentBox key={comment.id} sessionId={sessionId} comment={comment} anchor={anchor} />);
  }

  const draw = (row: DiffRow, index: number) => {
    if (row.kind === 'hunk')
      return <HunkHead key={row.key} sessionId={sessionId} scope={scope} file={file} row={row} />;
    if (row.kind === 'gap') {
      const reveal = (range: Range) => {
        // The button is about to go, and the keys must keep working.
        list?.focus({ preventScroll: true });
        onReveal(range);
      };
      return <Gap key={row.key} row={row} onReveal={reveal} />;
    }
    const own = row.pairs.flatMap(({ left, right }) => [left ?? [], right ?? []].flat());
    const hasNotes = own.some((line) => under.has(line));
    const isSought = sought !== undefined && own.includes(sought);
    return (
      <WhenNear key={row.key} estimate={row.pairs.length * lineHeight} always={hasNotes || isSought || index < 3}>
        <LineBlock
          sessionId={sessionId}
          path={file.path}
          row={row}
          under={hasNotes ? under : undefined}
          sought={isSought ? sought : undefined}
        />
      </WhenNear>
    );
  };
  return (
    <>
      {under.get(undefined)}
      <ErrorText text={problem} />
      {sides && revealed.length > 0 && oldText === undefined && (
        <ErrorText text="The unchanged lines of this file cannot be shown." />
      )}
      {file.image && sides && <Images path={file.path} sides={sides} />}
      {rows.map(draw)}
    </>
  );
}

/** It holds what the user has unfolded in one file, even while that file is far from the view and not drawn. */
export const FileDiff = memo(function FileDiff(props: FileDiffProps) {
  const { sessionId, scope, file, viewed, warnings, comments, notes, place } = props;
  const list = use(Scroller);
  const section = useRef<HTMLElement>(null);
  const [revealed, setRevealed] = useState<Range[]>([]);
  const [fold, setFold] = useState<{ viewed: boolean; place?: Place; open?: boolean }>({ viewed });
  if (fold.viewed !== viewed) setFold({ viewed, place: fold.place });
  else if (place && fold.place !== place) setFold({ viewed, place, open: true });
  const remarks = (comments?.length ?? 0) + (notes?.length ?? 0);
  const open = fold.open ?? (!viewed && (remarks > 0 || opensByItself(file)));

  useLayoutEffect(() => {
    if (!place || !list || !section.current) return;
    bringToTop(list, section.current);
    const line = section.current.querySelector('.sought');
    if (line) bringToTop(list, line);
  }, [place, list]);

  const shownLines = open ? file.hunks.reduce((sum, { lines }) => sum + lines.length + 3, 2) : 0;
  return (
    <section ref={section} className="diff-file" data-path={file.path}>
      <WhenNear
        estimate={headHeight + shownLines * lineHeight}
        always={Boolean(place) || (open && remarks + revealed.length > 0)}
      >
        <FileHead
          sessionId={sessionId}
          scope={scope}
          file={file}
          viewed={viewed}
          open={open}
          remarks={remarks}
          onToggle={() => setFold({ ...fold, open: !open })}
        />
        <FileFacts sessionId={sessionId} scope={scope} file={file} warnings={warnings} brief={viewed && !open} />
        {open && <FileBody {...props} revealed={revealed} onReveal={(range) => setRevealed([...revealed, range])} />}
      </WhenNear>
    </section>
  );
});
