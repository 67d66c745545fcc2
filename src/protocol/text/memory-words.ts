// How the window, the terminal and an editor speak of a memory.
import type { MemoryCard } from '../commands/memory.ts';
import type { EventOf } from '../events/events.ts';
import type { MemoryCause, MemoryScope } from '../events/memory.ts';

export const scopeWords: Record<MemoryScope, string> = { project: 'for this project', user: 'for all your projects' };

export const causeWords: Record<MemoryCause, string> = {
  remember: 'From the agent',
  rejection: 'From your reason for a rejection',
  pin: 'From a pin that you have repeated',
};

export const leftOutWords: Record<NonNullable<MemoryCard['leftOut']>, string> = {
  room: 'The model is not given this, because memory is full.',
  instructions: 'An instruction file says this, so the model is not given it twice.',
  secret: 'The model is not given this, because it holds a secret.',
};

export function proposalWords({ text, scope, kept, caution }: EventOf<'memory.proposed'>): string {
  const lead = kept ? `Kept in memory ${scopeWords[scope]} by Full mode` : 'Proposed for memory';
  return `${lead}: “${text}”${caution ? ` ${caution}` : ''}`;
}

/** Whether the user has yet to answer it, or to see that full mode has kept it. */
export const isNew = ({ state, keptByMode }: MemoryCard): boolean => state === 'proposed' || keptByMode === true;
