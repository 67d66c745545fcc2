// Reading and changing memories. Every card in the window shares one reading.
import { create } from 'zustand';
import type { MemoryCard } from '../../src/protocol/commands/memory.ts';
import type { MemoryScope } from '../../src/protocol/events/memory.ts';
import { describeProblem } from '../../src/protocol/problem.ts';
import { type CommandName, call, type Input, onPush } from '../state/bridge.ts';
import { onEvents, onFocus, onStale, queryClient, type Trigger, useEngineQuery } from '../state/use-engine-query.ts';

const refreshOn: Trigger[] = [onStale, onFocus, onEvents('memory.proposed'), (changed) => onPush('deleted', changed)];

export const useMemories = ({ afresh = false } = {}) =>
  useEngineQuery('memory.list', {}, { refreshOn, reuse: !afresh, keepPrevious: true });

/** Settles once the window shows the outcome. A refusal is read after too, since it means that the file has changed. */
export async function changeMemory<Name extends CommandName & `memory.${string}`>(name: Name, input: Input<Name>) {
  await call(name, input).finally(() => queryClient.refetchQueries({ queryKey: ['memory.list'] }));
}

/** What was deleted in this window. Each keeps its place in the list, with Undo, until the list is closed. */
export const useDeleted = create<{ deleted: MemoryCard[] }>(() => ({ deleted: [] }));

export function deleteMemory(memory: MemoryCard): Promise<void> {
  useDeleted.setState(({ deleted }) => ({ deleted: [...deleted.filter(({ id }) => id !== memory.id), memory] }));
  return changeMemory('memory.drop', { id: memory.id });
}

/** One whose file is gone for good is added again from its words. */
export const restoreMemory = (id: string, { text, scope }: { text: string; scope: MemoryScope }): Promise<void> =>
  changeMemory('memory.restore', { id }).catch((error) => {
    if (describeProblem(error).code !== 'memory.unknown') throw error;
    return changeMemory('memory.add', { text, scope });
  });

/** A paired device needs the grant for settings to change what holds in other projects, or what is enforced. */
export const needToChange = ({ scope, enforced }: Pick<MemoryCard, 'scope' | 'enforced'>): CommandName =>
  scope === 'user' || enforced ? 'settings.write' : 'memory.edit';

export const newMemoryOwner = (scope: MemoryScope): string => `new-memory:${scope}`;
