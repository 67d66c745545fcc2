import { once } from 'node:events';
import http from 'node:http';
import { onTestFinished } from 'vitest';

/** An HTTP server of the test's own on this machine's loopback. `answer` gives the body for a path. */
export async function localServer(answer = () => 'from the machine') {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push(request.url);
    const body = answer(request.url);
    response.writeHead(body === undefined ? 404 : 200, { 'content-type': 'text/html' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address();
  return { port, url: `http://127.0.0.1:${port}`, requests };
}

/** A `permit` that allows everything, and lists what it was asked. */
export function allowing() {
  const asked = [];
  return { asked, permit: async (action) => void asked.push(action) };
}
