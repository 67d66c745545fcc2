import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { destinationAfar, destinationHere } from '../../../src/desktop/preview/destinations.ts';
import { Gate } from '../../../src/desktop/preview/gate.ts';

/** Serves as a site or as the user's proxy, and notes what it is asked. */
async function startServer() {
  const asked = [];
  const server = http.createServer(({ url, headers }, response) => {
    asked.push([url, headers.host, headers['proxy-authorization']].filter(Boolean).join(' '));
    response.setHeader('set-cookie', ['a=1', 'b=2']).end('served');
  });
  server.on('connect', ({ url }, socket) => {
    asked.push(`CONNECT ${url}`);
    socket.end('HTTP/1.1 200 OK\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { asked, port, url: new URL(`http://127.0.0.1:${port}`) };
}

async function startGate(password) {
  const gate = new Gate();
  const { port } = new URL(`http://${await gate.listen()}`);
  onTestFinished(() => gate.close());
  const headers = { 'proxy-authorization': `Basic ${btoa(`${gate.login[0]}:${password ?? gate.login[1]}`)}` };
  const request = (method, path) =>
    http.request({ host: '127.0.0.1', port, method, path, headers, agent: false }).end();
  return {
    gate,
    async get(url) {
      const [response] = await once(request('GET', url.href), 'response');
      return { body: await text(response), cookies: response.headers['set-cookie'] };
    },
    async connect(endpoint) {
      const [{ statusCode }, socket] = await once(request('CONNECT', endpoint), 'connect');
      socket.destroy();
      return statusCode;
    },
  };
}

test('the gate is open to an origin only from its allowance to its refusal', async () => {
  const [{ gate, get, connect }, { url, asked }] = await Promise.all([startGate(), startServer()]);
  await expect(get(url)).rejects.toThrow();
  expect(await connect(url.host)).toBe(502);
  gate.set(url, await destinationHere(url));
  expect(await get(url)).toEqual({ body: 'served', cookies: ['a=1', 'b=2'] });
  gate.set(url);
  await expect(get(url)).rejects.toThrow();
  expect(asked).toHaveLength(1);
});

test('a program without the page’s login gets nothing through the gate', async () => {
  const [{ gate, get, connect }, { url, asked }] = await Promise.all([startGate('another'), startServer()]);
  gate.set(url, await destinationHere(url));
  expect(await get(url)).toEqual({ body: '' });
  expect(await connect(url.host)).toBe(407);
  expect(asked).toEqual([]);
});

test('requests and tunnels follow the user’s proxy', async () => {
  const [{ gate, get, connect }, proxy] = await Promise.all([startGate(), startServer()]);
  const url = new URL('http://shop.test/cart?a=1');
  gate.set(url, { url, route: [{ origin: proxy.url.origin, login: 'a:b', source: 'Settings' }] });
  await get(url);
  await connect('shop.test:80');
  expect(proxy.asked).toEqual(['http://shop.test/cart?a=1 shop.test Basic YTpi', 'CONNECT shop.test:80']);
});

test('a remote project’s localhost is the far side’s, however it is spelt', async () => {
  const [{ gate, get }, here, forwarded] = await Promise.all([startGate(), startServer(), startServer()]);
  const hosts = ['localhost', 'app.localhost', '127.0.0.1', '0.0.0.0', '[::1]', '[::ffff:7f00:1]'];
  for (const host of hosts) {
    const url = new URL(`http://${host}:${here.port}/`);
    gate.set(url, await destinationAfar(url, async () => forwarded.port));
    await get(url);
  }
  expect(forwarded.asked).toEqual(hosts.map((host) => `/ ${host}:${here.port}`));
  expect(here.asked).toEqual([]);
});

test.each(['10.0.0.1', '192.168.0.1', '[fd00::1]', '[::ffff:10.0.0.1]'])(
  'a remote project’s page is given no way to %s',
  (host) => expect(destinationAfar(new URL(`http://${host}/`), async () => 0)).rejects.toThrow('not a public address'),
);
