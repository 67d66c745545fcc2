// Gives every call its sentence, and records whose words it is.

import type { CallPart, Reply } from '../../protocol/events/conversation.ts';
import type { EventBody, Narration } from '../../protocol/events/events.ts';
import { patchTool } from '../../protocol/tools.ts';
import type { Tool } from '../../tools/tool.ts';
import { patchFromCommand } from '../../workspace/edits/patch-command.ts';
import { type CallReading, readCall } from '../repair/call-repair.ts';
import { deriveNarration } from './derived-narration.ts';

/** A call with its narration. It has a tool to run, or else the error that the model is given. */
export type AnnouncedCall = { event: Extract<EventBody, { type: 'tool.called' }> } & (
  | { tool: Tool; error?: undefined }
  | { tool?: undefined; error: string }
);

const hasWords = (text: string | undefined): text is string => text !== undefined && /[\p{L}\p{N}]/u.test(text);

/** `offered` are the tools that the model was told of; it may still reach any of `all`. */
export function announce(reply: Reply, offered: Tool[], all: Tool[]): AnnouncedCall[] {
  const calls: AnnouncedCall[] = [];
  const said: Partial<Record<'channel' | 'text', Narration>> = {};
  for (const part of reply.parts) {
    if (part.type === 'call') calls.push(announceCall(part, said.channel ?? said.text, offered, all));
    else if (part.type !== 'reasoning' && hasWords(part.text)) {
      const source = part.type === 'commentary' ? part.source : 'text';
      said[source] = { text: part.text.trim(), source };
    }
  }
  return calls;
}

function announceCall(part: CallPart, said: Narration | undefined, offered: Tool[], all: Tool[]): AnnouncedCall {
  const call = reroutePatch(readCall(part, offered), all);
  const name = call.tool?.name ?? part.name;
  const narration: Narration =
    said ??
    (hasWords(call.intent)
      ? { text: call.intent.trim(), source: 'intent' }
      : { text: deriveNarration(name, call.args), source: 'derived' });
  const event = { type: 'tool.called', callId: part.callId, tool: name, args: call.args, narration } as const;
  if ('error' in call) return { event: { ...event, subject: call.subject }, error: call.error };
  const repairs = call.repairs.length > 0 ? call.repairs : undefined;
  return { event: { ...event, subject: call.tool.subject(call.args), repairs }, tool: call.tool };
}

/** A patch sent through the shell gets the same parser and the same approval as any other. */
function reroutePatch(call: CallReading, all: Tool[]): CallReading {
  if ('error' in call || call.tool.name !== 'shell') return call;
  const patch = patchFromCommand(String(call.args.command), call.args.directory);
  const tool = all.find(({ name }) => name === patchTool);
  return patch === undefined || !tool ? call : { ...call, tool, args: { patch } };
}
