// A project with a dev server, a host that is none of its own, and ways to play the agent and the user on its pages.

import { once } from 'node:events';
import http from 'node:http';
import { ask, send } from './app.js';
import { freePort } from './tcp-proxy.js';
import { test as base, expect, region, turn } from './window.js';

const devServer = `
import fs from 'node:fs';
import http from 'node:http';
const types = { html: 'text/html', js: 'text/javascript' };
http.createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://localhost');
  if (pathname === '/redirect') return response.writeHead(302, { location: searchParams.get('to') }).end();
  if (pathname === '/echo') return request.pipe(response);
  if (pathname === '/cookie') return response.end('Cookies: ' + (request.headers.cookie ?? 'none'));
  const file = pathname === '/' ? 'index.html' : pathname.slice(1);
  if (!fs.existsSync(file)) return response.writeHead(404).end('Not found');
  response.writeHead(200, { 'content-type': types[file.split('.').pop()] ?? 'application/octet-stream' });
  response.end(fs.readFileSync(file));
}).on('upgrade', (request, socket) => {
  const key = request.headers['sec-websocket-key'] + '258EAFA5-E914-47DA-95CA-C5AB0DC85B11';
  const accept = process.getBuiltinModule('crypto').hash('sha1', key, 'base64');
  socket.on('error', () => {});
  socket.write('HTTP/1.1 101 OK\\r\\nUpgrade: websocket\\r\\nConnection: Upgrade\\r\\nSec-WebSocket-Accept: ' + accept + '\\r\\n\\r\\n');
}).listen(Number(process.argv[2]), '127.0.0.1', () => console.log('Listening'));
`;

export const withDevServer = (files) => ({ ...files, 'serve.mjs': devServer });

export const test = base.extend({
  /** A server that no command of the project has started. It counts bare connections as well as requests. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  async stranger({}, use) {
    const stranger = { connections: 0, requests: [] };
    const server = http.createServer(({ url }, response) => {
      stranger.requests.push(url);
      response.writeHead(200, { 'access-control-allow-origin': '*' }).end('From the stranger');
    });
    server.on('connection', () => stranger.connections++);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    stranger.port = server.address().port;
    stranger.url = `http://127.0.0.1:${stranger.port}`;
    await use(stranger);
    server.close().closeAllConnections();
  },
});

/** Has the agent start the dev server, and returns its address. */
export async function serve(app, page, server) {
  // Playwright would otherwise answer a page's dialogs itself.
  app.context().on('dialog', () => {});
  const command = `${process.execPath} serve.mjs ${await freePort()}`;
  await turn(page, server, 'Serve it.', { calls: [{ name: 'shell', args: { command, wait_seconds: 1 } }] });
  const servers = async () => (await ask(page, 'preview.servers', {})).result;
  await expect.poll(servers, { timeout: 20_000 }).toHaveLength(1);
  return (await servers())[0].url;
}

/** Begins a turn. `browse(args)` makes one call of the `browser` tool and returns its result, and `finish` ends the turn. */
export async function playAgent(page, server) {
  let reply;
  const nextRequest = () =>
    new Promise((asked) =>
      server.add((request) => {
        asked(request);
        return new Promise((resolve) => {
          reply = resolve;
        });
      }),
    );
  await Promise.all([nextRequest(), send(page, 'Look at it.')]);
  return {
    async browse(args) {
      const request = nextRequest();
      reply({ calls: [{ name: 'browser', args }] });
      return (await request).messages.findLast(({ role }) => role === 'tool').text;
    },
    async finish() {
      reply({ text: 'I have looked.' });
      await expect(region(page, 'Now')).toBeHidden();
    },
  };
}

export async function serveAndBrowse({ app, page }, server) {
  const url = await serve(app, page, server);
  return { app, page, url, ...(await playAgent(page, server)) };
}

/** Returns the reference on the line of the structure that begins with these words. */
export function refIn(structure, words) {
  const line = structure.split('\n').find((one) => one.trimStart().startsWith(`- ${words}`));
  expect(line, `${words} in:\n${structure}`).toBeDefined();
  return /\[ref=(\w+)\]/.exec(line)[1];
}

/** The red, green and blue that the pane shows at a point of the page. */
export const colourAt = (page, x, y) =>
  page.getByRole('img', { name: 'The page' }).evaluate(
    (canvas, at) => [
      ...canvas
        .getContext('2d')
        .getImageData(...at, 1, 1)
        .data.slice(0, 3),
    ],
    [x, y],
  );
