import type { ModelRequest } from '../../protocol/events/conversation.ts';
import { nearestEffort } from '../catalogue.ts';
import { localPrompt } from '../local/prompt.ts';
import type { ModelTarget } from '../target.ts';
import { requestAsText } from '../text-calls/request.ts';
import { chatRequest } from './chat-request.ts';
import { messagesRequest } from './messages-request.ts';
import { responsesRequest } from './responses-request.ts';

const builders = { messages: messagesRequest, responses: responsesRequest, chat: chatRequest, local: localPrompt };

/** What goes over the wire for a request, before any change that this one server has asked for. */
export function requestBody(target: ModelTarget, given: ModelRequest): object {
  const request = given.encoding === 'text' ? requestAsText(given) : given;
  const effort = nearestEffort(target.info, request.effort);
  return builders[target.provider.wire]({ target, request, quirks: target.provider.quirks ?? {}, effort });
}
