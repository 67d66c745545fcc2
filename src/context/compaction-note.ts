// The note that replaces the compacted part of a conversation. Only its summary is written by a model.
import type { Todo } from '../protocol/events/events.ts';
import { shorten } from './entries.ts';
import { note } from './notes.ts';
import type { Preserved, Words } from './preserved.ts';

/**
 * The user's words up to `through` that are carried verbatim: the first request and the live one always, and
 * then the newest that fit in `budget` characters.
 */
function carried({ words, firstRequest }: Preserved, live: Words | undefined, through: number, budget: number) {
  const earlier = words.filter(({ seq }) => seq <= through);
  const kept = new Set(earlier.filter((said) => said === firstRequest || said === live));
  const texts = new Set([...kept].map(({ text }) => text));
  let left = budget;
  for (const said of earlier.toReversed()) {
    const size = said.text.length + framing;
    if (texts.has(said.text) || size > left) continue;
    kept.add(said);
    texts.add(said.text);
    left -= size;
  }
  return earlier.filter((said) => kept.has(said));
}

/** The characters around each carried message. */
const framing = 40;

interface OpenWork {
  todos: Todo[];
  running: { id: string; command: string; ports: string }[];
}

const clipped = (text: string) =>
  (text.length > 300 ? `${text.slice(0, 300)}…` : text).replace(/\s+/g, ' ').toWellFormed();

export function compactionNote(
  preserved: Preserved,
  { todos, running }: OpenWork,
  through: number,
  budget: number,
): string {
  const live = preserved.words.findLast(({ kind }) => kind === 'request');
  const words = carried(preserved, live, through, budget);
  const shown = words.map((said) => ({
    text: said === live && said.expansion ? shorten(said.expansion, Math.max(budget, 2000)) : said.text,
    kind: said.kind,
    about: said.about && shorten(said.about, 120).replace(/\s+/g, ' '),
  }));
  const liveAt = live ? words.indexOf(live) : -1;
  const revision = preserved.revisions.at(-1);
  return note('opening', {
    summary: revision?.text,
    corrected: revision?.author === 'user',
    ahead: revision?.carried?.ahead,
    pins: [...preserved.pins.keys()],
    todos: todos.map(({ status, text }) => ({ status, text: clipped(text) })),
    running: running.map((job) => ({ ...job, command: clipped(job.command) })),
    earlier: liveAt < 0 ? shown : shown.slice(0, liveAt),
    live: liveAt < 0 ? [] : shown.slice(liveAt),
  }).text;
}
