// The half of `recall` that looks back through the session's own record.
import { withoutBlocking } from '../../ledger/event-reader.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { SessionEvent } from '../../protocol/events/events.ts';
import { ToolError } from '../tool.ts';
import { excerptLength } from './earlier-sessions.ts';

const say = (section: string, values = {}) => prompt('tools/recall', section, values);

const searched = ['user.message', 'model.replied', 'tool.finished', 'note.added'] as const;
const mostHits = 12;

/** An excerpt of a forge's text lacks the words around it that say whose it is. */
const sourceOfNote = (text: string) => (/^<forge-text-\w+>$/m.test(text) ? say('foreign') : 'sightline');

/** Who said what in an event. Recall's own calls and results are left out, or every search would find itself. */
function recordOf(event: SessionEvent): { seq: number; source: string; text: string } | undefined {
  const { seq } = event;
  if (event.type === 'user.message') return { seq, source: 'user', text: event.text };
  if (event.type === 'note.added') return { seq, source: sourceOfNote(event.text), text: event.text };
  if (event.type === 'tool.finished' && event.tool !== 'recall') return { seq, source: event.tool, text: event.output };
  if (event.type !== 'model.replied') return undefined;
  const parts = event.parts.filter(
    (part) => part.type !== 'reasoning' && !(part.type === 'call' && part.name === 'recall'),
  );
  const text = parts.map((part) => (part.type === 'call' ? `${part.name} ${part.input}` : part.text)).join('\n');
  return { seq, source: 'you', text };
}

export async function records(ledger: Ledger, sessionId: string) {
  const events = await Array.fromAsync(withoutBlocking(ledger.reader(sessionId).branch({ types: searched })));
  return events.flatMap((event) => recordOf(event) ?? []);
}

type Records = Awaited<ReturnType<typeof records>>;

/** Records with the whole phrase come first, then those with most of its words; the newest first among equals. */
export function search(all: Records, query: string) {
  const terms = [...new Set([query.trim(), ...query.trim().split(/\s+/)].map((term) => term.toLowerCase()))];
  const hits = all.flatMap((record) => {
    const lower = record.text.toLowerCase();
    const places = terms.map((term) => lower.indexOf(term)).filter((place) => place >= 0);
    const offset = Math.max(0, (places[0] ?? 0) - excerptLength / 2);
    const excerpt = record.text.slice(offset, offset + excerptLength).toWellFormed();
    return places.length > 0 ? [{ ...record, score: places.length, offset, excerpt }] : [];
  });
  const best = hits.sort((a, b) => b.score - a.score || b.seq - a.seq).slice(0, mostHits);
  const output = say(hits.length > 0 ? 'hits' : 'nothing', { hits: best, total: hits.length, shown: best.length });
  return { output, outcome: `${hits.length} found` };
}

export function show(all: Records, seq: number, offset: number, limit: number) {
  const record = all.find((other) => other.seq === seq);
  if (!record) throw new ToolError(say('no-event', { seq }), 'no such event');
  const text = record.text.slice(offset, offset + limit).toWellFormed();
  const next = offset + limit < record.text.length ? offset + limit : undefined;
  return { output: say('event', { ...record, text, next }), outcome: `${text.length} characters` };
}
