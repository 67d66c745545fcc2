// Hands the user's messages to the model, each after the files that go with it.

import { pinsIn } from '../../context/constraints.ts';
import { type Note, note } from '../../context/notes.ts';
import { withoutQuoted } from '../../context/preserved.ts';
import type { AgentKind } from '../../extensions/agent-kinds.ts';
import type { Setup } from '../../extensions/setup.ts';
import { expandMcpPrompt } from '../../mcp/prompts.ts';
import { prompt } from '../../platform/prompt-files.ts';
import { type Attachment, isForgeText } from '../../protocol/events/attachments.ts';
import type { EventBody, EventOf } from '../../protocol/events/events.ts';
import { Problem } from '../../protocol/problem.ts';
import { dueInputs } from '../../protocol/views/queue.ts';
import type { Tool } from '../../tools/tool.ts';
import { type CallPipeline, imageViewer } from '../calls/pipeline.ts';
import { reviewFocusIn, runReview } from '../drift/review-command.ts';
import type { TurnHooks } from '../hooks/turn-hooks.ts';
import { proposeRepeatedPins } from '../memory/proposals.ts';
import { mcpOf } from '../session/lineage.ts';
import type { TurnScope } from '../session/scope.ts';
import { forgeTextNote } from './forge-text.ts';
import { mentionedFiles } from './mentioned-files.ts';
import { renumberComments } from './renumber-comments.ts';
import { expandMessage, unknownCommand } from './templates.ts';

interface Parts {
  setup: Setup;
  hooks: TurnHooks;
  pipeline: CallPipeline;
}

type Scope = TurnScope & { agentTools(ownKinds: AgentKind[]): Tool[] };

/** Resolves to whether the message was sent. */
export async function deliver(
  scope: Scope,
  parts: Parts,
  { inputId }: EventOf<'input.queued'>,
  interjected: boolean,
): Promise<boolean> {
  const queued = () => dueInputs(scope.log.state.queue).find((input) => input.inputId === inputId);
  for (let input = queued(); input; input = queued()) {
    let current = input;
    const begin = () => {
      if (queued() !== input) return;
      const { text, attachments, untyped, delivery } = input;
      scope.log.append({ type: 'input.queued', inputId, text, attachments, untyped, delivery, begun: true });
      current = queued() ?? input;
    };
    const events = await eventsFor(scope, parts, input, { interjected, begin }).catch((error) => {
      // A message that may not be sent fails its own turn, but not one that it was meant to steer.
      if (!(interjected && error instanceof Problem)) throw error;
      return withheld(input, error);
    });
    scope.signal.throwIfAborted();
    // The user may have changed or removed it meanwhile, or begun to edit it.
    if (queued() !== current) continue;
    scope.log.append(...events);
    const isSent = events.some(({ type }) => type === 'user.message');
    if (isSent && !input.byAgent && !input.untyped) await proposeRepeatedPins(scope, pinsIn(input.text));
    return isSent;
  }
  return false;
}

async function eventsFor(
  scope: Scope,
  { setup, hooks, pipeline }: Parts,
  input: EventOf<'input.queued'>,
  { interjected, begin }: { interjected: boolean; begin(): void },
): Promise<EventBody[]> {
  const { inputId, text, attachments, byAgent, untyped } = input;
  // A model's words are only text: whatever it wants read or run takes a call, which is announced.
  if (byAgent) return [{ type: 'user.message', inputId, text, byAgent, interjected }];
  const notes = await hooks.beforeMessage(text);
  // Providers refuse an empty text, so a message of files alone says that it is one.
  const expansion = text.trim() ? await expandMessage(scope, { setup, pipeline }, text) : prompt('notes', 'wordless');
  notes.push(...(attachments ?? []).flatMap((attachment) => attachedText(scope, attachment)));
  const mentioned = await mentionedFiles(scope, pipeline, expansion ?? withoutQuoted(input));
  hooks.throwIfHalted();
  const focus = expansion === undefined ? reviewFocusIn(text) : undefined;
  const [tool] = focus === undefined ? [] : scope.agentTools(setup.agentKinds);
  if (tool) begin();
  const review =
    focus === undefined ? undefined : await runReview(scope, { pipeline, tool }, { focus, midTurn: interjected });
  // A server's text, like a reviewer's, is not searched for mentions, or it could ask for any file.
  const served = await expandMcpPrompt(text, { ...scope.workdir, mcp: mcpOf(scope) }, imageViewer(scope), {
    signal: scope.signal,
    ask: pipeline.ask,
  });
  if (served.warning) scope.log.append({ type: 'notice', level: 'warning', text: served.warning });
  return [
    ...notes,
    ...mentioned.notes,
    ...served.notes,
    {
      type: 'user.message',
      inputId,
      text,
      expansion: expansion ?? review ?? served.expansion ?? (await renumberComments(scope, input)),
      attachments,
      untyped,
      mentions: mentioned.mentions.length > 0 ? mentioned.mentions : undefined,
      interjected,
    },
    ...((expansion ?? review) === undefined ? unknownCommand(setup, text) : []),
  ];
}

/** A step may be due anyway, and a request must not end with the model's own reply, so a note stands in. */
const withheld = ({ inputId }: EventOf<'input.queued'>, { message }: Problem): EventBody[] => [
  { type: 'input.removed', inputId, returned: true },
  { type: 'notice', level: 'warning', text: message },
  note('message-withheld'),
];

function attachedText({ workdir }: TurnScope, attachment: Attachment): Note[] {
  if (isForgeText(attachment)) return [forgeTextNote(workdir, attachment)];
  const { name, blob, mediaType } = attachment;
  return mediaType === 'text/plain'
    ? [note('attached', { name, text: workdir.ledger.blobs.read(blob)?.toString() })]
    : [];
}
