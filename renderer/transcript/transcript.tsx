import './transcript.css';
import { ArrowDown } from 'lucide-react';
import { useEffect, useMemo, useRef, useState } from 'react';
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso';
import { rowsAt, type ShownRow } from '../../src/protocol/transcript-rows.ts';
import { Button } from '../controls/buttons.tsx';
import { attempt } from '../state/alert.ts';
import { turnTo, usePages } from '../state/pages.ts';
import { notePlace, placeIn } from '../state/reading-place.ts';
import { reveal, useSession } from '../state/session.ts';
import { useDetail } from '../state/view.ts';
import { LiveReply } from './live-reply.tsx';
import { SelectionPin } from './pinning.tsx';
import { TranscriptRow } from './transcript-row.tsx';
import { useFollowing } from './use-following.ts';
import { usePaging } from './use-paging.ts';
import { locate, useRevealed } from './use-revealed.ts';

const firstDrawMs = 400;
const components = {
  Header: () => <div className="transcript-top" />,
  Footer: () => !usePages((pages) => pages.later) && <LiveReply />,
};
const keyOf = (_index: number, row: ShownRow) => row.key;
const drawRow = (_index: number, row: ShownRow, revealed?: string) => (
  <div data-revealed={row.key === revealed || undefined}>
    <TranscriptRow row={row} />
  </div>
);

/** Where the list opens, if not at its end. */
function openingPlace(rows: ShownRow[]) {
  const { sessionId, revealed } = usePages.getState();
  if (revealed) return { index: locate(revealed.seq, rows).index, align: 'center' as const };
  const place = placeIn(sessionId);
  const index = rows.findIndex(({ key }) => key === place?.key);
  return place && index >= 0 ? { index, offset: place.offset, align: 'start' as const } : undefined;
}

function Rows() {
  const stored = usePages((pages) => pages.transcript.rows);
  const later = usePages((pages) => pages.later);
  const question = useSession((session) => session.state.approvals[0]);
  const detail = useDetail();
  const rows = useMemo(() => rowsAt(stored, detail), [stored, detail]);
  const list = useRef<VirtuosoHandle>(null);
  const [place] = useState(() => openingPlace(rows));
  const { following, scroller, setScroller, keepUp, follow, hold } = useFollowing(place !== undefined);
  const paging = usePaging(rows, following);
  // A list that opens at its end draws what is in view first. Anywhere else, rows that came later would move it.
  const [shown, setShown] = useState(place !== undefined);
  useEffect(() => {
    const timer = setTimeout(() => setShown(true), firstDrawMs);
    return () => clearTimeout(timer);
  }, []);
  const [revealedKey, setRevealedKey] = useState<string>();
  useRevealed(rows, (index) => {
    hold();
    setRevealedKey(rows[index]?.key);
    list.current?.scrollToIndex({ index, align: 'center' });
  });
  useEffect(() => {
    notePlace(usePages.getState().sessionId, rows, undefined);
    return useSession.subscribe(({ id }, before) => {
      if (id !== before.id) notePlace(before.id, rows, following ? undefined : scroller);
    });
  }, [rows, following, scroller]);

  const catchUp = () => {
    const isLast = !later && question && locate(question.seq, rows).index === rows.length - 1;
    if (question && !isLast) attempt(reveal(question.sessionId, question.seq));
    else if (later) attempt(turnTo());
    else follow();
  };

  return (
    <section className="transcript" aria-label="Transcript">
      <Virtuoso
        ref={list}
        data={rows}
        context={revealedKey}
        components={components}
        computeItemKey={keyOf}
        itemContent={drawRow}
        scrollerRef={setScroller}
        totalListHeightChanged={keepUp}
        initialTopMostItemIndex={place ?? { index: 'LAST', align: 'end' }}
        defaultItemHeight={56}
        increaseViewportBy={shown ? 1200 : 0}
        {...paging}
      />
      {scroller && <SelectionPin list={scroller} />}
      {!following && (
        <div className="transcript-latest">
          <Button onClick={catchUp}>
            <ArrowDown /> {question ? 'Go to the question' : 'Jump to latest'}
          </Button>
        </div>
      )}
    </section>
  );
}

/** Another stretch of the session is another list. */
export const Transcript = () => <Rows key={usePages((pages) => pages.visit)} />;
