// Chromium opens its files and sockets so that every child process inherits them. A command must get none, above all
// in the sandbox, where they would lead out of it.
import fs from 'node:fs';

type Stream = 'pipe' | 'ipc' | 'ignore' | number;

const closeOnExec = 0o2000000;
let nowhere: number | undefined;

function isInherited(descriptor: number): boolean {
  try {
    const [, flags = ''] = /^flags:\s*(\d+)/m.exec(fs.readFileSync(`/proc/self/fdinfo/${descriptor}`, 'utf8')) ?? [];
    return (Number.parseInt(flags, 8) & closeOnExec) === 0;
  } catch {
    // It has been closed since it was listed.
    return false;
  }
}

/** A `stdio` with these streams, and /dev/null in place of all else that would be inherited. Only Linux needs that. */
export function onlyStreams(...streams: Stream[]): Stream[] {
  if (process.platform !== 'linux') return streams;
  nowhere ??= fs.openSync('/dev/null', 'r');
  const inherited = new Set(fs.readdirSync('/proc/self/fd').map(Number).filter(isInherited));
  const length = Math.max(streams.length, ...[...inherited].map((descriptor) => descriptor + 1));
  return Array.from({ length }, (_, at) => streams[at] ?? (inherited.has(at) ? (nowhere as number) : 'ignore'));
}
