import './memory.css';
import { Bookmark, BookmarkCheck, BookmarkX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { MemoryCard } from '../../src/protocol/commands/memory.ts';
import type { MemoryScope } from '../../src/protocol/events/memory.ts';
import { leftOutWords, scopeWords } from '../../src/protocol/text/memory-words.ts';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { ErrorText } from '../controls/callout.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { useOffers } from '../state/device.ts';
import { useAction } from '../state/use-action.ts';
import { changeMemory, deleteMemory } from './memories.ts';
import { type EditPlace, MemoryEdit, ScopeChoice, useMemoryEdit } from './memory-edit.tsx';

function standingOf(memory: MemoryCard | undefined) {
  if (!memory) return { name: 'gone', Icon: BookmarkX, words: 'Not in memory' };
  if (memory.state === 'proposed') return { name: 'proposed', Icon: Bookmark, words: 'Remember this?' };
  const words = `Kept ${scopeWords[memory.scope]}${memory.keptByMode ? ', as full mode does' : ''}`;
  return { name: memory.keptByMode ? 'unseen' : 'kept', Icon: BookmarkCheck, words };
}

interface MemoryViewProps {
  id: string;
  place: EditPlace;
  /** Absent once it has been dropped or deleted. */
  memory?: MemoryCard;
  /** What it was when it was last known. */
  last: { text: string; scope: MemoryScope };
  origin?: ReactNode;
  /** Further links for a memory that is kept. */
  links?: ReactNode;
  /** What else there is to say of a memory that is kept. */
  children?: ReactNode;
}

/** One memory, in whatever state it is now. It has no keys of its own, and takes the focus only when Edit is pressed. */
export function MemoryView({ id, place, memory, last, origin, links, children }: MemoryViewProps) {
  const edit = useMemoryEdit(place, id);
  const [chosen, choose] = useState<MemoryScope>();
  const { problem, run } = useAction();
  const mayKeep = useOffers('memory.keep');
  const { name, Icon, words } = standingOf(memory);
  const isEdited = edit.text !== undefined;
  const { text, scope: stored } = memory ?? last;
  const scope = ((isEdited || name === 'proposed') && chosen) || stored;
  const keep = () => run(() => changeMemory('memory.keep', { id, scope, was: text }));
  const drop = () => memory && run(() => deleteMemory(memory));
  const beginEdit = () => {
    choose(scope);
    edit.open(text);
  };
  // The list has a heading for each scope.
  const hasHead = place === 'transcript' || name !== 'kept';
  return (
    <article className={`memory-card is-${name}`} aria-label={`Memory: ${text}`}>
      {hasHead && (
        <div className="row memory-head">
          <Icon />
          <b>{words}</b>
          <span className="dim">{origin}</span>
        </div>
      )}
      {isEdited ? (
        <MemoryEdit memory={memory} edit={edit} scope={scope} onScope={choose} />
      ) : (
        <p className="memory-text">
          <ExactText text={text} />
        </p>
      )}
      {!hasHead && <p className="dim memory-remark">{origin}</p>}
      {name === 'proposed' && memory?.caution && <p className="asking memory-remark">{memory.caution}</p>}
      {memory?.leftOut && (
        <p className={`memory-remark ${memory.leftOut === 'instructions' ? 'dim' : 'asking'}`}>
          {leftOutWords[memory.leftOut]}
        </p>
      )}
      {!isEdited && name === 'proposed' && (
        <div className="row memory-answers">
          <Button needs="memory.keep" onClick={keep}>
            Keep
          </Button>
          <Button needs="memory.keep" onClick={beginEdit}>
            Edit
          </Button>
          <Button needs="memory.drop" onClick={drop}>
            Drop
          </Button>
          {mayKeep ? (
            <ScopeChoice value={scope} onChange={choose} />
          ) : (
            <small className="dim">This device may not keep it. It waits for you on the computer.</small>
          )}
        </div>
      )}
      {!isEdited && memory?.state === 'kept' && (
        <>
          {children}
          <div className="row panel-bar">
            {memory.keptByMode && (
              <LinkButton needs="memory.keep" onClick={keep}>
                That’s fine
              </LinkButton>
            )}
            <LinkButton needs="memory.edit" onClick={beginEdit}>
              Edit
            </LinkButton>
            <LinkButton needs="memory.drop" onClick={drop}>
              {memory.keptByMode ? 'Undo' : 'Delete'}
            </LinkButton>
            {links}
          </div>
        </>
      )}
      {!isEdited && !memory && (
        <div className="row panel-bar">
          <LinkButton needs="memory.restore" onClick={() => run(() => changeMemory('memory.restore', { id }))}>
            Bring it back
          </LinkButton>
        </div>
      )}
      <ErrorText text={problem?.message} />
    </article>
  );
}
