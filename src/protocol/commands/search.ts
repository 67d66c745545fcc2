import { z } from 'zod';
import { type FoundSession, type Hit, longestQuery, type Match, type Progress } from '../search.ts';
import { command } from './define.ts';
import { ofSession } from './sessions.ts';

const query = z.string().max(longestQuery);

/** While `indexed` is below 1 the index goes on growing, and asking again finds more. */
export const searchCommands = {
  /** Sessions by title and passages by text, the caller's project first. An empty query lists the latest sessions. */
  'search.everything': command(z.object({ query }))<Progress & { sessions: FoundSession[]; hits: Hit[] }>(),
  /** Every occurrence of one phrase, in order. With `more`, the earliest are left out. */
  'search.session': command(ofSession.extend({ query }))<Progress & { matches: Match[]; more: boolean }>(),
};
