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
