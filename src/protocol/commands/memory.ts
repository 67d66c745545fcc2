// A client that has sent `memory.list` hears of every change, by any process or by hand, as `stale` with the topic `memory`.
// No command here writes to a session, so each works while a turn runs in another process.
import { z } from 'zod';
import { type MemoryCause, type MemoryScope, memoryScopeSchema } from '../events/memory.ts';
import { command } from './define.ts';
import type { Gap } from './summary.ts';

/** The most characters in one memory. */
export const longestMemory = 500;

export interface Memory {
  /** It stays the same through an edit or a move. */
  id: string;
  text: string;
  scope: MemoryScope;
  /** No model is given one that is only proposed. */
  state: 'proposed' | 'kept';
  file: string;
  /** When it was proposed or added. */
  at: number;
  /** Absent when the user wrote it. `seq` is the event that it came from, in a session of `project`. */
  source?: { cause: MemoryCause; project: string; sessionId: string; seq: number; callId?: string };
  /** A sentence that says why the user should look closely at a proposal. */
  caution?: string;
  /** Full mode kept it without asking, and the user has not touched it since. */
  keptByMode?: boolean;
  /** It is a pin in every session, with these deny rules. With none, a call that would break it is held for the user. */
  enforced?: { rules: string[] };
}

export interface MemoryCard extends Memory {
  /** The title of the session that it came from. Absent when that session has been deleted. */
  sessionTitle?: string;
  /** Why the model is not given it, although it is kept: the note is full, an instruction file says it, or it holds a secret. */
  leftOut?: 'room' | 'instructions' | 'secret';
  /** Whether code can tell from its words that a call would break it. If not, and with no rules, enforcing holds nothing. */
  checkable: boolean;
  /** The deny rules that would enforce it. There are none when it names no path or command. */
  suggestedRules: string[];
  /** What its rules do not stop. */
  gaps: Gap[];
}

export interface MemoryList {
  /** The setting `memory`. While it is off nothing is proposed, given or enforced, and the files stay. */
  enabled: boolean;
  /** When the reading of the files began. A proposal that was made later may be missing. */
  readAt: number;
  folders: Record<MemoryScope, string>;
  /** The project's and the user's, proposed and kept, newest first. */
  memories: MemoryCard[];
  /** Files that could not be read, each with the cause in a sentence. They are left as they are. */
  broken: { file: string; problem: string }[];
  /** How many characters of memories the note holds, and how many it can. */
  room: { used: number; most: number };
  /** The file to which `memory.record` adds: the project's AGENTS.md, or CLAUDE.md if it has only that. */
  instructionFile: string;
}

const text = z
  .string()
  .trim()
  .min(1, 'expected some words')
  .max(longestMemory, `expected at most ${longestMemory} characters`);
const ofMemory = z.object({ id: z.string().min(1) });
/** `was` is the text that the user saw. If the file now says something else, nothing changes: `memory.changed`. */
const revised = ofMemory.extend({
  text: text.optional(),
  scope: memoryScopeSchema.optional(),
  was: z.string().optional(),
});

export const memoryCommands = {
  'memory.list': command(z.object({}))<MemoryList>(),
  /** Keeps the user's own words. If a memory already says the same, that one is kept and returned. */
  'memory.add': command(z.object({ text, scope: memoryScopeSchema }))<Memory>(),
  /** Keeps a proposal, with the user's wording and scope if they are given. */
  'memory.keep': command(revised)<Memory>(),
  /** Changes the words, or moves it between the project and the user. A proposal stays a proposal. */
  'memory.edit': command(revised)<Memory>(),
  /** Drops a proposal or deletes a memory. It is not proposed again. */
  'memory.drop': command(ofMemory)(),
  /** Undoes `memory.drop` within a week: it comes back under the same id, with its state, source and rules. */
  'memory.restore': command(ofMemory)<Memory>(),
  /** Makes a kept memory a pin in every session, or lifts that. `rules` are the suggested ones unless they are given. */
  'memory.enforce': command(
    ofMemory.extend({ enforced: z.boolean(), rules: z.array(z.string()).optional() }),
  )<Memory>(),
  /** Adds a kept memory to the project's instruction file, and returns that file's path. */
  'memory.record': command(ofMemory)<string>(),
};
