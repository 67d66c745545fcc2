// Brings the questions of `ssh` and git to the user through SSH_ASKPASS. An answer passes through a socket and a pipe,
// and no file.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import readline from 'node:readline';
import { z } from 'zod';
import type { RemotePrompt } from '../protocol/remote.ts';
import { entryPath } from './app-paths.ts';
import { temporaryFolder } from './temporary-folder.ts';

/** Resolving to undefined cancels the login. `signal` says that the question is no longer open. */
export type Ask = (prompt: RemotePrompt, signal: AbortSignal) => Promise<string | undefined>;

const questionSchema = z.object({ token: z.string(), text: z.string(), hint: z.string().optional() });

const isWindows = process.platform === 'win32';
const program = isWindows
  ? { name: 'askpass.cmd', text: '@set ELECTRON_RUN_AS_NODE=1\r\n@"%SIGHTLINE_NODE%" "%SIGHTLINE_ASKPASS%" %*\r\n' }
  : { name: 'askpass', text: '#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec "$SIGHTLINE_NODE" "$SIGHTLINE_ASKPASS" "$@"\n' };

/** ssh gives no hint with its question about a new host key. A server's own question begins with `(USER@HOST)`. */
function kindOf(text: string, hint?: string): RemotePrompt['kind'] {
  if (hint === 'none') return 'notice';
  return hint === 'confirm' || /^[^(].*(\(yes\/no|type 'yes')/s.test(text) ? 'confirm' : 'secret';
}

/** Listens until `close`. `env` is what ssh needs to ask here. */
export async function serveAskpass(ask: Ask, cancel: () => void) {
  const { folder, remove } = temporaryFolder();
  const address = isWindows ? `\\\\.\\pipe\\sightline-${randomUUID()}` : path.join(folder, 's');
  const token = randomUUID();
  const sockets = new Set<net.Socket>();

  async function answer(socket: net.Socket): Promise<void> {
    const open = new AbortController();
    socket.on('close', () => open.abort());
    const [line] = await once(readline.createInterface(socket), 'line');
    const { text, hint, token: given } = questionSchema.parse(JSON.parse(line));
    if (given !== token) return void socket.destroy();
    const kind = kindOf(text, hint);
    const said = await ask({ text: text.trim(), kind }, open.signal);
    if (open.signal.aborted || kind === 'notice') return;
    if (said === undefined) cancel();
    else socket.end(`${kind === 'confirm' && said !== 'no' ? 'yes' : said}\n`);
  }

  const server = net.createServer((socket) => {
    sockets.add(socket.on('error', () => {}));
    answer(socket).catch(() => socket.destroy());
  });
  fs.writeFileSync(path.join(folder, program.name), program.text, { mode: 0o700 });
  await once(server.listen(address), 'listening');
  return {
    env: {
      SSH_ASKPASS: path.join(folder, program.name),
      SSH_ASKPASS_REQUIRE: 'force',
      SIGHTLINE_NODE: process.execPath,
      SIGHTLINE_ASKPASS: entryPath('askpass'),
      SIGHTLINE_ASKPASS_SOCKET: address,
      SIGHTLINE_ASKPASS_TOKEN: token,
    },
    close(): void {
      server.close();
      for (const socket of sockets) socket.destroy();
      remove();
    },
  };
}
