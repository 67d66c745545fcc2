// Loopback stand-ins for Hugging Face and for the local servers' own routes.
import { hash } from 'node:crypto';
import http from 'node:http';
import { listenOnNewPort } from '../../support/scripted-server.js';

export async function listen(handle) {
  const server = http.createServer(handle);
  await listenOnNewPort(server);
  const close = () => void server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

/** Serves `content` as every file, behind a redirect. Each download takes the next of `faults`. */
export async function startHub(content, faults = []) {
  const hub = { content, faults, ranges: [], paths: [] };
  const server = await listen(({ url, headers }, response) => {
    if (url !== '/storage') {
      hub.paths.push(url);
      const linked = { 'x-linked-size': hub.content.length, 'x-linked-etag': `"${hash('sha256', hub.content)}"` };
      return response.writeHead(hub.status ?? 302, { location: '/storage', ...linked }).end();
    }
    const fault = faults.shift();
    hub.ranges.push(headers.range);
    const from = fault === 'no ranges' ? 0 : Number(/\d+/.exec(headers.range ?? '0'));
    const rest = Buffer.from(hub.content.subarray(from));
    if (fault === 'damage') rest[rest.length - 1] ^= 1;
    response.writeHead(from ? 206 : 200, { 'content-length': rest.length });
    if (fault !== 'hang') return response.end(rest);
    hub.drop = () => response.destroy();
    response.write(rest.subarray(0, rest.length >> 1));
  });
  return Object.assign(hub, server);
}

/** Answers each path in `routes` with its value, or with what that function returns. Others go on to `upstream`. */
export const startJsonServer = (routes, upstream) =>
  listen((request, response) => {
    const route = routes[request.url.split('?')[0]];
    if (route) {
      const body = JSON.stringify(typeof route === 'function' ? route() : route);
      response.writeHead(200, { 'content-type': 'application/json' }).end(body);
    } else if (upstream) {
      const { method, headers } = request;
      const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      request.pipe(http.request(upstream + request.url, { method, headers }, relay));
    } else response.writeHead(404).end();
  });

export const modelList = (...ids) => ({ object: 'list', data: ids.map((id) => ({ id, object: 'model' })) });
