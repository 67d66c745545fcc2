// A loopback proxy that delays, cuts or silently drops what passes through it.
import { once } from 'node:events';
import net from 'node:net';

/** `delayMs` is added to each round trip. It and `targetPort` may be changed at any time. */
export async function startTcpProxy(targetPort, delayMs = 0) {
  const sockets = new Set();
  const dropping = new WeakSet();
  let isCut = false;

  function carry(from, to) {
    let queue = Promise.resolve();
    const later = (step) => {
      const due = proxy.delayMs > 0 && new Promise((resolve) => setTimeout(resolve, proxy.delayMs / 2));
      queue = queue.then(() => due).then(() => dropping.has(from) || step());
    };
    sockets.add(from.setNoDelay().on('error', () => {}));
    from.on('data', (bytes) => later(() => to.write(bytes)));
    from.on('close', () => sockets.delete(from) && later(() => to.end()));
  }

  const server = net.createServer((client) => {
    proxy.connections++;
    if (isCut) return client.destroy();
    const target = net.connect(proxy.targetPort, '127.0.0.1');
    carry(client, target);
    carry(target, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxy = {
    port: server.address().port,
    targetPort,
    delayMs,
    connections: 0,
    /** Ends every connection, and refuses new ones until `restore`. */
    cut() {
      isCut = true;
      for (const socket of sockets) socket.destroy();
    },
    /** The open connections carry nothing more, and neither end is told, as when a laptop sleeps. New ones work. */
    drop() {
      for (const socket of sockets) dropping.add(socket);
    },
    restore() {
      isCut = false;
    },
    close() {
      proxy.cut();
      server.close();
    },
  };
  return proxy;
}

export async function freePort() {
  const probe = net.createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}
