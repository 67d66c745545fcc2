import './search.css';
import { useCallback, useEffect, useEffectEvent, useRef } from 'react';
import type { Match } from '../../src/protocol/search.ts';
import { focusComposer } from '../composer/focus.ts';
import { Button } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { chordOf } from '../controls/keys.ts';
import { attempt } from '../state/alert.ts';
import { call, onPush, type Result } from '../state/bridge.ts';
import { onSessionChange, reveal, useSession } from '../state/session.ts';
import { FindRow } from './find-row.tsx';
import { closeFind, type Place, useFinding } from './finding.ts';
import { highlight } from './highlights.ts';
import { percent, useSearch } from './use-search.ts';

/** Returns the index of the match at `place`, or else of the next match, or else of the last. */
function indexAt(matches: Match[], place: Place | undefined): number {
  const first = place ? matches.findIndex(({ seq }) => seq >= place.seq) : -1;
  if (!place || first < 0) return matches.length - 1;
  return matches[first + place.nth]?.seq === place.seq ? first + place.nth : first;
}

function placeOf(matches: Match[], index: number): Place | undefined {
  const seq = matches[index]?.seq;
  return seq === undefined ? undefined : { seq, nth: index - matches.findIndex((match) => match.seq === seq) };
}

function tally({ matches, more, indexed }: Result<'search.session'>, index: number): string {
  const count = matches.length > 0 && `${index + 1} of ${matches.length.toLocaleString('en')}${more ? '+' : ''}`;
  if (indexed === 1) return count || 'No matches';
  return [count, `Indexing ${percent(indexed)}`].filter(Boolean).join(' · ');
}

function leave(): void {
  closeFind();
  focusComposer();
}

/** Esc closes the bar instead of stopping the turn, unless a terminal or another control takes the key. */
function leaveOnEscape(event: KeyboardEvent): void {
  if (chordOf(event) !== 'Escape' || event.defaultPrevented) return;
  if (event.target instanceof Element && event.target.closest('.xterm')) return;
  event.preventDefault();
  leave();
}

function OpenBar({ sessionId }: { sessionId: string }) {
  const { query, place, focusRequests } = useFinding();
  const version = useSession(({ state }) => state.seq);
  const ask = useCallback((query: string) => call('search.session', { sessionId, query }), [sessionId]);
  const { answer, retry } = useSearch(ask, query, version);
  const found = answer?.query.trim() ? answer.found : undefined;
  const matches = found?.matches ?? [];
  const index = indexAt(matches, place);
  const step = (offset: number) => {
    const next = placeOf(matches, (index + offset + matches.length) % matches.length);
    if (next) useFinding.setState({ place: next });
  };
  useEffect(() =>
    onPush('menu', ({ action }) => {
      if (action === 'find-next') step(1);
      if (action === 'find-previous') step(-1);
    }),
  );

  // The current match is fixed once indexing is complete, so that later matches do not move the reader.
  const settled = found?.indexed === 1 && answer?.query === query ? placeOf(matches, index) : undefined;
  useEffect(() => {
    if (settled && (settled.seq !== place?.seq || settled.nth !== place.nth)) useFinding.setState({ place: settled });
  });

  const isAtMatch = place !== undefined && matches[index]?.seq === place.seq;
  const upTo = useEffectEvent(({ nth }: Place) => matches.slice(Math.max(0, index - nth), index + 1));
  const shown = answer?.query ?? query;
  useEffect(() => {
    if (!isAtMatch) return highlight(shown, []);
    const inEvent = upTo(place);
    // The cleanup unsets this, so that a slow `reveal` does not paint a match that is no longer current.
    let clear: (() => void) | undefined = () => {};
    const paint = () => {
      clear &&= highlight(shown, inEvent);
    };
    attempt(reveal(sessionId, place.seq).then(paint));
    return () => {
      clear?.();
      clear = undefined;
    };
  }, [sessionId, shown, place, isAtMatch]);

  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (focusRequests > 0) box.current?.select();
  }, [focusRequests]);
  useEffect(() => {
    document.addEventListener('keydown', leaveOnEscape);
    return () => document.removeEventListener('keydown', leaveOnEscape);
  }, []);

  return (
    <search className="find-bar" aria-label="Find in session">
      <FindRow
        ref={box}
        placeholder="Find in this session"
        query={query}
        tally={found && tally(found, index)}
        none={matches.length === 0}
        onType={(query) => useFinding.setState({ query })}
        onStep={step}
        onClose={leave}
      />
      {answer?.problem && (
        <Callout level="error" text={answer.problem}>
          <Button onClick={retry}>Try again</Button>
        </Callout>
      )}
    </search>
  );
}

export function FindBar() {
  const sessionId = useFinding((finding) => finding.sessionId);
  useEffect(() => onSessionChange(closeFind), []);
  return sessionId && <OpenBar sessionId={sessionId} />;
}
