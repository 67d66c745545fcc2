// A window holds only part of a session, which it extends and trims a page at a time.
import type { SessionEvent } from '../events/events.ts';
import { emptyTranscript, foldTranscript, type Transcript } from './transcript.ts';
import { seqOf } from './transcript-rows.ts';

/** A page holds whole steps of the live branch, and what the fold needs to know about the events outside it. */
export interface Page extends Pick<Transcript, 'events' | 'speaker' | 'reversals'> {
  /** Whether the branch goes on before these events, and after them. */
  earlier: boolean;
  later: boolean;
}

/** A page ends with the first step that takes it past either limit. */
export const pageSize = { events: 100, characters: 500_000 };

/** No call is open at the start of a step, so the rows from there on can be folded without earlier events. */
export const beginsStep = ({ type }: SessionEvent): boolean => type === 'model.replied' || type === 'user.message';

/** `following` are the events that come straight after the page. They may change its rows. */
export const foldPage = ({ events, speaker, reversals }: Page, following: SessionEvent[] = []): Transcript =>
  foldTranscript({ ...emptyTranscript, speaker, reversals }, [...events, ...following]);

/** Keeps the steps that hold the events `from` to `through`, and drops those before and after them. */
export function trimmed(transcript: Transcript, from: number, through: number): Transcript {
  const starts = transcript.events.filter(beginsStep).map(({ seq }) => seq);
  const first = starts.findLast((seq) => seq <= from) ?? 0;
  const end = starts.find((seq) => seq > through) ?? Number.POSITIVE_INFINITY;
  const isKept = (seq: number) => seq >= first && seq < end;
  const events = transcript.events.filter(({ seq }) => isKept(seq));
  if (events.length === transcript.events.length) return transcript;
  return { ...transcript, events, rows: transcript.rows.filter((row) => isKept(seqOf(row))) };
}
