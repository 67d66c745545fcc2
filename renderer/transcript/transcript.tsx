import './transcript.css';
import { ArrowDown } from 'lucide-react';
import { Fragment, useEffect, useLayoutEffect, useMemo, useState } from 'react';
import { placeAudits } from '../../src/protocol/views/transcript-audit.ts';
import { rowsAt } from '../../src/protocol/views/transcript-rows.ts';
import { Receipt } from '../audit/receipt.tsx';
import { useAudits } from '../audit/turn-audits.ts';
import { Button } from '../controls/buttons.tsx';
import { ErrorBoundary } from '../controls/error-boundary.tsx';
import { attempt } from '../state/alert.ts';
import { loadPagesAround, readingPlaces, usePages } from '../state/pages.ts';
import { reveal, useSession } from '../state/session.ts';
import { useDetail } from '../state/view.ts';
import { LiveReply } from './live-reply.tsx';
import { SelectionPin } from './pinning.tsx';
import { placeInView, placesIn, returnTo } from './places.ts';
import { TranscriptRow } from './transcript-row.tsx';
import { GoToUnseen, UnseenLine, unseenAnchor, useFirstUnseen } from './unseen.tsx';
import { useFollowing } from './use-following.ts';
import { useMeasuredView } from './use-in-view.ts';
import { usePaging } from './use-paging.ts';
import { usePlanFromItsTop } from './use-plan-from-its-top.ts';
import { locate, useRevealed } from './use-revealed.ts';

/** The rows at the chosen level of detail, with the warnings and receipts that stand under them. */
function useShownRows() {
  const { rows: stored, events } = usePages((pages) => pages.transcript);
  const turns = useAudits((audits) => audits.turns);
  const detail = useDetail();
  const firstUnseen = useFirstUnseen();
  const { rows, unseenKey } = useMemo(() => {
    if (firstUnseen < 0) return { rows: rowsAt(stored, detail) };
    // A run of reads is broken where the user left off.
    const unseen = rowsAt(stored.slice(firstUnseen), detail);
    return { rows: [...rowsAt(stored.slice(0, firstUnseen), detail), ...unseen], unseenKey: unseen[0]?.key };
  }, [stored, detail, firstUnseen]);
  const placed = useMemo(() => placeAudits(turns ?? [], rows, events), [turns, rows, events]);
  return { rows, unseenKey, ...placed };
}

function Rows() {
  const later = usePages((pages) => pages.later);
  const question = useSession((session) => session.state.approvals[0]);
  const { rows, unseenKey, warnings, receipts } = useShownRows();
  const [list, setList] = useState<HTMLElement | null>(null);
  const [{ sessionId, revealed }] = useState(usePages.getState);
  const [place] = useState(() => (revealed ? undefined : readingPlaces.get(sessionId)));
  const { following, follow, hold, holding } = useFollowing(list, Boolean(place ?? revealed));
  const { key: revealedKey, anchor } = useRevealed(list, rows, hold, holding);
  usePlanFromItsTop(list, question, { following, follow, hold });
  usePaging(list, () => {
    if (!list || !holding.current || anchor) return undefined;
    return revealedKey ? placesIn(list).find(({ key }) => key === revealedKey) : place;
  });
  useMeasuredView(list, anchor === unseenAnchor ? unseenKey : revealedKey);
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
            <Fragment key={row.key}>
              {row.key === unseenKey && <UnseenLine />}
              <TranscriptRow row={row} warnings={warnings.get(row.key)} revealed={row.key === revealedKey} />
              {receipts.get(row.key)?.map((turn) => (
                <div key={turn.from} className="column">
                  <ErrorBoundary>
                    <Receipt turn={turn} />
                  </ErrorBoundary>
                </div>
              ))}
            </Fragment>
          ))}
          {!later && <LiveReply />}
        </div>
      </div>
      {list && <SelectionPin list={list} />}
      <GoToUnseen />
      {!following && (
        <div className="transcript-latest">
          <Button onClick={catchUp}>
            <ArrowDown />{' '}
            {question
              ? question.request.kind === 'plan'
                ? 'Go to the end of the plan'
                : 'Go to the question'
              : 'Jump to latest'}
          </Button>
        </div>
      )}
    </section>
  );
}

/** The list is mounted afresh whenever its pages are replaced, which resets its scrolling state. */
export const Transcript = () => <Rows key={usePages((pages) => pages.generation)} />;
