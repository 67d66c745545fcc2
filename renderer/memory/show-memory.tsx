import { showBeside } from '../beside/beside.ts';
import { addToDraft } from '../state/view.ts';
import { newMemoryOwner } from './memories.ts';

/** A `fact` is put into the form for a new memory, where the user confirms it. */
export async function showMemory(fact?: string): Promise<void> {
  const { MemoryPane } = await import('./memory-pane.tsx');
  if (fact) addToDraft(newMemoryOwner('project'), fact);
  showBeside('memory', <MemoryPane />);
}
