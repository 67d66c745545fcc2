// Editing a memory in place. The draft outlives a refresh, a restart and the memory itself.
import { useState } from 'react';
import { longestMemory, type MemoryCard } from '../../src/protocol/commands/memory.ts';
import type { MemoryScope } from '../../src/protocol/events/memory.ts';
import { Callout } from '../controls/callout.tsx';
import { type Choice, Segments } from '../controls/choices.tsx';
import { useOffers } from '../state/device.ts';
import { useFormDraft } from '../state/view.ts';
import { TextForm } from '../summary/text-form.tsx';
import { changeMemory, needToChange } from './memories.ts';

const scopes: Choice<MemoryScope>[] = [
  { value: 'project', label: 'This project' },
  { value: 'user', label: 'Me, everywhere' },
];

export function ScopeChoice(props: { value: MemoryScope; onChange(scope: MemoryScope): void }) {
  if (!useOffers(needToChange({ scope: 'user' }))) return null;
  return <Segments label="Remember it for" choices={scopes} {...props} />;
}

/** A memory may be on show in both places at once, and each has a draft of its own. */
export type EditPlace = 'transcript' | 'list';

export const editOwner = (place: EditPlace, id: string): string => `memory-${place}:${id}`;

export function useMemoryEdit(place: EditPlace, id: string) {
  const [text, setText] = useFormDraft(editOwner(place, id));
  const [from, setFrom] = useFormDraft(`from:${editOwner(place, id)}`);
  const [scope, setScope] = useFormDraft(`scope:${editOwner(place, id)}`);
  const [openedHere, setOpenedHere] = useState(false);
  /** With nothing to begin from, it closes the form. */
  const open = (stored?: { text: string; scope: MemoryScope }) => {
    setOpenedHere(true);
    setFrom(stored?.text);
    setScope(stored?.scope);
    setText(stored?.text);
  };
  return { text, from, scope: (scope ?? 'project') as MemoryScope, openedHere, setText, setScope, open };
}

interface MemoryEditProps {
  /** Absent once it has been deleted. */
  memory?: MemoryCard;
  edit: ReturnType<typeof useMemoryEdit>;
}

export function MemoryEdit({ memory, edit }: MemoryEditProps) {
  const { text = '', from, scope, openedHere, setText, setScope, open } = edit;
  const clashes = memory && memory.text !== from && memory.text !== text.trim();
  const isProposal = memory?.state === 'proposed';
  const save = () =>
    memory
      ? changeMemory(isProposal ? 'memory.keep' : 'memory.edit', { id: memory.id, text, scope, was: memory.text })
      : changeMemory('memory.add', { text, scope });
  return (
    <>
      {clashes && <Callout level="warning" text={`It has been changed elsewhere, and now says: “${memory.text}”`} />}
      {!memory && <Callout level="warning" text="It was deleted while you were editing it." />}
      <TextForm
        label="Text of the memory"
        action={!memory ? 'Add it again' : clashes ? 'Replace it with mine' : isProposal ? 'Keep' : 'Save'}
        text={text}
        stored={from}
        maxLength={longestMemory}
        takesFocus={openedHere}
        onChange={setText}
        save={save}
        onClose={() => open()}
      >
        <ScopeChoice value={scope} onChange={setScope} />
      </TextForm>
    </>
  );
}
