import './transcript.css';
import { ArrowDown } from 'lucide-react';
import { useEffect, useMemo, useRef, useState } from 'react';
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso';
import { approvalsIn, rowsAt, type ShownRow } from '../../src/protocol/transcript-rows.ts';
import { Button } from '../controls/buttons.tsx';
import { useSession } from '../state/session.ts';
import { useDetail } from '../state/view.ts';
import { LiveReply } from './live-reply.tsx';
import { SelectionPin } from './pinning.tsx';
import { notePlace, placeIn } from './reading-place.ts';
import { TranscriptRow } from './transcript-row.tsx';
import { useFollowing } from './use-following.ts';

const components = { Header: () => <div className="transcript-top" />, Footer: LiveReply };
const keyOf = (_index: number, row: ShownRow) => row.key;
const drawRow = (_index: number, row: ShownRow) => <TranscriptRow row={row} />;

export function Transcript() {
  const stored = useSession((session) => session.transcript.rows);
  const waiting = useSession((session) => session.state.approvals.length > 0);
  const detail = useDetail();
  const rows = useMemo(() => rowsAt(stored, detail), [stored, detail]);
  const list = useRef<VirtuosoHandle>(null);
  const [place] = useState(() => placeIn(useSession.getState().id, rows));
  const lastSent = rows.findLast((row) => row.kind === 'user')?.key;
  const { following, scroller, setScroller, keepUp, follow } = useFollowing(lastSent, place !== undefined);
  useEffect(
    () =>
      useSession.subscribe(({ id }, before) => {
        if (id !== before.id) notePlace(before.id, rows, following ? undefined : scroller);
      }),
    [rows, following, scroller],
  );

  const catchUp = () => {
    const index = waiting ? rows.findIndex((row) => approvalsIn(row).some(({ decision }) => !decision)) : -1;
    if (index < 0 || index === rows.length - 1) follow();
    else list.current?.scrollToIndex({ index, align: 'end' });
  };

  return (
    <section className="transcript" aria-label="Transcript">
      <Virtuoso
        ref={list}
        data={rows}
        components={components}
        computeItemKey={keyOf}
        itemContent={drawRow}
        scrollerRef={setScroller}
        totalListHeightChanged={keepUp}
        initialTopMostItemIndex={place ?? { index: 'LAST', align: 'end' }}
        defaultItemHeight={56}
        increaseViewportBy={1200}
      />
      {scroller && <SelectionPin list={scroller} />}
      {!following && (
        <div className="transcript-latest">
          <Button onClick={catchUp}>
            <ArrowDown /> {waiting ? 'Go to the question' : 'Jump to latest'}
          </Button>
        </div>
      )}
    </section>
  );
}
