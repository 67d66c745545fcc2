// Memories in the transcript: where they were proposed, and under the sub-agent that proposed them.
import type { EventOf } from '../../src/protocol/events/events.ts';
import { causeWords, proposalWords } from '../../src/protocol/text/memory-words.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { attempt } from '../state/alert.ts';
import { useSessionList } from '../state/session-list.ts';
import { pathTo } from '../state/session-tree.ts';
import { useDeleted, useMemories } from './memories.ts';
import { MemoryView } from './memory-view.tsx';
import { showMemory } from './show-memory.tsx';

const toAll = <LinkButton onClick={() => attempt(showMemory())}>All of memory</LinkButton>;

/** The event says only that there was a proposal. What has become of it is read from the files. */
export function Proposal({ proposed }: { proposed: EventOf<'memory.proposed'> }) {
  const { memoryId: id, cause, at } = proposed;
  const { value: list, problem } = useMemories();
  const deleted = useDeleted(({ deleted }) => deleted.find((memory) => memory.id === id));
  const memory = list?.memories.find((other) => other.id === id);
  if (problem) return <Callout level="warning" text={`${proposalWords(proposed)}\n${problem}`} />;
  // A list that is older than the proposal cannot say that it has been dropped.
  if (!list || (!memory && list.readAt <= at)) return null;
  const last = deleted ?? proposed;
  return <MemoryView id={id} place="transcript" memory={memory} last={last} origin={causeWords[cause]} links={toAll} />;
}

/** Nobody need step into a sub-agent to see what it, or one below it, has proposed. */
export function SubAgentProposals({ sessionId }: { sessionId: string }) {
  const memories = useMemories().value?.memories ?? [];
  const nodes = useSessionList((list) => list.nodes);
  return memories
    .filter(({ source }) => pathTo(nodes, source?.sessionId).some(({ session }) => session.id === sessionId))
    .toReversed()
    .map((memory) => (
      <MemoryView
        key={memory.id}
        id={memory.id}
        place="transcript"
        memory={memory}
        last={memory}
        origin={
          memory.source?.cause === 'remember' ? 'From a sub-agent' : memory.source && causeWords[memory.source.cause]
        }
        links={toAll}
      />
    ));
}
