import '../code/code.css';
import { Check, TriangleAlert } from 'lucide-react';
import { type ReactNode, useMemo, useRef, useState } from 'react';
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso';
import type { ChangedFile } from '../../src/protocol/events/changes.ts';
import { DiffCounts } from '../code/diff-view.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { CommentBox } from './comment-box.tsx';
import { anchorOf, useComments } from './comments.ts';
import type { Selection } from './reverting.tsx';
import { FileHead, HunkHead } from './review-heads.tsx';
import { ReviewLines } from './review-lines.tsx';
import { type Layout, type ReviewRow, reviewRows } from './review-rows.ts';
import type { WarnedFiles } from './warned-files.ts';

interface ReviewListProps {
  reviewed: Selection;
  files: ChangedFile[];
  warned: WarnedFiles;
  layout: Layout;
  /** Adds a list of the files at the side. */
  indexed: boolean;
  above: ReactNode;
  below: ReactNode;
}

type Ends = { context: { above: ReactNode; below: ReactNode } };
const components = {
  Header: ({ context }: Ends) => <div className="stack review-end">{context.above}</div>,
  Footer: ({ context }: Ends) => <div className="stack review-end">{context.below}</div>,
};

const linesIn = (rows: ReviewRow[], path: string) =>
  [...new Set(rows.map((row) => (row.kind === 'lines' && row.file.path === path ? row.lines : [])))].flat();

function FileIndex({
  files,
  warned,
  onPick,
}: {
  files: ChangedFile[];
  warned: WarnedFiles;
  onPick(file: ChangedFile): void;
}) {
  return (
    <nav className="file-index" aria-label="Changed files">
      {files.map((file) => (
        <button key={file.path} type="button" className="row list-item" title={file.path} onClick={() => onPick(file)}>
          <span className="grow clip">
            <ExactText text={file.path.slice(file.path.lastIndexOf('/') + 1)} />{' '}
            <small className="dim">
              <ExactText text={file.path.slice(0, file.path.lastIndexOf('/') + 1)} />
            </small>
          </span>
          {warned.has(file.path) && <TriangleAlert className="asking" role="img" aria-label="Has a warning" />}
          {file.parts.every(({ kept }) => kept) && <Check className="good" role="img" aria-label="Kept" />}
          <DiffCounts diffs={[file]} />
        </button>
      ))}
    </nav>
  );
}

export function ReviewList({ reviewed, files, warned, layout, indexed, above, below }: ReviewListProps) {
  const { sessionId } = reviewed;
  const list = useRef<VirtuosoHandle>(null);
  const [opened, setOpened] = useState(new Map<string, boolean>());
  const setOpen = ({ path }: ChangedFile, open: boolean) => setOpened(new Map(opened).set(path, open));
  const rows = useMemo(() => reviewRows(files, layout, opened), [files, layout, opened]);
  const comments = useComments(sessionId);
  const anchored = useMemo(
    () => Map.groupBy(comments, (comment) => anchorOf(comment, linesIn(rows, comment.path))),
    [comments, rows],
  );
  const unanchored = anchored
    .get(undefined)
    ?.map((comment) => <CommentBox key={comment.id} sessionId={sessionId} comment={comment} />);

  const draw = (_index: number, row: ReviewRow) => {
    const { file } = row;
    if (row.kind === 'lines') return <ReviewLines sessionId={sessionId} row={row} anchored={anchored} />;
    if (row.kind === 'hunk') return <HunkHead reviewed={reviewed} file={file} part={row.part} lines={row.lines} />;
    return (
      <FileHead
        reviewed={reviewed}
        file={file}
        warnings={warned.get(file.path)}
        open={row.open}
        onToggle={() => setOpen(file, !row.open)}
      />
    );
  };
  const goTo = (file: ChangedFile) => {
    setOpen(file, true);
    list.current?.scrollToIndex(rows.findIndex((row) => row.file === file));
  };
  const ends = {
    above,
    below: (
      <>
        {unanchored}
        {below}
      </>
    ),
  };
  return (
    <div className="review-body">
      {indexed && files.length > 1 && <FileIndex files={files} warned={warned} onPick={goTo} />}
      <Virtuoso
        ref={list}
        className="review-list"
        role="region"
        aria-label="Diff"
        data={rows}
        context={ends}
        components={components}
        computeItemKey={(_index, row) => row.key}
        itemContent={draw}
        defaultItemHeight={120}
        increaseViewportBy={600}
      />
    </div>
  );
}
