// The engine's end of sandboxed git. It does the two things that cannot be done inside: using the user's credentials,
// and recording what a branch tracks. Any process in the sandbox can call it, so it trusts nothing that it is sent.
import type { ChildProcessWithoutNullStreams as Child } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { z } from 'zod';
import { gitWith, lineIfAny } from '../../../platform/git.ts';
import type { Environment } from '../../../platform/login-environment.ts';
import { prompt } from '../../../platform/prompt-files.ts';
import { type Channel, streamChannel } from '../../../platform/workers.ts';
import type { Scratch } from '../scratch.ts';
import type { GitSandbox } from './clean-repository.ts';
import { type BrokerApi, type ClientApi, tokenVariable } from './contract.ts';
import { brokerSocket } from './install.ts';
import { helperSchema, type PreparedHelper, prepareHelper } from './outside-programs.ts';

/** The command for which git runs. */
export interface GitCaller {
  command: string;
  /** Throws when refused. `known` means that the target is a remote of the project or is named in the command. */
  permit(request: PreparedHelper['request']): Promise<void>;
  /** Reports a refusal to the model and the user. */
  refused(text: string): void;
}

export interface Registration {
  env: Environment;
  end(): void;
}

const longestRefusal = 2000;

export class GitBroker {
  readonly #callers = new Map<string, { sandbox: GitSandbox; caller: GitCaller }>();
  readonly #sockets = new Set<net.Socket>();
  #server?: Promise<net.Server>;

  constructor(private readonly scratch: Scratch) {}

  async register(sandbox: GitSandbox, caller: GitCaller): Promise<Registration> {
    if (sandbox.git.length === 0) return { env: {}, end() {} };
    this.#server ??= this.#listen();
    await this.#server;
    const token = randomUUID();
    this.#callers.set(token, { sandbox, caller });
    return { env: { [tokenVariable]: token }, end: () => void this.#callers.delete(token) };
  }

  async close(): Promise<void> {
    for (const socket of this.#sockets) socket.destroy();
    (await this.#server?.catch(() => undefined))?.close();
  }

  async #listen(): Promise<net.Server> {
    const server = net.createServer((socket) => this.#serve(socket)).unref();
    await once(server.listen(brokerSocket(this.scratch)), 'listening');
    return server;
  }

  #callerOf(token: string) {
    const registration = this.#callers.get(token);
    if (!registration) throw new Error(prompt('git', 'no-loan'));
    return registration;
  }

  #serve(socket: net.Socket): void {
    let running: { child: Child; helper: PreparedHelper; exitCode: Promise<number> } | undefined;
    let started = false;
    const stop = () => {
      const { child } = running ?? {};
      if (child?.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGTERM');
    };
    const forward = async (helper: PreparedHelper, child: Child, stream: 'stdout' | 'stderr') => {
      const pieces = stream === 'stderr' && helper.errors ? helper.errors(child.stderr) : child[stream];
      for await (const piece of pieces) await client.print(stream, Buffer.from(piece).toString('base64'));
    };
    const api: BrokerApi = {
      start: async (token, given) => {
        const { sandbox, caller } = this.#callerOf(token);
        if (started) throw new Error('A connection is for one program.');
        started = true;
        const helper = await prepareHelper(helperSchema.parse(given), sandbox, caller.command, this.scratch);
        if (!helper) return false;
        try {
          await caller.permit(helper.request);
          if (socket.destroyed) throw new Error('The command has ended.');
        } catch (error) {
          helper.cleanUp();
          throw error;
        }
        const child = helper.start();
        child.stdin.on('error', () => {});
        const exitCode = Promise.all([
          once(child, 'close'),
          forward(helper, child, 'stdout'),
          forward(helper, child, 'stderr'),
        ])
          .then(([[code]]) => code ?? 128)
          .finally(helper.cleanUp);
        exitCode.catch(stop);
        running = { child, helper, exitCode };
        return true;
      },
      write: (base64) =>
        new Promise((resolve, reject) => {
          const bytes = Buffer.from(base64, 'base64');
          if (running?.helper.accepts?.(bytes) === false) stop();
          else return void running?.child.stdin.write(bytes, (error) => (error ? reject(error) : resolve()));
          running.child.stdin.destroy();
          reject(new Error('That is not what was allowed.'));
        }),
      end: () => void running?.child.stdin.end(),
      exitCode: async () => running?.exitCode ?? 128,
      configure: async (token, file, values) =>
        recordTracking(this.#callerOf(token).sandbox, file, values, this.scratch),
      refused: (token, text) => this.#callerOf(token).caller.refused(String(text).slice(0, longestRefusal)),
    };
    const client: Channel<ClientApi, BrokerApi> = streamChannel(api, socket, socket);
    this.#sockets.add(socket);
    socket.on('close', () => {
      this.#sockets.delete(socket);
      client.$close();
      stop();
    });
  }
}

const changesSchema = z.array(z.tuple([z.string(), z.array(z.string())]));
const branchKey = /^branch\.[^\n]+\.([\w-]+)$/;

/** Records what a branch tracks. No accepted key can make git run a program or reach an unknown remote. */
async function recordTracking({ rules, guarded, env }: GitSandbox, file: string, changes: unknown, scratch: Scratch) {
  const mayWrite =
    rules.writable.length > 0 &&
    !rules.readOnly.some((folder) => guarded.git.includes(folder) && !guarded.gitControl.includes(folder));
  if (!mayWrite || path.basename(file) !== 'config' || !guarded.gitControl.includes(file)) {
    throw new Error(prompt('git', 'not-recorded', { key: file }));
  }
  const folder = fs.mkdtempSync(path.join(scratch.sub('broker'), 'config-'));
  const copy = path.join(folder, 'config');
  const config = (...args: string[]) => gitWith({ cwd: folder, env, seconds: 30 })(['config', '--file', copy, ...args]);
  fs.writeFileSync(`${file}.lock`, '', { flag: 'wx' });
  try {
    fs.copyFileSync(file, copy);
    for (const [key, values] of changesSchema.parse(changes)) {
      const name = branchKey.exec(key)?.[1];
      const isRemote = async (value: string) =>
        value === '.' || (await lineIfAny(config(`remote.${value}.url`))) !== undefined;
      const remotes = name?.endsWith('remote') ? await Promise.all(values.map(isRemote)) : [];
      if (
        !name ||
        name !== name.toLowerCase() ||
        (name === 'mergeoptions' && values.length > 0) ||
        remotes.includes(false)
      ) {
        throw new Error(prompt('git', 'not-recorded', { key }));
      }
      await lineIfAny(config('--unset-all', key));
      for (const value of values) await config('--add', key, value);
    }
    // Git would replace the file, and a read-only mount on the old one would guard nothing from then on.
    const text = fs.readFileSync(copy);
    fs.writeFileSync(file, text, { flag: 'r+' });
    fs.truncateSync(file, text.length);
  } finally {
    fs.rmSync(`${file}.lock`, { force: true });
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
