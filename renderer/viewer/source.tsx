// A file's text as numbered lines. Only those near the view are drawn.
import '../code/code.css';
import { CornerDownLeft, X } from 'lucide-react';
import { type ClipboardEvent, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso';
import { patternOf } from '../../src/protocol/search.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { colouredLine, useTokens } from '../code/use-highlighted.tsx';
import { Button, IconButton, LinkButton } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { onChords } from '../controls/keys.ts';
import { drawnMatches } from '../search/highlights.ts';
import { attempt } from '../state/alert.ts';
import { type Find, FindInFile, stepped, usePaintedMatches } from './find-in-file.tsx';
import { movedLines } from './moved-lines.ts';
import { sendLines } from './send-lines.ts';
import { lineAt, useLineSelection } from './use-line-selection.ts';
import type { Visit } from './viewing.ts';

const linesAbove = 5;
const longestColoured = 100_000;
/** Wrapping a line of a million characters takes seconds, so the rest of a long one is drawn when it is asked for. */
const longestDrawn = 5000;
const mostMatches = 10_000;
const rowHeight = 19;

function matchesIn(lines: string[], query: string): { line: number; nth: number; end: number }[] {
  const pattern = patternOf([query]);
  const matches = [];
  for (const [index, text] of query ? lines.entries() : []) {
    let nth = 0;
    for (const found of text.matchAll(pattern)) {
      if (matches.push({ line: index + 1, nth: nth++, end: found.index + found[0].length }) === mostMatches)
        return matches;
    }
  }
  return matches;
}

/** Finds from the top of the view on. When the file changes, the view is left where it is. */
function useSourceFind(lines: string[], { query, steps }: Find, { scrolled }: Visit) {
  const matches = useMemo(() => matchesIn(lines, query), [lines, query]);
  const from = useMemo(() => (query ? (scrolled.line ?? 1) : 1), [query, scrolled]);
  const first = Math.max(
    0,
    matches.findIndex(({ line }) => line >= from),
  );
  const current = stepped(first, steps, matches.length);
  const match = useRef(matches[current]);
  match.current = matches[current];
  const look = useMemo(() => {
    if (!query || steps === undefined) return undefined;
    return (root: HTMLElement) => {
      const all = [...root.querySelectorAll('.source-text')]
        .flatMap((text) => drawnMatches(text, query))
        .map(({ range }) => range);
      const inLine = all.filter(({ startContainer }) => lineAt(startContainer) === match.current?.line);
      return { all, current: inLine[match.current?.nth ?? 0] };
    };
  }, [query, steps]);
  return { count: matches.length, current, match, look };
}

/** Notes which line is at the top of the view, and by how many pixels it is cut off. */
function noteTop(scroller: HTMLElement, { scrolled }: Visit): void {
  const { top } = scroller.getBoundingClientRect();
  const row = [...scroller.querySelectorAll('[data-line]')].find((one) => one.getBoundingClientRect().bottom > top + 1);
  if (row) Object.assign(scrolled, { line: lineAt(row), offset: top - row.getBoundingClientRect().top });
}

export function Source({ visit, text, find }: { visit: Visit; text: string; find: Find }) {
  const { path, scrolled } = visit;
  const code = useMemo(() => text.replaceAll('\r\n', '\n').replace(/\n$/, ''), [text]);
  const lines = useMemo(() => code.split('\n'), [code]);
  const colours = useTokens(code, path, longestColoured);
  const list = useRef<VirtuosoHandle>(null);
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const [sought, setSought] = useState(visit.line);
  const [start] = useState(() => {
    scrolled.line = Math.max(
      1,
      Math.min(scrolled.line ?? Math.min(sought ?? 1, lines.length) - linesAbove, lines.length),
    );
    return { index: scrolled.line - 1, offset: scrolled.offset ?? 0 };
  });
  const { selection, select, pointerProps } = useLineSelection(
    scroller,
    sought && sought <= lines.length ? { head: sought } : undefined,
  );
  const [drawnWhole, setDrawnWhole] = useState<number>();

  // When the file changes, the view and the selection stay with their text.
  const shown = useRef(lines);
  useLayoutEffect(() => {
    if (shown.current === lines) return;
    const moved = movedLines(shown.current, lines);
    shown.current = lines;
    select((last) => last && { head: moved(last.head), anchor: last.anchor && moved(last.anchor) });
    setSought((last) => last && moved(last));
    const { line = 1, offset = 0 } = scrolled;
    if (line > 1 && moved(line) !== line) list.current?.scrollToIndex({ index: moved(line) - 1, offset });
  }, [lines, scrolled, select]);

  const { count, current, match, look } = useSourceFind(lines, find, visit);
  usePaintedMatches(scroller, look);
  useEffect(() => {
    if (!look || !match.current) return;
    const { line, end } = match.current;
    select((last) => (last?.anchor ? last : { head: line }));
    if (end > longestDrawn) setDrawnWhole(line);
    if (!scroller?.querySelector(`[data-line="${line}"]`))
      list.current?.scrollToIndex({ index: line - 1, align: 'center' });
  }, [look, match, select, scroller]);

  const ends = selection?.anchor ? [selection.anchor, selection.head] : [];
  const [first, last] = [Math.min(...ends), Math.max(...ends)];
  const isSelected = ends.length > 0;
  const clear = () => {
    getSelection()?.removeAllRanges();
    select(selection && { head: selection.head });
  };
  const send = () => {
    const from = isSelected ? first : selection?.head;
    if (from) attempt(sendLines(visit, from, lines.slice(from - 1, isSelected ? last : from)).then(clear));
  };
  const move = (by: number, extending: boolean) => {
    const from = selection?.head ?? scrolled.line ?? 1;
    const head = Math.max(1, Math.min(selection || Math.abs(by) > 1 ? from + by : from, lines.length));
    getSelection()?.removeAllRanges();
    select({ head, anchor: extending ? (selection?.anchor ?? from) : undefined });
    list.current?.scrollIntoView({ index: head - 1 });
  };
  const page = Math.max(1, Math.floor((scroller?.clientHeight ?? 0) / rowHeight) - 1);
  const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity };
  const keys = Object.fromEntries([
    ...Object.entries(moves).flatMap(([key, by]) => [
      [key, () => move(by, false)],
      [`Shift+${key}`, () => move(by, true)],
    ]),
    ['Mod+a', () => select({ anchor: 1, head: lines.length })],
    ['Enter', send],
    ...(isSelected ? [['Escape', clear]] : []),
  ]);
  // The browser can copy only text that is drawn.
  const copyLines = (event: ClipboardEvent) => {
    const { isCollapsed = true, anchorNode = null } = getSelection() ?? {};
    if (!isSelected || (!isCollapsed && lineAt(anchorNode))) return;
    event.preventDefault();
    event.clipboardData.setData('text/plain', lines.slice(first - 1, last).join('\n'));
  };

  const row = (index: number, whole: string) => {
    const line = index + 1;
    const rest = line === drawnWhole ? 0 : whole.length - longestDrawn;
    const states = [
      line === sought && 'sought',
      line >= first && line <= last && 'selected',
      line === selection?.head && 'current',
    ];
    return (
      <div className={['source-line', ...states].filter(Boolean).join(' ')} data-line={line}>
        <span className="source-number">{line}</span>
        <span className="source-text">
          {rest > 0 ? colouredLine(whole.slice(0, longestDrawn).toWellFormed()) : colouredLine(whole, colours[index])}
          {rest > 0 && (
            <LinkButton onClick={() => setDrawnWhole(line)}>Show {counted(rest, 'more character')}</LinkButton>
          )}
        </span>
      </div>
    );
  };

  return (
    <>
      <FindInFile find={find} count={count} current={current} more={count === mostMatches} />
      {sought !== undefined && sought > lines.length && (
        <Callout level="info" text={`Line ${sought} is past the ${counted(lines.length, 'line')} shown.`} />
      )}
      <Virtuoso
        ref={list}
        scrollerRef={setScroller as (element: unknown) => void}
        className="source mono"
        role="document"
        aria-label={path}
        data-takes-escape={isSelected || undefined}
        data={lines}
        defaultItemHeight={rowHeight}
        initialTopMostItemIndex={start}
        itemContent={row}
        onScroll={({ currentTarget }) => requestAnimationFrame(() => noteTop(currentTarget, visit))}
        onKeyDown={(event) => event.target === event.currentTarget && onChords(keys)(event)}
        onCopy={copyLines}
        {...pointerProps}
      />
      <div className="row source-foot">
        <small className="grow clip dim figure" role="status">
          {isSelected
            ? `${first === last ? `Line ${first}` : `Lines ${first}–${last}`} selected`
            : `${selection ? `Line ${selection.head} of ${lines.length}` : counted(lines.length, 'line')} · Select lines to add them to your message`}
        </small>
        {isSelected && (
          <>
            <Button primary onClick={send}>
              Add to message <CornerDownLeft />
            </Button>
            <IconButton icon={X} label="Clear the selection" onClick={clear} />
          </>
        )}
      </div>
    </>
  );
}
