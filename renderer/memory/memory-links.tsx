// The ways to the list of memories from the sidebar and the Summary tab.
import './memory.css';
import { Bookmark } from 'lucide-react';
import type { MemoryList } from '../../src/protocol/commands/memory.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { isNew, scopeWords } from '../../src/protocol/text/memory-words.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { PanelSection } from '../side-panel/panel-parts.tsx';
import { attempt } from '../state/alert.ts';
import { useMemories } from './memories.ts';
import { showMemory } from './show-memory.tsx';

const show = () => attempt(showMemory());

/** It is there only while something is new, which is how a proposal from a task or the terminal gets seen. */
export function NewMemoriesButton() {
  const { value: list } = useMemories();
  const count = list?.enabled ? list.memories.filter(isNew).length : 0;
  if (count === 0) return null;
  return (
    <button type="button" className="row list-item dim memory-button" onClick={show}>
      <Bookmark />
      <span className="grow">Memory</span> <small className="figure">{count} new</small>
    </button>
  );
}

function standing({ enabled, memories, broken }: MemoryList): string {
  if (!enabled) return 'Memory is switched off.';
  const kept = Map.groupBy(
    memories.filter(({ state }) => state === 'kept'),
    ({ scope }) => scope,
  );
  const counts = [...kept].sort().map(([scope, { length }]) => `${length} ${scopeWords[scope]}`);
  const waiting = memories.filter(({ state }) => state === 'proposed').length;
  const enforced = memories.filter((memory) => memory.enforced).length;
  const sentences = [
    counts.length > 0 && `Kept: ${counts.join(', ')}.`,
    enforced > 0 && `${counted(enforced, 'is', 'are')} enforced.`,
    broken.length > 0 && `${counted(broken.length, 'file')} cannot be read.`,
    waiting > 0 && `${counted(waiting, 'proposal waits', 'proposals wait')} for you.`,
  ];
  return sentences.filter(Boolean).join(' ') || 'Short facts that you keep are told to every later session.';
}

export function MemorySection() {
  const { value: list, problem } = useMemories();
  return (
    <PanelSection title="Across sessions" action={<LinkButton onClick={show}>Open memory</LinkButton>}>
      <p className="dim">{list ? standing(list) : problem}</p>
    </PanelSection>
  );
}
