import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { isMemoryOn } from '../../agent/memory/switch.ts';
import { instructionsOf } from '../../agent/session/setup-source.ts';
import { isCheckable } from '../../audit/pins/broken-pins.ts';
import { rulesToEnforce } from '../../audit/pins/pin-rules.ts';
import { noteRoom } from '../../memory/memory-file.ts';
import { select } from '../../memory/selection.ts';
import { MemoryStore, memoryChanges, withId } from '../../memory/store.ts';
import { holdsSecret, onOneLine, ownWords, visible } from '../../memory/words.ts';
import type { InputOf } from '../../protocol/commands/index.ts';
import type { Memory, MemoryCard, memoryCommands } from '../../protocol/commands/memory.ts';
import { Problem } from '../../protocol/problem.ts';
import { type Redactor, redactTokens } from '../../safety/secrets/redact.ts';
import { checkRules } from '../../settings/project-settings.ts';
import type { Caller, Handlers, Subscription } from '../caller.ts';
import { gapsOf } from '../summary/pin-gaps.ts';
import { addInstruction, instructionFileOf } from './instruction-file.ts';

const lookEveryMs = 1000;

const storeOf = ({ home, project }: Caller) => new MemoryStore(home, project.root);
const suggestedRules = (text: string, { project }: Caller) => rulesToEnforce(ownWords(text), project.root);

/** Tells a client of this process's changes at once, and within a second of those by hand or by another process. */
function follow(store: MemoryStore, { push }: Caller): Subscription {
  let known = store.stamp();
  const look = (isElsewhere?: boolean) => {
    const before = known;
    known = store.stamp();
    if (isElsewhere || known !== before) push({ channel: 'stale', topic: 'memory' });
  };
  const timer = setInterval(look, lookEveryMs).unref();
  memoryChanges.on('change', look);
  return {
    detach() {
      clearInterval(timer);
      memoryChanges.off('change', look);
    },
  };
}

async function checked(given: string, { project }: Caller): Promise<string> {
  const text = visible(given);
  if (!text) throw new Problem('memory.empty', 'A memory needs some words.');
  if (!holdsSecret(text, await project.workdir.secrets.redactor())) return text;
  const advice = 'Say where it is kept instead, or shorten a long hash.';
  throw new Problem('memory.secret', `This looks as if it holds a secret, which no memory may. ${advice}`);
}

/** Only a file that was written by hand can hold a secret. */
const shown = (text: string, redact: Redactor) => redactTokens(redact(text));

function expectKept(memory: Memory): Memory {
  if (memory.state === 'kept') return memory;
  throw new Problem('memory.proposed', 'This memory is only proposed. Keep it first.');
}

async function revise(input: InputOf<(typeof memoryCommands)['memory.edit']>, caller: Caller, more?: Partial<Memory>) {
  const edited = input.text === undefined ? undefined : await checked(input.text, caller);
  return storeOf(caller).update(input.id, async (memory) => {
    if (input.was !== undefined && input.was !== shown(memory.text, caller.project.workdir.secrets.knownRedactor()))
      throw new Problem('memory.changed', 'This memory has been changed elsewhere. Read it again first.');
    const [text, scope] = [edited ?? memory.text, input.scope ?? memory.scope];
    // Rules that came from the old words follow the new ones. Rules that the user wrote stay.
    const follows =
      memory.enforced?.rules.length &&
      text !== memory.text &&
      isDeepStrictEqual(memory.enforced.rules, await suggestedRules(memory.text, caller));
    return { text, scope, ...(follows && { enforced: { rules: await suggestedRules(text, caller) } }), ...more };
  });
}

export const memoryHandlers: Handlers<typeof memoryCommands> = {
  async 'memory.list'(_, caller) {
    const { project, ledger, subscriptions } = caller;
    const { workdir } = project;
    const store = storeOf(caller);
    if (!subscriptions.has('memory')) subscriptions.set('memory', follow(store, caller));
    const readAt = Date.now();
    const { memories, broken } = await store.read();
    const [instructions, redact] =
      memories.length > 0
        ? [await instructionsOf(workdir).discover([]), await workdir.secrets.redactor()]
        : [[], String];
    const { leftOut, used } = select(memories, instructions, redact);
    const cards: MemoryCard[] = [];
    for (const memory of memories) {
      await yieldToOthers();
      cards.push({
        ...memory,
        text: shown(memory.text, redact),
        sessionTitle: memory.source && ledger.summary(memory.source.sessionId)?.title,
        leftOut: leftOut.get(memory.id),
        checkable: isCheckable({ text: ownWords(memory.text), source: 'user', rules: [] }),
        suggestedRules: await suggestedRules(memory.text, caller),
        gaps: await gapsOf(workdir, memory.enforced?.rules ?? []),
      });
    }
    return {
      enabled: isMemoryOn(workdir),
      readAt,
      folders: store.folders,
      memories: cards,
      broken,
      room: { used, most: noteRoom },
      instructionFile: instructionFileOf(workdir),
    };
  },

  'memory.add': async ({ text, scope }, caller) => storeOf(caller).add(await checked(text, caller), scope),

  'memory.keep': (input, caller) => revise(input, caller, { state: 'kept', caution: undefined }),

  'memory.edit': (input, caller) => revise(input, caller),

  'memory.drop': ({ id }, caller) => storeOf(caller).drop(id),

  'memory.restore': ({ id }, caller) => storeOf(caller).restore(id),

  'memory.enforce'({ id, enforced, rules }, caller) {
    checkRules(rules ?? []);
    return storeOf(caller).update(id, async (memory) => {
      const { text } = expectKept(memory);
      return { enforced: enforced ? { rules: rules ?? (await suggestedRules(text, caller)) } : undefined };
    });
  },

  async 'memory.record'({ id }, caller) {
    const { workdir } = caller.project;
    const { text } = expectKept(withId(id, (await storeOf(caller).read()).memories));
    const file = instructionFileOf(workdir);
    await addInstruction(workdir, file, onOneLine(await checked(text, caller)));
    // No memory's file has changed, but the list now says that this one is left out of the note.
    memoryChanges.emit('change', true);
    return file;
  },
};
