// The TCP sockets of this process's network, as Linux lists them. Other systems list none.
import fs from 'node:fs/promises';

export interface TcpSocket {
  listening: boolean;
  localPort: number;
  remotePort: number;
  /** As a link in /proc/PID/fd names it. */
  name: string;
}

const read = (file: string) => fs.readFile(`/proc/net/${file}`, 'utf8').catch(() => '');
const portOf = (address = '') => Number.parseInt(address.slice(-4), 16);

export async function tcpSockets(): Promise<TcpSocket[]> {
  const tables = await Promise.all([read('tcp'), read('tcp6')]);
  return tables
    .flatMap((table) => table.split('\n').slice(1, -1))
    .map((row) => row.trim().split(/\s+/))
    .map((cells) => ({
      listening: cells[3] === '0A',
      localPort: portOf(cells[1]),
      remotePort: portOf(cells[2]),
      name: `socket:[${cells[9]}]`,
    }));
}

export const listeningPorts = (sockets: TcpSocket[]): number[] =>
  [...new Set(sockets.filter((socket) => socket.listening).map((socket) => socket.localPort))].sort((a, b) => a - b);

let known: { counts: string; until: number; ports: number[] } | undefined;

/** The table takes about 10 ms to read, so it is trusted for a second while the number of sockets stays the same. */
export async function machinePorts(): Promise<number[]> {
  const counts = String((await Promise.all([read('sockstat'), read('sockstat6')])).join().match(/TCP6?: inuse \d+/g));
  if (known?.counts !== counts || Date.now() > known.until) {
    known = { counts, until: Date.now() + 1000, ports: listeningPorts(await tcpSockets()) };
  }
  return known.ports;
}
