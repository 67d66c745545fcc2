import type { EventOf } from '../../src/protocol/events/events.ts';
import { causeWords, proposalWords } from '../../src/protocol/text/memory-words.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { attempt } from '../state/alert.ts';
import { useDeleted, useMemories } from './memories.ts';
import { MemoryView } from './memory-view.tsx';
import { showMemory } from './show-memory.tsx';

/** A memory in the transcript. The event says only that it was proposed, and the files say what has become of it. */
export function Proposal({ proposed }: { proposed: EventOf<'memory.proposed'> }) {
  const { memoryId, cause, at } = proposed;
  const { value: list, problem } = useMemories();
  const last = useDeleted(({ deleted }) => deleted.find(({ id }) => id === memoryId)) ?? proposed;
  if (!list && problem) return <Callout level="warning" text={`${proposalWords(proposed)}\n${problem}`} />;
  // The user may have renamed its file, or deleted it and added the same words again.
  const memory =
    list?.memories.find(({ id }) => id === memoryId) ?? list?.memories.find(({ text }) => text === last.text);
  // A list that is older than the proposal cannot say that it has been dropped.
  if (!list || (!memory && list.readAt <= at)) return null;
  return (
    <div className="narration continued">
      <MemoryView
        id={memory?.id ?? memoryId}
        place="transcript"
        memory={memory}
        last={last}
        origin={causeWords[cause]}
        links={<LinkButton onClick={() => attempt(showMemory())}>All of memory</LinkButton>}
      />
    </div>
  );
}
