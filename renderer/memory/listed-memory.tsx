// A memory in the list: where it came from, what code holds of it, and what else can be done with it.
import type { MemoryCard, MemoryList } from '../../src/protocol/commands/memory.ts';
import { causeWords } from '../../src/protocol/text/memory-words.ts';
import { closeBeside } from '../beside/beside.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { age } from '../controls/figures.ts';
import { askFirst } from '../modal/confirmation.tsx';
import { isNarrow } from '../narrow/screen.ts';
import { projectAt, remotePlace } from '../remote/place.ts';
import { goTo } from '../search/finding.ts';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { engineNow } from '../state/link.ts';
import { useProject } from '../state/project.ts';
import { useFormDraft } from '../state/view.ts';
import { Enforcement, RulesForm } from '../summary/pin-rules.tsx';
import { changeMemory, needToChange } from './memories.ts';
import { MemoryView } from './memory-view.tsx';

async function goToSource({ project, sessionId, seq }: NonNullable<MemoryCard['source']>): Promise<void> {
  const destination = { sessionId, match: { seq, phrase: '' } };
  if (project !== useProject.getState().project?.root)
    return call('window.goTo', { root: projectAt(project), destination });
  if (isNarrow()) closeBeside();
  await goTo(destination);
}

function Origin({ memory: { source, sessionTitle, at } }: { memory: MemoryCard }) {
  const when = age(at, engineNow());
  if (!source) return `Written by you · ${when}`;
  if (sessionTitle === undefined) return `${causeWords[source.cause]}, in a session that is gone · ${when}`;
  return (
    <>
      {causeWords[source.cause]}, in{' '}
      <LinkButton onClick={() => attempt(goToSource(source))}>{sessionTitle || 'Untitled'}</LinkButton> · {when}
    </>
  );
}

function WhatIsHeld({ memory: { enforced, checkable, suggestedRules, gaps } }: { memory: MemoryCard }) {
  const rules = enforced?.rules ?? [];
  if (rules.length > 0 || (!enforced && suggestedRules.length > 0))
    return <Enforcement rules={rules} suggestedRules={suggestedRules} gaps={gaps} />;
  if (!checkable)
    return enforced && <p className="pin-enforced asking">Pinned, but code cannot tell what breaks it. Add a rule.</p>;
  return (
    <p className={enforced ? 'pin-enforced' : 'dim memory-remark'}>
      {enforced ? 'Enforced: holds' : 'Not enforced. Like a pin, it could hold'} a call that would break it.
    </p>
  );
}

export const OpenFile = ({ file }: { file: string }) =>
  !remotePlace() && (
    <LinkButton
      needs="window.openInEditor"
      title={file}
      onClick={() => attempt(call('window.openInEditor', { path: file, line: 1 }))}
    >
      Open its file
    </LinkButton>
  );

export function ListedMemory({ memory, list }: { memory: MemoryCard; list: MemoryList }) {
  const { id, text, enforced, suggestedRules, checkable } = memory;
  const [edited, setEdited] = useFormDraft(`memory-rules:${id}`);
  const rules = enforced?.rules ?? suggestedRules;
  const enforce = (rules: string[]) => changeMemory('memory.enforce', { id, enforced: true, rules });
  const lift = () =>
    askFirst({
      title: 'Stop enforcing this?',
      verb: 'Lift',
      says: `Code no longer holds a call that would break it. The model is still told “${text}”.`,
      act: () => changeMemory('memory.enforce', { id, enforced: false }),
    });
  const instructionFile = list.instructionFile.split(/[\\/]/).at(-1);
  const write = () => changeMemory('memory.record', { id });
  const askToWrite = () =>
    askFirst({
      title: `Write this to the project’s ${instructionFile}?`,
      verb: 'Write',
      says: `“${text}” is your own memory, for every project. Whoever gets this project’s files can then read it.`,
      act: write,
    });
  const links = (
    <>
      {(enforced || checkable || rules.length > 0) && (
        <LinkButton needs={needToChange(memory)} onClick={enforced ? lift : () => attempt(enforce(rules))}>
          {enforced ? 'Lift' : 'Enforce'}
        </LinkButton>
      )}
      <LinkButton needs={needToChange(memory)} onClick={() => setEdited(edited ?? rules.join('\n'))}>
        {rules.length > 0 ? 'Edit rules' : 'Add a rule'}
      </LinkButton>
      {memory.leftOut !== 'instructions' && memory.leftOut !== 'secret' && (
        <LinkButton
          needs="memory.record"
          title={list.instructionFile}
          onClick={memory.scope === 'user' ? askToWrite : () => attempt(write())}
        >
          Write to {instructionFile}
        </LinkButton>
      )}
      <OpenFile file={memory.file} />
    </>
  );
  return (
    <MemoryView
      id={id}
      place="list"
      memory={list.memories.includes(memory) ? memory : undefined}
      last={memory}
      origin={<Origin memory={memory} />}
      links={links}
    >
      {edited === undefined ? (
        list.enabled && <WhatIsHeld memory={memory} />
      ) : (
        <RulesForm where="in every session" text={edited} onChange={setEdited} enforce={enforce} />
      )}
    </MemoryView>
  );
}
