import { Folder, Link2 } from 'lucide-react';
import { type RefObject, useEffect, useMemo, useRef } from 'react';
import { foldersAbove, type GitMark } from '../../src/protocol/files.ts';
import { showDiff } from '../changes/show-diff.tsx';
import { Callout, LoadingOrError } from '../controls/callout.tsx';
import { Empty } from '../controls/empty.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { onDisk, repeatedly } from '../state/polling.ts';
import { onEvents, onFocus, onStale, refresh, useEngineQuery } from '../state/use-engine-query.ts';
import { remember, useView } from '../state/view.ts';
import { useViewing } from '../viewer/viewing.ts';
import { openFile } from './open-file.ts';
import { type TreeHandle, TreeList } from './tree-list.tsx';
import { indexMarks, type TreeRow, treeRows } from './tree-rows.ts';

const mostOpen = 500;
const none: string[] = [];
const onWork = onEvents('files.changed', 'files.reverted');

const letters: Record<GitMark, string> = {
  conflict: '!',
  modified: 'M',
  deleted: 'D',
  renamed: 'R',
  added: 'A',
  untracked: 'U',
  ignored: '',
};

function setOpen(folders: string[], open: boolean): void {
  const others = (useView.getState().openFolders ?? []).filter((other) => !folders.includes(other));
  remember('openFolders', (open ? [...others, ...folders] : others).slice(-mostOpen));
}

function useRows(sessionId: string | undefined) {
  const remembered = useView((view) => view.openFolders) ?? none;
  const open = useMemo(() => new Set(remembered), [remembered]);
  // A folder stays open inside a closed one, but is not read.
  const folders = useMemo(
    () => ['', ...remembered.filter((path) => foldersAbove(path).every((above) => open.has(above)))],
    [remembered, open],
  );
  const listed = useEngineQuery(
    'files.list',
    { sessionId, folders },
    { keepPrevious: true, refreshOn: [onWork, onDisk({ sessionId, paths: folders })] },
  );
  // Git is asked less often the longer it takes, so that a huge repository costs little of a core.
  const tookMs = useRef(0);
  const resting = repeatedly(() => Math.min(30_000, Math.max(2500, tookMs.current * 10)));
  const onStaging = onDisk({ sessionId, paths: ['.git/index'] });
  const marked = useEngineQuery(
    'files.marks',
    { sessionId },
    { refreshOn: [onWork, onStale, onFocus, onStaging, resting] },
  );
  tookMs.current = marked.problem ? 1000 : (marked.value?.tookMs ?? 0);
  useEffect(() => listed.value && refresh('files.marks'), [listed.value]);
  const marks = marked.value?.marks;
  const index = useMemo(() => indexMarks(marks ?? []), [marks]);
  const rows = useMemo(() => listed.value && treeRows(new Map(listed.value), open, index), [listed.value, open, index]);
  return { rows, problem: listed.problem, marksProblem: marked.problem };
}

/** Opens the folders above the viewed file, and scrolls to it once they have been read. */
function useReveal(tree: RefObject<TreeHandle | null>, rows: TreeRow[] | undefined): string | undefined {
  const visit = useViewing(({ visits }) => visits.at(-1));
  const [id, path] = [visit?.id, visit?.path];
  useEffect(() => {
    if (id && path && !/^(\/|\.\.\/)/.test(path)) setOpen(foldersAbove(path), true);
  }, [id, path]);
  const revealed = useRef<number>(undefined);
  useEffect(() => {
    if (!path || revealed.current === id || !rows?.some((row) => row.path === path)) return;
    revealed.current = id;
    tree.current?.goTo(path);
  }, [id, path, rows, tree]);
  return path;
}

/** What a row's signs mean, in words. */
function factsOf({ mark, within, isLink }: TreeRow): string[] {
  const state = mark === 'conflict' ? 'in conflict' : mark;
  const held = mark === 'conflict' ? 'holds a conflict' : `holds ${mark} files`;
  return [isLink && 'link', within ? held : state].filter((fact) => typeof fact === 'string');
}

const tooltip = (row: TreeRow) => (row.isRemark ? row.name : [row.path, ...factsOf(row)].join(' · '));

function draw(row: TreeRow) {
  const { name, mark, within, isFolder, isLink, isRemark } = row;
  return (
    <>
      <span className={`clip files-name ${isFolder ? '' : 'leaf'} ${isRemark ? 'remark' : (!within && mark) || ''}`}>
        <ExactText text={name} />
      </span>
      {isLink && <Link2 />}
      <span className="offscreen">{factsOf(row).join(', ')}</span>
      {mark && (
        <small className={`files-mark ${mark}`} aria-hidden>
          {within && mark !== 'conflict' ? '•' : letters[mark]}
        </small>
      )}
    </>
  );
}

export function FileTree({ sessionId, tree }: { sessionId?: string; tree: RefObject<TreeHandle | null> }) {
  const { rows, problem, marksProblem } = useRows(sessionId);
  const shown = useReveal(tree, rows);
  if (problem || !rows) return <LoadingOrError problem={problem} />;
  if (rows.length === 0)
    return (
      <Empty icon={Folder} title="The folder is empty">
        Files appear here as you or the agent add them.
      </Empty>
    );
  return (
    <>
      {marksProblem && <Callout level="warning" text={marksProblem} />}
      <TreeList
        ref={tree}
        label="Files"
        rows={rows}
        shown={shown}
        draw={draw}
        tooltip={tooltip}
        onToggle={({ path, isOpen }) => setOpen([path], !isOpen)}
        onOpen={({ path, mark, isRemark }, how) => {
          if (mark === 'deleted') showDiff({ choice: 'uncommitted', path });
          else if (!isRemark) openFile({ sessionId, path }, how);
        }}
      />
    </>
  );
}
