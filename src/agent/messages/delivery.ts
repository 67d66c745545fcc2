// Hands the user's messages to the model, each after the files that go with it.

import { type Note, note } from '../../context/notes.ts';
import { expandMcpPrompt } from '../../mcp/prompts.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { Attachment } from '../../protocol/events/attachments.ts';
import type { EventBody, EventOf } from '../../protocol/events/events.ts';
import { Problem } from '../../protocol/problem.ts';
import { dueInputs } from '../../protocol/views/queue.ts';
import type { Turn } from '../loop/turn.ts';
import { renumberComments } from './comment-places.ts';
import { mentionedFiles } from './mentioned-files.ts';
import { expandMessage, unknownCommand } from './templates.ts';

/** Resolves to whether the message was sent. */
export async function deliver(
  turn: Turn,
  { inputId }: EventOf<'input.queued'>,
  interjected: boolean,
): Promise<boolean> {
  const queued = () => dueInputs(turn.log.state.queue).find((input) => input.inputId === inputId);
  for (let input = queued(); input; input = queued()) {
    const events = await eventsFor(turn, input, interjected).catch((error) => {
      // A message that may not be sent fails its own turn, but not one that it was meant to steer.
      if (!(interjected && error instanceof Problem)) throw error;
      return withheld(input, error);
    });
    turn.signal.throwIfAborted();
    // The user may have changed or removed it meanwhile, or begun to edit it.
    if (queued() !== input) continue;
    turn.log.append(...events);
    return events.some(({ type }) => type === 'user.message');
  }
  return false;
}

async function eventsFor(turn: Turn, input: EventOf<'input.queued'>, interjected: boolean): Promise<EventBody[]> {
  const { inputId, text, attachments, byAgent } = input;
  // A model's words are only text: whatever it wants read or run takes a call, which is announced.
  if (byAgent) return [{ type: 'user.message', inputId, text, byAgent, interjected }];
  const notes = await turn.hooks.beforeMessage(text);
  // Providers refuse an empty text, so a message of files alone says that it is one.
  const expansion = text.trim() ? await expandMessage(turn, text) : prompt('notes', 'wordless');
  notes.push(...(attachments ?? []).flatMap((attachment) => attachedText(turn, attachment)));
  const mentioned = await mentionedFiles(turn, expansion ?? text);
  turn.hooks.throwIfHalted();
  // A server's text is not searched for mentions, or it could ask for any file.
  const served = await expandMcpPrompt(turn, text);
  return [
    ...notes,
    ...mentioned.notes,
    ...served.notes,
    {
      type: 'user.message',
      inputId,
      text,
      expansion: expansion ?? served.expansion ?? (await renumberComments(turn, input)),
      attachments,
      mentions: mentioned.mentions.length > 0 ? mentioned.mentions : undefined,
      interjected,
    },
    ...(expansion === undefined ? unknownCommand(turn, text) : []),
  ];
}

/** The note is there because a step may be due, which must not follow the model's own last reply. */
const withheld = ({ inputId }: EventOf<'input.queued'>, { message }: Problem): EventBody[] => [
  { type: 'input.removed', inputId, returned: true },
  { type: 'notice', level: 'warning', text: message },
  note('message-withheld'),
];

function attachedText({ workdir }: Turn, { name, blob, mediaType }: Attachment): Note[] {
  return mediaType === 'text/plain'
    ? [note('attached', { name, text: workdir.ledger.blobs.read(blob)?.toString() })]
    : [];
}
