// Three promises that must hold in any session: through parallel calls, interjections, interrupts, changes of mode and
// restarts. Playing a session is what takes the time, so each is played once and held to all three.
import { expect, test } from 'vitest';
import { eventBodySchema } from '../../src/protocol/events/events.ts';
import { forRandomSessions } from '../support/random-session.js';

const asStored = (value) => JSON.parse(JSON.stringify(value));
const withoutCacheMarkers = (key, value) => (key === 'cache_control' ? undefined : value);

/** A request as a provider's cache sees it: the head, then each block of the conversation in turn. */
function blocksOf({ body: { messages, input, ...head } }) {
  const blocks = (messages ?? input).flatMap(({ content, ...rest }) =>
    Array.isArray(content) ? content.map((block) => ({ ...rest, block })) : [{ ...rest, content }],
  );
  return [head, ...blocks].map((block) => JSON.stringify(block, withoutCacheMarkers));
}

/** No call starts before its narration is stored. */
function nothingHappensUnannounced(session) {
  const narrated = new Set();
  for (const event of session.events) {
    if (event.type === 'tool.called') {
      expect(event.narration.text).toMatch(/\p{L}/u);
      narrated.add(event.callId);
    } else if (event.callId) expect(narrated).toContain(event.callId);
  }
  const calls = session.of('model.replied').flatMap((reply) => reply.parts.filter((part) => part.type === 'call'));
  expect(narrated).toEqual(new Set(calls.map((part) => part.callId)));
}

/** Each request extends the last. */
function historyOnlyGrows(session) {
  expect(session.server.refusals).toEqual([]);
  expect(session.of('epoch.started')).toHaveLength(1);
  const requests = session.server.steps.map(blocksOf);
  for (const [index, request] of requests.slice(1).entries()) {
    expect(request.slice(0, requests[index].length)).toEqual(requests[index]);
  }
}

/** What a window was told live is exactly what is stored, and fits the schema. */
async function theLedgerIsTheTruth(session) {
  const told = asStored(session.events);
  await session.restart();
  expect(session.events).toEqual(told);
  for (const { sessionId, seq, at, ...body } of told) expect(eventBodySchema.parse(body)).toEqual(body);
  expect(session.state).toMatchObject({ approvals: [], openCalls: [], queue: [] });
}

test('in any session, nothing happens unannounced, history only grows, and the ledger is the truth', () =>
  forRandomSessions(async (session) => {
    nothingHappensUnannounced(session);
    historyOnlyGrows(session);
    await theLedgerIsTheTruth(session);
  }));
