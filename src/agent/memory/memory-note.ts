// Gives a session the kept memories: as a note for its model, and as pins where they are enforced.
import { isDeepStrictEqual } from 'node:util';
import { type Note, standingNote } from '../../context/notes.ts';
import type { Instruction } from '../../extensions/instructions.ts';
import type { Loaded } from '../../extensions/loading.ts';
import { select } from '../../memory/selection.ts';
import { MemoryStore } from '../../memory/store.ts';
import { gistOf, holdsSecret, onOneLine, ownWords } from '../../memory/words.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { Memory } from '../../protocol/commands/memory.ts';
import { lineage } from '../session/lineage.ts';
import type { TurnScope } from '../session/scope.ts';
import { isMemoryOn } from './switch.ts';

/** Call it before each step. The note is sent only when it has changed, and then at the end, so the cache holds. */
export async function updateMemories(scope: TurnScope, instructions: Loaded<Instruction>[]): Promise<Note[]> {
  const { log, workdir, parent } = scope;
  const found = await new MemoryStore(workdir.home, log.project).read();
  const isOn = found.memories.length + found.broken.length > 0 && isMemoryOn(workdir);
  const kept = isOn ? found.memories.filter(({ state }) => state === 'kept') : [];
  const redact = kept.length > 0 ? await workdir.secrets.redactor() : String;
  const { given, leftOut } = select(kept, instructions, redact);
  enforce(scope, kept, (text) => holdsSecret(text, redact));
  if (isOn && !parent) {
    for (const { problem } of found.broken) scope.warnOnce(`A memory is neither given nor enforced. ${problem}`);
    for (const { id, file } of kept)
      if (leftOut.get(id) === 'secret')
        scope.warnOnce(`${file} looks as if it holds a secret, so no model is given it.`);
    if ([...leftOut.values()].includes('room'))
      scope.warnOnce(
        'Your memories no longer all fit in their note, so some older ones are left out. Memory shows which.',
      );
  }
  const { told } = log.conversation;
  return given.length > 0 || told.has('memory') ? [noteOf(given, told.has('memory'))] : [];
}

function noteOf(given: Memory[], replaces: boolean): Note {
  const lines = (scope: Memory['scope']) =>
    given
      .filter((memory) => memory.scope === scope)
      .map(({ text }) => onOneLine(text).replace(/<(?=\/?sightline)/gi, '‹'));
  const values = { any: given.length > 0, user: lines('user'), project: lines('project') };
  const of = (more: object) => standingNote('memory', { text: prompt('memory', '', { ...values, ...more }) });
  // The value stands for the list alone, or the line that announces a change would itself count as one.
  return { ...of({ replaces }), value: of({}).value };
}

/** The pins are stored in the session, so that its receipts stay true when a memory changes later. */
function enforce(scope: TurnScope, kept: Memory[], isSecret: (text: string) => boolean): void {
  const pins = kept.flatMap(({ text, enforced }) =>
    // The rules of a memory with a secret hold all the same, under a name that gives nothing away.
    enforced ? { text: isSecret(text) ? gistOf(text) : ownWords(text), rules: enforced.rules } : [],
  );
  // A sub-agent is held to its parents' pins too, and they take no step while they wait for it.
  for (const { log } of lineage(scope)) {
    const current = log.preserved.memoryPins.map(({ text, rules }) => ({ text, rules }));
    if (!isDeepStrictEqual(pins, current)) log.append({ type: 'memory.enforced', pins });
  }
}
