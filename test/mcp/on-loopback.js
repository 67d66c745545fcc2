// Loaded before a reference server, which would listen on every interface: gives it a loopback port, and prints that.
import net from 'node:net';

const { listen } = net.Server.prototype;
net.Server.prototype.listen = function (port) {
  return listen.call(this, Number(port), '127.0.0.1', () => console.log(`port ${this.address().port}`));
};
