// A virtual list with the roles and the keys of a tree. The files and the results of a search are both one.
import { ChevronRight } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, type Ref, useId, useImperativeHandle, useRef, useState } from 'react';
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso';
import { chordOf, holdsMod, isTouch, onChords } from '../controls/keys.ts';

export interface Branch {
  /** It tells the row from all others. */
  path: string;
  /** What typing goes to. */
  name: string;
  level: number;
  position: number;
  siblings: number;
  /** Absent for a row that cannot hold others. */
  isOpen?: boolean;
}

export interface TreeHandle {
  /** Scrolls to the row, and makes it the one that the keyboard is on. */
  goTo(path: string): void;
  focus(): void;
}

interface TreeListProps<Row> {
  ref: Ref<TreeHandle>;
  label: string;
  rows: Row[];
  /** The row whose file is in the viewer. */
  shown?: string;
  draw(row: Row): ReactNode;
  tooltip(row: Row): string;
  onToggle(row: Row): void;
  /** Enter takes the keyboard to the file. Space and a click leave it in the tree. */
  onOpen(row: Row, how: { keepFocus: boolean; inEditor: boolean }): void;
}

const typingMs = 700;
const rowsAbove = 10;

export function TreeList<Row extends Branch>(props: TreeListProps<Row>) {
  const { ref, label, rows, shown, draw, tooltip, onToggle, onOpen } = props;
  const id = useId();
  const rowHeight = isTouch() ? 40 : 24;
  const list = useRef<VirtuosoHandle>(null);
  const scroller = useRef<HTMLElement>(null);
  const [chosen, setChosen] = useState({ path: '', index: 0 });
  const [start] = useState(() => Math.max(0, rows.findIndex(({ path }) => path === shown) - rowsAbove));
  const [drawn, setDrawn] = useState({ startIndex: 0, endIndex: -1 });
  // When its row goes, the keyboard stays at the same height.
  const found =
    rows[chosen.index]?.path === chosen.path ? chosen.index : rows.findIndex(({ path }) => path === chosen.path);
  const at = found < 0 ? Math.min(chosen.index, rows.length - 1) : found;
  const row = rows[at];

  const moveTo = (wanted: number) => {
    const index = Math.max(0, Math.min(wanted, rows.length - 1));
    setChosen({ index, path: rows[index]?.path ?? '' });
    list.current?.scrollIntoView({ index });
  };
  useImperativeHandle(ref, () => ({
    goTo(path) {
      const index = rows.findIndex((other) => other.path === path);
      setChosen({ index, path });
      // The list takes in new rows, and measures itself, only after this commit.
      requestAnimationFrame(() => list.current?.scrollIntoView({ index, align: 'center' }));
    },
    focus: () => scroller.current?.focus(),
  }));

  const act = (on: Row | undefined, keepFocus: boolean, inEditor = false) =>
    on && (on.isOpen === undefined ? onOpen(on, { keepFocus, inEditor }) : onToggle(on));
  const typed = useRef({ text: '', at: 0 });
  const typeAhead = ({ key, timeStamp }: KeyboardEvent) => {
    const text = (timeStamp - typed.current.at < typingMs ? typed.current.text : '') + key.toLowerCase();
    typed.current = { text, at: timeStamp };
    const fits = ({ name }: Row) => name.toLowerCase().startsWith(text);
    const below = rows.findIndex((other, index) => index >= at + Number(text.length === 1) && fits(other));
    const next = below < 0 ? rows.findIndex(fits) : below;
    if (next >= 0) moveTo(next);
  };
  const onKeyDown = (event: KeyboardEvent<HTMLElement>) => {
    if (!row) return;
    if (/^(Shift\+)?\S$/u.test(chordOf(event) ?? '')) return typeAhead(event);
    const page = Math.floor(event.currentTarget.clientHeight / rowHeight) - 1;
    const parent = () => rows.findLastIndex(({ level }, index) => index < at && level < row.level);
    onChords({
      ArrowDown: () => moveTo(at + 1),
      ArrowUp: () => moveTo(at - 1),
      PageDown: () => moveTo(at + page),
      PageUp: () => moveTo(at - page),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length),
      ArrowRight: () =>
        row.isOpen === false ? onToggle(row) : (rows[at + 1]?.level ?? 0) > row.level && moveTo(at + 1),
      ArrowLeft: () => (row.isOpen ? onToggle(row) : row.level > 1 && moveTo(parent())),
      Enter: () => act(row, false),
      ' ': () => act(row, true),
      'Mod+Enter': () => act(row, true, true),
    })(event);
  };

  const item = (index: number, one: Row) => {
    return (
      // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree keeps the focus and hears the keys.
      <div
        id={`${id}-${index}`}
        className={index === at ? 'row files-row current' : 'row files-row'}
        style={{ height: rowHeight, paddingLeft: `min(${one.level * 12 - 6}px, 60%)` }}
        role="treeitem"
        title={tooltip(one)}
        aria-level={one.level}
        aria-posinset={one.position}
        aria-setsize={one.siblings}
        aria-expanded={one.isOpen}
        aria-selected={one.path === shown}
        onClick={(event) => {
          setChosen({ index, path: one.path });
          act(one, true, holdsMod(event));
        }}
      >
        {one.isOpen !== undefined && <ChevronRight />}
        {draw(one)}
      </div>
    );
  };
  return (
    <Virtuoso
      ref={list}
      scrollerRef={(element) => Object.assign(scroller, { current: element })}
      className="files-tree"
      role="tree"
      aria-label={label}
      aria-activedescendant={at >= drawn.startIndex && at <= drawn.endIndex ? `${id}-${at}` : undefined}
      data={rows}
      initialTopMostItemIndex={start}
      fixedItemHeight={rowHeight}
      computeItemKey={(_index, { path }) => path}
      itemContent={item}
      rangeChanged={setDrawn}
      onKeyDown={onKeyDown}
    />
  );
}
