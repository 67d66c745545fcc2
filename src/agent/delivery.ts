// Hands the user's messages to the model, each after the files that go with it.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { type Note, note } from '../context/notes.ts';
import type { Attachment } from '../protocol/attachments.ts';
import type { EventBody, EventOf } from '../protocol/events.ts';
import { Problem } from '../protocol/problem.ts';
import { readTool } from '../tools/read.ts';
import { ToolError } from '../tools/tool.ts';
import { resolvePath } from '../workspace/paths.ts';
import { prompt } from '../workspace/prompt-files.ts';
import { expandMessage } from './expansion.ts';
import { expandMcpPrompt } from './mcp/prompts.ts';
import { toolContext } from './tool-context.ts';
import type { Turn } from './turn.ts';

/** `@path`, `@path:10-20` or `@"a path with spaces"`, but not the middle of an e-mail address. */
const mention = /(?<![^\s([])@(?:"([^"\n]+)"|([^\s:]*[^\s:.,;!?)\]]))(?::(\d+)(?:-(\d+))?)?/g;
const mostMentions = 20;

/** Resolves to whether the message was sent. */
export async function deliver(
  turn: Turn,
  { inputId }: EventOf<'input.queued'>,
  interjected: boolean,
): Promise<boolean> {
  const queued = () => turn.log.state.queue.find((input) => input.inputId === inputId);
  for (let input = queued(); input; input = queued()) {
    const events = await eventsFor(turn, input, interjected).catch((error) => {
      // A message that may not be sent fails its own turn, but not one that it was meant to steer.
      if (!(interjected && error instanceof Problem)) throw error;
      return withheld(input, error);
    });
    turn.signal.throwIfAborted();
    // The user may have changed or removed it meanwhile.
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
  for (const match of [...(expansion ?? text).matchAll(mention)].slice(0, mostMentions)) {
    notes.push(...(await mentioned(turn, match)));
  }
  turn.hooks.throwIfHalted();
  // A server's text is not searched for mentions, or it could ask for any file.
  const served = await expandMcpPrompt(turn, text);
  return [
    ...notes,
    ...served.notes,
    { type: 'user.message', inputId, text, expansion: expansion ?? served.expansion, attachments, interjected },
  ];
}

/** The note is there because a step may be due, which must not follow the model's own last reply. */
const withheld = ({ inputId }: EventOf<'input.queued'>, { message }: Problem): EventBody[] => [
  { type: 'input.removed', inputId, returned: true },
  { type: 'notice', level: 'warning', text: message },
  note('message-withheld'),
];

function attachedText({ bench }: Turn, { name, blob, mediaType }: Attachment): Note[] {
  return mediaType === 'text/plain'
    ? [note('attached', { name, text: bench.ledger.blobs.read(blob)?.toString() })]
    : [];
}

/** A mentioned file is read by the read tool, behind the same hooks and gate. A mention of nothing that exists is just text. */
async function mentioned(turn: Turn, [, quoted, bare, first, last]: RegExpExecArray): Promise<Note[]> {
  const name = quoted ?? bare ?? '';
  if (!fs.existsSync(resolvePath(turn.bench.root, name))) return [];
  const range = first ? { offset: Number(first), limit: Math.max(1, Number(last ?? first) - Number(first) + 1) } : {};
  const context = toolContext(turn);
  try {
    const call = { callId: randomUUID(), tool: readTool.name, args: { path: name, ...range } };
    const { args, advice } = await turn.hooks.beforeCall(call, readTool);
    const prepared = await readTool.prepare(readTool.schema.parse(args), context);
    const result = await prepared.run(await context.gate.permit(prepared, advice));
    const redact = await turn.bench.secrets.redactor();
    const text = [redact(result.output), ...(await turn.hooks.afterCall(call, result))].join('\n\n');
    return [{ ...note('mentioned', { name, text }), images: result.images, seen: result.seen }];
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    turn.log.append({ type: 'notice', level: 'warning', text: `@${name} was not sent: ${error.outcome}.` });
    return [];
  }
}
