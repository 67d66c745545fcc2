import './transcript.css';
import { ArrowDown } from 'lucide-react';
import { useEffect, useLayoutEffect, useMemo, useState } from 'react';
import { rowsAt } from '../../src/protocol/views/transcript-rows.ts';
import { Button } from '../controls/buttons.tsx';
import { attempt } from '../state/alert.ts';
import { loadPagesAround, readingPlaces, usePages } from '../state/pages.ts';
import { reveal, useSession } from '../state/session.ts';
import { useDetail } from '../state/view.ts';
import { LiveReply } from './live-reply.tsx';
import { SelectionPin } from './pinning.tsx';
import { placeInView, returnTo } from './places.ts';
import { TranscriptRow } from './transcript-row.tsx';
import { useFollowing } from './use-following.ts';
import { usePaging } from './use-paging.ts';
import { locate, useRevealed } from './use-revealed.ts';

function Rows() {
  const stored = usePages((pages) => pages.transcript.rows);
  const later = usePages((pages) => pages.later);
  const question = useSession((session) => session.state.approvals[0]);
  const detail = useDetail();
  const rows = useMemo(() => rowsAt(stored, detail), [stored, detail]);
  const [list, setList] = useState<HTMLElement | null>(null);
  const [{ sessionId, revealed }] = useState(usePages.getState);
  const [place] = useState(() => (revealed ? undefined : readingPlaces.get(sessionId)));
  const { following, follow, hold } = useFollowing(list, Boolean(place ?? revealed));
  const revealedKey = useRevealed(list, rows, hold);
  usePaging(list);
  useLayoutEffect(() => {
    if (list && place) returnTo(list, place);
    readingPlaces.delete(sessionId);
  }, [list, place, sessionId]);
  useEffect(
    () =>
      useSession.subscribe(({ id }, before) => {
        if (id !== before.id && list && !following) readingPlaces.set(before.id, placeInView(list));
      }),
    [following, list],
  );

  const catchUp = () => {
    const isLast = !later && question && locate(question.seq, rows).row === rows.at(-1);
    if (question && !isLast) attempt(reveal(question.sessionId, question.seq));
    else if (later) attempt(loadPagesAround());
    else follow();
  };

  return (
    <section className="transcript" aria-label="Transcript">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls it. */}
      <div className="transcript-list" ref={setList} tabIndex={0}>
        <div className="transcript-rows">
          {rows.map((row) => (
            <TranscriptRow key={row.key} row={row} revealed={row.key === revealedKey} />
          ))}
          {!later && <LiveReply />}
        </div>
      </div>
      {list && <SelectionPin list={list} />}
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

/** The list is mounted afresh whenever its pages are replaced, which resets its scrolling state. */
export const Transcript = () => <Rows key={usePages((pages) => pages.generation)} />;
