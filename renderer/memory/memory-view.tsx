import './memory.css';
import { Bookmark, BookmarkCheck, BookmarkX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { MemoryCard } from '../../src/protocol/commands/memory.ts';
import type { MemoryScope } from '../../src/protocol/events/memory.ts';
import { leftOutWords, scopeWords } from '../../src/protocol/text/memory-words.ts';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { ErrorText } from '../controls/callout.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { useAction } from '../state/use-action.ts';
import { changeMemory, deleteMemory, needToChange, restoreMemory } from './memories.ts';
import { type EditPlace, MemoryEdit, ScopeChoice, useMemoryEdit } from './memory-edit.tsx';

function standingOf(memory: MemoryCard | undefined) {
  if (!memory) return { name: 'gone', Icon: BookmarkX, words: 'Not in memory' };
  if (memory.state === 'proposed') return { name: 'proposed', Icon: Bookmark, words: 'Remember this?' };
  const words = `Kept ${scopeWords[memory.scope]}${memory.keptByMode ? ' by Full mode' : ''}`;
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
  const needs = needToChange(memory ?? last);
  const { name, Icon, words } = standingOf(memory);
  const isEdited = edit.text !== undefined;
  const { text, scope: stored } = memory ?? last;
  const scope = (name === 'proposed' && chosen) || stored;
  const keep = () => run(() => changeMemory('memory.keep', { id, scope, was: text }));
  const drop = () => memory && run(() => deleteMemory(memory));
  const beginEdit = () => edit.open({ text, scope });
  // The list has a heading for each scope.
  const hasHead = place === 'transcript' || name !== 'kept';
  return (
    <article className={`memory-card is-${name}`} aria-label={`Memory: ${text}`}>
      {hasHead && (
        <div className="row memory-head">
          <Icon />
          <b>{words}</b>
          {origin && <span className="dim">· {origin}</span>}
        </div>
      )}
      {isEdited ? (
        <MemoryEdit memory={memory} edit={edit} />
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
          <Button needs={needs} onClick={keep}>
            Keep
          </Button>
          <Button needs={needs} data-discloses onClick={beginEdit}>
            Edit
          </Button>
          <Button needs={needs} onClick={drop}>
            Drop
          </Button>
          <ScopeChoice value={scope} onChange={choose} />
        </div>
      )}
      {!isEdited && memory?.state === 'kept' && (
        <>
          {children}
          <div className="row panel-bar">
            {memory.keptByMode && (
              <LinkButton needs={needs} onClick={keep}>
                That’s fine
              </LinkButton>
            )}
            <LinkButton needs={needs} data-discloses onClick={beginEdit}>
              Edit
            </LinkButton>
            <LinkButton needs={needs} onClick={drop}>
              {memory.keptByMode ? 'Undo' : 'Delete'}
            </LinkButton>
            {links}
          </div>
        </>
      )}
      {!isEdited && !memory && (
        <div className="row panel-bar">
          <LinkButton needs={needs} onClick={() => run(() => restoreMemory(id, last))}>
            Bring it back
          </LinkButton>
        </div>
      )}
      <ErrorText text={problem?.message} />
    </article>
  );
}
