// All of memory, beside the session. It is loaded when it is first opened.
import { useEffect, useState } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { longestMemory, type MemoryCard, type MemoryList } from '../../src/protocol/commands/memory.ts';
import type { MemoryScope } from '../../src/protocol/events/memory.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { isNew } from '../../src/protocol/text/memory-words.ts';
import { BesideFrame } from '../beside/beside-frame.tsx';
import { Button, CopyButton, LinkButton } from '../controls/buttons.tsx';
import { Callout, LoadingOrError } from '../controls/callout.tsx';
import { ExactCode } from '../controls/exact-text.tsx';
import { PanelSection, ShareBar } from '../side-panel/panel-parts.tsx';
import { openSettings } from '../state/settings.ts';
import { draftKey, useFormDraft, useView } from '../state/view.ts';
import { TextForm } from '../summary/text-form.tsx';
import { ListedMemory, OpenFile } from './listed-memory.tsx';
import { changeMemory, needToChange, newMemoryOwner, useDeleted, useMemories } from './memories.ts';
import { editOwner } from './memory-edit.tsx';
import { MemoryView } from './memory-view.tsx';

const scopes = {
  project: { title: 'This project', example: 'Such as how to run its tests, or what must not be touched.' },
  user: { title: 'You, in every project', example: 'Such as how you like answers to be written.' },
};

interface Listed {
  list: MemoryList;
  memories: MemoryCard[];
}

const Memories = ({ list, memories }: Listed) =>
  memories.map((memory) => <ListedMemory key={memory.id} memory={memory} list={list} />);

function Kept({ scope, ...listed }: Listed & { scope: MemoryScope }) {
  const [added, setAdded] = useFormDraft(newMemoryOwner(scope));
  const [openedHere, setOpenedHere] = useState(false);
  const { title, example } = scopes[scope];
  const add = () => {
    setOpenedHere(true);
    setAdded(added ?? '');
  };
  return (
    <PanelSection
      title={title}
      action={
        <LinkButton needs={needToChange({ scope })} onClick={add}>
          Add a memory
        </LinkButton>
      }
    >
      {added === undefined ? (
        listed.memories.length === 0 && <p className="dim">Nothing is kept yet.</p>
      ) : (
        <TextForm
          label="New memory"
          hint={example}
          action="Keep"
          text={added}
          maxLength={longestMemory}
          takesFocus={openedHere}
          onChange={setAdded}
          save={() => changeMemory('memory.add', { text: added, scope })}
          onClose={() => setAdded(undefined)}
        />
      )}
      <Memories {...listed} />
    </PanelSection>
  );
}

/** The edits whose memory has been deleted elsewhere. */
function OrphanedEdits({ shown }: { shown: MemoryCard[] }) {
  const prefix = draftKey(editOwner('list', ''));
  const edited = useView(
    useShallow((view) =>
      Object.entries(view).flatMap(([key, text]) => (key.startsWith(prefix) && text ? key.slice(prefix.length) : [])),
    ),
  );
  return edited
    .filter((id) => !shown.some((memory) => memory.id === id))
    .map((id) => <MemoryView key={id} id={id} place="list" last={{ text: 'your edit', scope: 'project' }} />);
}

function Room({ list: { room, memories } }: { list: MemoryList }) {
  const over = memories.filter(({ leftOut }) => leftOut === 'room').length;
  return (
    <>
      <p className="dim">
        Each session is told what is kept here: {room.used.toLocaleString('en')} of at most{' '}
        {room.most.toLocaleString('en')} characters.
      </p>
      <ShareBar whole={room.most} parts={[{ size: room.used, colour: over > 0 ? 'var(--ask)' : 'var(--accent)' }]} />
      {over > 0 && (
        <p className="asking">
          {counted(over, 'memory does', 'memories do')} not fit. Shorten or delete some, or write them to the
          instruction file.
        </p>
      )}
    </>
  );
}

function Files({ list: { folders } }: { list: MemoryList }) {
  return (
    <PanelSection title="Files">
      <p className="dim">Each memory is a plain file, which you may edit or delete by hand.</p>
      {(['project', 'user'] as const).map((scope) => (
        <div key={scope} className="copyable memory-folder">
          <small className="dim">{scopes[scope].title}</small>
          <ExactCode text={folders[scope]} />
          <CopyButton small text={folders[scope]} label="Copy the folder’s path" />
        </div>
      ))}
    </PanelSection>
  );
}

function Contents({ list }: { list: MemoryList }) {
  const deleted = useDeleted((state) => state.deleted).filter(
    ({ id }) => !list.memories.some((memory) => memory.id === id),
  );
  const shown = [...list.memories, ...deleted].sort((a, b) => b.at - a.at);
  const groups = Object.groupBy(shown, (memory) => (isNew(memory) ? 'fresh' : memory.scope));
  return (
    <>
      {list.enabled ? (
        <Room list={list} />
      ) : (
        <Callout level="info" text="Memory is switched off. Nothing is proposed, told to the model or enforced.">
          <Button needs="settings.write" onClick={() => openSettings('context')}>
            Open Settings
          </Button>
        </Callout>
      )}
      {list.broken.map(({ file, problem }) => (
        <Callout key={file} level="warning" text={`A memory is neither given nor enforced. ${problem}`}>
          <OpenFile file={file} />
        </Callout>
      ))}
      <OrphanedEdits shown={shown} />
      {groups.fresh && (
        <PanelSection title="New">
          <Memories list={list} memories={groups.fresh} />
        </PanelSection>
      )}
      <Kept scope="project" list={list} memories={groups.project ?? []} />
      <Kept scope="user" list={list} memories={groups.user ?? []} />
      <Files list={list} />
    </>
  );
}

export function MemoryPane() {
  const { value: list, problem } = useMemories({ afresh: true });
  useEffect(() => () => useDeleted.setState({ deleted: [] }), []);
  return (
    <BesideFrame label="Memory" title="Memory">
      <div className="memory-pane">
        {(!list || problem) && <LoadingOrError problem={problem} />}
        {list && <Contents list={list} />}
      </div>
    </BesideFrame>
  );
}
