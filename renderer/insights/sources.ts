import type { Narration } from '../../src/protocol/events/events.ts';
import { tint } from '../side-panel/panel-parts.tsx';

/** Where a call's sentence can come from, in the order in which they are tried. */
export const sources: { source: Narration['source']; label: string; hint: string; colour: string }[] = [
  { source: 'channel', label: 'Channel', hint: 'The provider’s own channel for progress notes.', colour: tint(100) },
  { source: 'text', label: 'Text', hint: 'What the model said before the call.', colour: tint(68) },
  {
    source: 'intent',
    label: 'Intent',
    hint: 'The sentence that every tool asks for as its first argument.',
    colour: tint(38),
  },
  {
    source: 'derived',
    label: 'Derived',
    hint: 'Written by Sightline, when the model gave none.',
    colour: 'var(--dim)',
  },
];
