// The half of `recall` that looks into the project's other sessions.
import { prompt } from '../../platform/prompt-files.ts';
import { type PassageKind, patternOf } from '../../protocol/search.ts';
import type { Redactor } from '../../safety/secrets/redact.ts';
import { roomIn, type ToolContext, ToolError } from '../tool.ts';

export interface EarlierPassage {
  sessionId: string;
  title: string;
  seq: number;
  at: number;
  kind: PassageKind;
  text: string;
}

export interface EarlierSessions {
  /** Each hit's `phrase` is the rarest of the query's that it holds. `partial` says that the oldest were not searched. */
  search(
    query: string,
    except: string,
    signal: AbortSignal,
  ): Promise<{ hits: (EarlierPassage & { phrase: string })[]; partial: boolean }>;
  /** Resolves to undefined for a session that is not the project's. */
  read(
    sessionId: string,
    from: number,
    signal: AbortSignal,
  ): Promise<{ passages: EarlierPassage[]; next?: number } | undefined>;
}

/** Secrets are hidden before a text is cut, since half of one would not be recognised. */
type Source = { sessions: EarlierSessions; redact: Redactor };

const say = (section: string, values = {}) => prompt('tools/recall', section, values);

export const excerptLength = 400;

const headOf = ({ sessionId, title, seq, at, kind }: EarlierPassage) => ({
  sessionId,
  title,
  seq,
  date: new Date(at).toDateString(),
  source: kind === 'message' || kind === 'decision' ? 'user' : 'agent',
});

export async function searchEarlier({ sessions, redact }: Source, query: string, context: ToolContext) {
  const { hits, partial } = await sessions.search(query, context.sessionId, context.signal);
  const shown = hits.map((hit) => {
    const text = redact(hit.text);
    const start = Math.max(0, text.search(patternOf([hit.phrase])) - excerptLength / 2);
    return { ...headOf(hit), excerpt: text.slice(start, start + excerptLength).toWellFormed() };
  });
  const output = say(hits.length > 0 ? 'earlier-hits' : 'earlier-nothing', { hits: shown, partial });
  return { output, outcome: `${hits.length} found` };
}

/** About what the line above a passage takes. */
const headRoom = 40;

export async function readEarlier(
  { sessions, redact }: Source,
  start: { sessionId: string; event: number; offset: number },
  context: ToolContext,
) {
  const found = await sessions.read(start.sessionId, start.event, context.signal);
  if (!found) throw new ToolError(say('no-session', start), 'no such session');
  const [first] = found.passages;
  if (!first) throw new ToolError(say('no-event', { seq: start.event }), 'no such event');
  // A few thousand tokens tell what was decided, and the model can ask for more.
  let room = Math.min(roomIn(context) - 400, 12_000);
  let next = found.next === undefined ? undefined : { event: found.next, offset: 0 };
  const shown = [];
  for (const passage of found.passages) {
    const offset = passage.seq === start.event ? start.offset : 0;
    const text = redact(passage.text).slice(offset);
    const fits = text.length <= room;
    if (fits || passage === first)
      shown.push({ ...headOf(passage), text: text.slice(0, Math.max(room, 1)).toWellFormed() });
    if (!fits) {
      next = { event: passage.seq, offset: passage === first ? offset + Math.max(room, 1) : 0 };
      break;
    }
    room -= text.length + headRoom;
  }
  const output = say('earlier-events', { ...headOf(first), passages: shown, next });
  return { output, outcome: first.title };
}
