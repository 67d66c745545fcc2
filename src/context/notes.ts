// What is particular to a session reaches the model as notes, so that the system prompt never has to change.
import { hash } from 'node:crypto';
import { type PromptValues, prompt } from '../platform/prompt-files.ts';
import type { EventBody } from '../protocol/events/events.ts';

export type Note = Extract<EventBody, { type: 'note.added' }>;

/** A section of prompts/notes.md, in the tags that tell it from the user's own words. */
export function note(section: string, values: PromptValues = {}): Note {
  return { type: 'note.added', topic: section, text: prompt('notes', '', { text: prompt('notes', section, values) }) };
}

/** A note that holds until the next of its topic. It is sent when its text changes, and outlasts a compaction. */
export function standingNote(section: string, values: PromptValues = {}, topic = section): Note {
  const { text } = note(section, values);
  return { type: 'note.added', topic, value: hash('sha256', text, 'base64url').slice(0, 12), text };
}
