// A window holds only a stretch of a session, which it extends and trims a page at a time.
import type { SessionEvent } from './events.ts';
import { emptyTranscript, foldTranscript, type Transcript } from './transcript.ts';
import { seqOf } from './transcript-rows.ts';

/** Whole steps of the live branch, and what folding them needs to know of the rest. */
export interface Page extends Pick<Transcript, 'events' | 'speaker' | 'reversals'> {
  /** Whether the branch goes on before these events, and after them. */
  earlier: boolean;
  later: boolean;
}

/** A page ends with the first step that takes it past either limit. */
export const pageSize = { events: 300, characters: 1_000_000 };

/** No call is open here, so the rows from here on need nothing that came before. */
export const beginsStep = ({ type }: SessionEvent): boolean => type === 'model.replied' || type === 'user.message';

/** `following` are the events that come straight after the page. They may change its rows. */
export const foldPage = ({ events, speaker, reversals }: Page, following: SessionEvent[] = []): Transcript =>
  foldTranscript({ ...emptyTranscript, speaker, reversals }, [...events, ...following]);

/** Once it holds three pages, drops all but the last two. What is from the event `keepFrom` on stays. */
export function trimmed(transcript: Transcript, keepFrom: number): Transcript {
  const { events, rows } = transcript;
  if (events.length < 3 * pageSize.events) return transcript;
  const start = events
    .slice(0, -2 * pageSize.events)
    .findLastIndex((event) => beginsStep(event) && event.seq <= keepFrom);
  const first = events[start];
  if (!first || start === 0) return transcript;
  return { ...transcript, events: events.slice(start), rows: rows.filter((row) => seqOf(row) >= first.seq) };
}
