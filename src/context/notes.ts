// What is particular to a session reaches the model as notes, so that the system prompt never has to change.
import { createHash } from 'node:crypto';
import type { EventBody } from '../protocol/events.ts';
import { type PromptValues, prompt } from '../workspace/prompt-files.ts';

export type Note = Extract<EventBody, { type: 'note.added' }>;

/** A section of prompts/notes.md, in the tags that tell it from the user's own words. */
export function note(section: string, values: PromptValues = {}, topic = section): Note {
  const text = prompt('notes', '', { text: prompt('notes', section, values) });
  return { type: 'note.added', topic, value: createHash('sha256').update(text).digest('base64url').slice(0, 12), text };
}
