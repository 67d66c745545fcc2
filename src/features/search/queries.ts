// The trigram index finds candidate passages, and each one's text is then matched exactly.
import {
  type FoundSession,
  type Hit,
  holdsAll,
  type Match,
  type PassageKind,
  patternOf,
  phrasesOf,
  wordsOf,
} from '../../protocol/search.ts';
import type { Files } from './index-file.ts';

const most = { titles: 8, hits: 40, hitsInSession: 5, matches: 5000, trigrams: 40 };
/** In characters. */
const context = { snippetBefore: 36, snippetAfter: 180, match: 32 };

export interface Candidate {
  id: number;
  sessionId: string;
  seq: number;
  at: number;
  kind: PassageKind;
}

/** An FTS5 query in which the user's characters are only ever quoted. Empty when no word has three of them. */
function trigramsOf(phrases: string[]): string {
  const trigrams = phrases.flatMap(wordsOf).flatMap((word) => {
    const characters = [...word];
    return characters.slice(2).map((_, start) => characters.slice(start, start + 3).join(''));
  });
  return [...new Set(trigrams)]
    .slice(0, most.trigrams)
    .map((trigram) => `"${trigram.replaceAll('"', '""')}"`)
    .join(' ');
}

/** The passages on a live branch that may hold all the phrases. `rest` ends the statement. */
export function candidates({ index }: Files, phrases: string[], rest: string, values: object): Iterable<Candidate> {
  const trigrams = trigramsOf(phrases);
  // Most Chinese words are too short for a trigram, but having no case they can be left to SQLite's quicker scan.
  const caseless = phrases.flatMap(wordsOf).find((word) => word.toLowerCase() === word.toUpperCase());
  const narrowed = trigrams
    ? 'AND passages.id IN (SELECT rowid FROM trigrams (@trigrams))'
    : caseless && 'AND (SELECT instr(text, @caseless) FROM texts WHERE texts.id = passages.id)';
  return index
    .prepare<[object], Candidate>(
      `SELECT passages.id, sessions.id AS sessionId, seq, at, kind FROM passages JOIN sessions ON key = session
       WHERE NOT EXISTS (
         SELECT 1 FROM rewinds WHERE rewinds.session = key AND live AND passages.seq > "to" AND passages.seq < rewinds.seq
       ) ${narrowed ?? ''} ${rest}`,
    )
    .iterate({ trigrams, caseless, ...values });
}

export function textReader({ index }: Files): (id: number) => string {
  const read = index.prepare<[number], string>('SELECT text FROM texts WHERE id = ?').pluck();
  return (id) => read.get(id) ?? '';
}

/** Sorts the sessions of `project` first, and then the newest. */
export function allSessions({ ledger }: Files, project: string): FoundSession[] {
  return ledger
    .prepare<[string], Omit<FoundSession, 'archived' | 'subAgent'> & { archived: number; subAgent: number }>(
      `SELECT id, project, summary ->> 'title' AS title, updated_at AS updatedAt, summary ->> 'archived' AS archived,
         parent_id IS NOT NULL AS subAgent
       FROM sessions ORDER BY project = ? DESC, updated_at DESC`,
    )
    .all(project)
    .map((row) => ({ ...row, archived: Boolean(row.archived), subAgent: Boolean(row.subAgent) }));
}

/** Cut around the whole query if the text has it, and else around its longest part. */
function snippetOf(text: string, phrases: string[]): Pick<Hit, 'snippet' | 'phrase'> {
  const choices = [phrases.join(' '), ...phrases.toSorted((a, b) => b.length - a.length)];
  const phrase = choices.find((choice) => holdsAll([choice])(text)) ?? '';
  const match = patternOf([phrase]).exec(text);
  const [at, found] = [match?.index ?? 0, match?.[0] ?? ''];
  const before = text.slice(text.lastIndexOf('\n', at) + 1, at).trimStart();
  const [after = ''] = text.slice(at + found.length).split('\n', 1);
  const line = [
    before.length > context.snippetBefore ? `…${before.slice(-context.snippetBefore)}` : before,
    found,
    after.length > context.snippetAfter ? `${after.slice(0, context.snippetAfter)}…` : after,
  ].join('');
  // A cut may have left half a character.
  return { snippet: wordsOf(line.replace(/\p{Cs}/gu, '')).join(' '), phrase };
}

/** Ranks this project's hits first, then conversation above tool output, then the newest. */
function hitsIn(files: Files, sessions: FoundSession[], project: string, phrases: string[]): Hit[] {
  const open = new Map(sessions.map((session) => [session.id, { session, hits: 0 }]));
  const own = JSON.stringify(sessions.filter((session) => session.project === project).map(({ id }) => id));
  const order = "ORDER BY sessions.id IN (SELECT value FROM json_each(@own)) DESC, kind = 'output', at DESC, seq DESC";
  const [textOf, matches] = [textReader(files), holdsAll(phrases)];
  const hits: Hit[] = [];
  for (const { id, sessionId, ...place } of candidates(files, phrases, order, { own })) {
    const entry = open.get(sessionId);
    const text = entry && textOf(id);
    if (!text || !matches(text)) continue;
    if (++entry.hits === most.hitsInSession) open.delete(sessionId);
    hits.push({ session: entry.session, ...place, ...snippetOf(text, phrases) });
    if (hits.length === most.hits || open.size === 0) break;
  }
  return hits;
}

export function searchEverything(files: Files, project: string, query: string) {
  const phrases = phrasesOf(query);
  const sessions = allSessions(files, project);
  if (phrases.length === 0) {
    const latest = sessions.filter((session) => session.project === project && !session.subAgent && !session.archived);
    return { sessions: latest.slice(0, most.titles), hits: [] };
  }
  const matches = holdsAll(phrases);
  return {
    sessions: sessions.filter(({ title }) => matches(title.normalize())).slice(0, most.titles),
    hits: hitsIn(files, sessions, project, phrases),
  };
}

export function searchSession(files: Files, sessionId: string, query: string): { matches: Match[]; more: boolean } {
  if (wordsOf(query).length === 0) return { matches: [], more: false };
  const [textOf, pattern] = [textReader(files), patternOf([query])];
  const newestFirst: Match[] = [];
  const rest = 'AND sessions.id = @sessionId ORDER BY seq DESC';
  for (const { id, seq } of candidates(files, [query], rest, { sessionId })) {
    const text = textOf(id);
    for (const { index, 0: found } of [...text.matchAll(pattern)].reverse()) {
      if (newestFirst.length === most.matches) return { matches: newestFirst.reverse(), more: true };
      const end = index + found.length;
      const before = text.slice(Math.max(0, index - context.match), index);
      newestFirst.push({ seq, before, after: text.slice(end, end + context.match) });
    }
  }
  return { matches: newestFirst.reverse(), more: false };
}
