import { expect, test } from 'vitest';
import { forRandomSessions } from '../support/random-session.js';

const withoutCacheMarkers = (key, value) => (key === 'cache_control' ? undefined : value);

/** A request as a provider's cache sees it: the head, then each block of the conversation in turn. */
function blocksOf({ body: { messages, input, ...head } }) {
  const blocks = (messages ?? input).flatMap(({ content, ...rest }) =>
    Array.isArray(content) ? content.map((block) => ({ ...rest, block })) : [{ ...rest, content }],
  );
  return [head, ...blocks].map((block) => JSON.stringify(block, withoutCacheMarkers));
}

test('through parallel calls, interjections, interrupts, changes of mode and restarts, each request extends the last', () =>
  forRandomSessions((session) => {
    expect(session.server.refusals).toEqual([]);
    expect(session.of('epoch.started')).toHaveLength(1);
    const requests = session.server.steps.map(blocksOf);
    for (const [index, request] of requests.slice(1).entries()) {
      expect(request.slice(0, requests[index].length)).toEqual(requests[index]);
    }
  }));
