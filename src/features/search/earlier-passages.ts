// What was said in a project's other sessions, for the `recall` tool. Tools' output is left out, since a rule may now
// deny a file that an earlier session could read.
import { holdsAll, phrasesOf } from '../../protocol/search.ts';
import type { EarlierPassage } from '../../tools/recall/earlier-sessions.ts';
import type { Files } from './index-file.ts';
import { allSessions, type Candidate, candidates, textReader } from './queries.ts';

const most = { phrases: 12, candidates: 2000, hits: 12, hitsInSession: 3, passages: 100 };

const wasSaid = "AND kind NOT IN ('output', 'notice') AND sessions.id IN (SELECT value FROM json_each(@ids))";

/** A sub-agent's messages are not the user's, and its answer is in its parent's. */
const sessionsOf = (files: Files, project: string) =>
  allSessions(files, project).filter((session) => session.project === project && !session.subAgent);

function passageReader(files: Files, project: string) {
  const titles = new Map(sessionsOf(files, project).map(({ id, title }) => [id, title]));
  const textOf = textReader(files);
  const read = ({ id, ...place }: Candidate): EarlierPassage => ({
    ...place,
    title: titles.get(place.sessionId) ?? '',
    text: textOf(id),
  });
  return { ids: [...titles.keys()], textOf, read };
}

const isUsers = ({ kind }: Candidate) => Number(kind === 'message' || kind === 'decision');

/** Any word is enough. Rare words count most, and among equals the user's own come first, then the newest. */
export function searchEarlier(files: Files, task: { project: string; except: string; query: string }) {
  const { ids, textOf, read } = passageReader(files, task.project);
  const values = { ids: JSON.stringify(ids.filter((id) => id !== task.except)) };
  const scored = new Map<number, { passage: Candidate; score: number; phrase: string; weight: number }>();
  for (const phrase of [...new Set(phrasesOf(task.query))].slice(0, most.phrases)) {
    const holds = holdsAll([phrase]);
    const rest = `${wasSaid} ORDER BY at DESC LIMIT ${most.candidates}`;
    const found = [...candidates(files, [phrase], rest, values)].filter(({ id }) => holds(textOf(id)));
    const weight = Math.log(1 + most.candidates / found.length);
    for (const passage of found) {
      const before = scored.get(passage.id);
      const rarest = before && before.weight >= weight ? before : { phrase, weight };
      scored.set(passage.id, { ...rarest, passage, score: (before?.score ?? 0) + weight });
    }
  }
  const taken = new Map<string, number>();
  return [...scored.values()]
    .sort((a, b) => b.score - a.score || isUsers(b.passage) - isUsers(a.passage) || b.passage.at - a.passage.at)
    .filter(({ passage: { sessionId } }) => {
      const count = (taken.get(sessionId) ?? 0) + 1;
      taken.set(sessionId, count);
      return count <= most.hitsInSession;
    })
    .slice(0, most.hits)
    .map(({ passage, phrase }) => ({ ...read(passage), phrase }));
}

/** One session's passages from an event on, and where the rest begin. Undefined unless it is the project's. */
export function readEarlier(files: Files, task: { project: string; sessionId: string; from: number }) {
  const { ids, read } = passageReader(files, task.project);
  if (!ids.includes(task.sessionId)) return undefined;
  const rest = `${wasSaid} AND seq >= @from ORDER BY seq LIMIT ${most.passages + 1}`;
  const found = [...candidates(files, [], rest, { ids: JSON.stringify([task.sessionId]), from: task.from })];
  return { passages: found.slice(0, most.passages).map(read), next: found[most.passages]?.seq };
}
