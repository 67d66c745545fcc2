import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { setImmediate } from 'node:timers/promises';
import zlib from 'node:zlib';
import undiciClock from 'undici/lib/util/timers.js';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { requestBody } from '../../src/models/complete.ts';
import { Conversation, image, read, serve, text, wires } from './conversation.js';

/** Starts a server that stands before the model's, and sends the conversation there. */
async function putInFront(talk, server, port = 0) {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = new URL(talk.target.baseUrl);
  url.port = server.address().port;
  talk.target = { ...talk.target, baseUrl: url.href };
}

/** Passes a request on to the model's server, and gives its answer to `reply`. */
const passOn = (request, server, reply) =>
  request.pipe(http.request(server.url + request.url, { method: request.method, headers: request.headers }, reply));

/** Takes a step, and waits until the whole of its response has come, which frees the connection. */
async function stepUntilIdle(talk) {
  const ended = [];
  const note = ({ request }) => ended.push(String(request.origin));
  subscribe('undici:request:trailers', note);
  onTestFinished(() => void unsubscribe('undici:request:trailers', note));
  await talk.step();
  await expect.poll(() => ended).toContain(new URL(talk.target.baseUrl).origin);
  await setImmediate();
}

describe.each(wires)('on %s', (wire) => {
  test('a request that extends the last is the same as one built from nothing', async () => {
    const server = await serve(() => ({ reasoning: 'Hm.', commentary: 'Reading “é”.', calls: [read('a'), read('b')] }));
    const talk = new Conversation(server, wire);
    const tools = [];
    const expectAsFresh = (changes) => {
      const { system, messages } = talk;
      const request = { purpose: 'step', system, tools, encoding: 'native', messages, cacheKey: 'a', ...changes };
      expect(requestBody(talk.target, request)).toEqual(requestBody(talk.target, structuredClone(request)));
    };
    for (const result of [[text('🙂')], [image], [text('ok')]]) {
      await talk.step({ result, request: { tools } });
      expectAsFresh();
    }
    expectAsFresh({ messages: talk.messages.slice(0, 4) });
    expectAsFresh({ messages: talk.messages.with(3, { ...talk.messages[3], content: [text('Pruned.')] }) });
    expectAsFresh();
    expectAsFresh({ system: 'Another.' });
    expectAsFresh();
    talk.target = { ...talk.target, info: { ...talk.target.info, vision: !talk.target.info.vision } };
    expectAsFresh();
  });

  test('steps share one connection', async () => {
    const server = await serve(() => ({ calls: [read('a')] }));
    const talk = new Conversation(server, wire);
    let connections = 0;
    const relay = net.createServer((socket) => {
      connections++;
      const onward = net.connect(new URL(server.url).port, '127.0.0.1');
      for (const end of [socket, onward]) end.on('error', () => socket.destroy());
      socket.pipe(onward).pipe(socket);
    });
    await putInFront(talk, relay);
    for (let step = 0; step < 3; step++) await stepUntilIdle(talk);
    expect(connections).toBe(1);
  });

  test('a redirect is followed, but the key does not go to another address', async () => {
    const server = await serve();
    const talk = new Conversation(server, wire);
    const moved = http.createServer((request, response) =>
      response.writeHead(308, { location: server.url + request.url, connection: 'close' }).end(),
    );
    await putInFront(talk, moved);
    await talk.failure();
    expect(server.requests).toHaveLength(1);
    expect(JSON.stringify(server.requests[0].body)).toContain('Fix the test.');
    expect(server.requests[0].headers.authorization).toBeUndefined();
  });
});

test('HTTPS to a server that speaks plain HTTP is not tried again', async () => {
  const talk = new Conversation(await serve(), 'chat');
  talk.target = { ...talk.target, baseUrl: talk.target.baseUrl.replace('http:', 'https:') };
  vi.stubEnv('https_proxy', '').stubEnv('HTTPS_PROXY', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await talk.failure()).toMatchObject({ code: 'model.unreachable' });
  expect(talk.retries).toEqual([]);
});

test.each([
  ['gzip', zlib.createGzip],
  ['br', zlib.createBrotliCompress],
])('a reply that a gateway compresses unasked, with %s, is read', async (encoding, compressor) => {
  const server = await serve(() => ({ calls: [read('a')] }));
  const talk = new Conversation(server, 'chat');
  const gateway = http.createServer((request, response) =>
    passOn(request, server, (answer) => {
      response.writeHead(200, { 'content-type': 'text/event-stream', 'content-encoding': encoding });
      answer.pipe(compressor()).pipe(response);
    }),
  );
  await putInFront(talk, gateway);
  expect((await talk.step()).parts).toMatchObject([{ type: 'call', name: 'read' }]);
  expect(talk.retries).toEqual([]);
});

test('a server on a port that browsers refuse is reached', async () => {
  const server = await serve(() => ({ calls: [read('a')] }));
  const talk = new Conversation(server, 'chat');
  const gateway = http.createServer((request, response) =>
    passOn(request, server, (answer) => answer.pipe(response.writeHead(200, answer.headers))),
  );
  await putInFront(talk, gateway, 10080).catch(() => putInFront(talk, gateway, 6566));
  expect((await talk.step()).parts).toMatchObject([{ type: 'call', name: 'read' }]);
});

test('a refusal whose status line is not in English is still understood', async () => {
  const talk = new Conversation(await serve(), 'chat');
  const gateway = http.createServer((_request, response) => response.writeHead(401, 'Non autorisé').end());
  await putInFront(talk, gateway);
  expect(await talk.failure()).toMatchObject({ code: 'model.key' });
});

test('a connection that the server closed while it was idle is replaced without a word', async () => {
  const server = await serve(() => ({ calls: [read('a')] }));
  const talk = new Conversation(server, 'chat');
  let socket;
  const gateway = http.createServer((request, response) => {
    socket = request.socket;
    passOn(request, server, (answer) => answer.pipe(response.writeHead(200, answer.headers)));
  });
  await putInFront(talk, gateway);
  await stepUntilIdle(talk);
  socket.destroy();
  await talk.step();
  expect(talk.retries).toEqual([]);
  expect(server.requests).toHaveLength(2);
});

test('a body that ends a moment after its last event leaves the connection for the next step', async () => {
  const server = await serve(() => ({ calls: [read('a')] }));
  const talk = new Conversation(server, 'chat');
  const sockets = new Set();
  const gateway = http.createServer((request, response) => {
    sockets.add(request.socket);
    passOn(request, server, (answer) => {
      answer.pipe(response.writeHead(200, answer.headers), { end: false });
      answer.on('end', () => setTimeout(() => response.end(), 50));
    });
  });
  await putInFront(talk, gateway);
  for (let step = 0; step < 2; step++) await stepUntilIdle(talk);
  expect(sockets.size).toBe(1);
});

test('a TLS handshake that gets no answer is given up after ten seconds', async () => {
  // Undici keeps a clock of its own, on which a timer starts with the next tick.
  const passTenSeconds = () => [0, 10_000].forEach((ms) => void undiciClock.tick(ms));
  const talk = new Conversation(await serve(), 'chat');
  await putInFront(
    talk,
    net.createServer((socket) => socket.on('error', () => {}).once('data', passTenSeconds)),
  );
  talk.target = { ...talk.target, baseUrl: talk.target.baseUrl.replace('http:', 'https:') };
  vi.stubEnv('https_proxy', '').stubEnv('HTTPS_PROXY', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await talk.failure({ signal: AbortSignal.timeout(10_000) })).toMatchObject({ code: 'model.unreachable' });
});
