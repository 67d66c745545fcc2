// Which memories a model is given, and why the others are left out.
import type { Instruction } from '../extensions/instructions.ts';
import type { Loaded } from '../extensions/loading.ts';
import type { Memory, MemoryCard } from '../protocol/commands/memory.ts';
import type { Redactor } from '../safety/secrets/redact.ts';
import { noteRoom } from './memory-file.ts';
import { gistOf, holdsSecret, onOneLine } from './words.ts';

export interface Selection {
  /** Oldest first. */
  given: Memory[];
  /** By id. */
  leftOut: Map<string, MemoryCard['leftOut']>;
  /** In characters. */
  used: number;
}

/** The lines of an instruction file, without their bullets. */
export const statementsIn = (text: string): string[] =>
  text.split('\n').map((line) => line.replace(/^\s*[-*+]\s+/, '').trim());

/** What each memory costs beside its text. */
const framing = 3;

/** `memories` are newest first. When they do not all fit, the enforced ones come first, and then the newest. */
export function select(memories: Memory[], instructions: Loaded<Instruction>[], redact: Redactor): Selection {
  const instructed = new Set(
    instructions.flatMap(({ value }) =>
      value && !value.folder && value.paths.length === 0 ? statementsIn(value.text) : [],
    ),
  );
  const kept = memories.filter(({ state }) => state === 'kept');
  const selection: Selection = { given: [], leftOut: new Map(), used: 0 };
  const gists = new Set<string>();
  for (const memory of kept.toSorted((a, b) => Number(!a.enforced) - Number(!b.enforced))) {
    const { id, text } = memory;
    const [size, gist] = [text.length + framing, gistOf(text)];
    if (gists.has(gist)) continue;
    if (instructed.has(onOneLine(text))) selection.leftOut.set(id, 'instructions');
    else if (selection.used + size > noteRoom) selection.leftOut.set(id, 'room');
    else if (holdsSecret(text, redact)) selection.leftOut.set(id, 'secret');
    else {
      selection.given.push(memory);
      selection.used += size;
      gists.add(gist);
    }
  }
  selection.given.sort((a, b) => a.at - b.at || a.id.localeCompare(b.id));
  return selection;
}
