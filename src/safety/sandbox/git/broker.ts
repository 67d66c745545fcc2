// The engine's end of sandboxed git. It does the two things that cannot be done inside: using the user's credentials,
// and recording what a branch tracks. Any process in the sandbox can call it, so it trusts nothing that it is sent.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import type { Environment } from '../../../platform/login-environment.ts';
import { prompt } from '../../../platform/prompt-files.ts';
import { type Channel, streamChannel } from '../../../platform/workers.ts';
import type { CredentialUse } from '../../policy/actions.ts';
import type { Scratch } from '../scratch.ts';
import { type BrokerApi, type ClientApi, passVariable } from './contract.ts';
import { errandSchema, type Prepared, prepareErrand } from './errands.ts';
import { brokerSocket } from './install.ts';
import type { Lender } from './outpost.ts';
import { recordTracking } from './tracking.ts';

export interface Borrower {
  command: string;
  /** Throws when refused. `known` means that the target is a remote of the project or is named in the command. */
  permit(request: { use: CredentialUse; target: string; host?: string; known: boolean }): Promise<void>;
  /** Reports a refusal to the model and the user. */
  refused(text: string): void;
}

export interface Loan {
  env: Environment;
  end(): void;
}

const longestRefusal = 2000;

export class GitBroker {
  readonly #loans = new Map<string, { lender: Lender; borrower: Borrower }>();
  readonly #sockets = new Set<net.Socket>();
  #server?: Promise<net.Server>;

  constructor(private readonly scratch: Scratch) {}

  async lend(lender: Lender, borrower: Borrower): Promise<Loan> {
    if (lender.git.length === 0) return { env: {}, end() {} };
    this.#server ??= this.#listen();
    await this.#server;
    const pass = randomUUID();
    this.#loans.set(pass, { lender, borrower });
    return { env: { [passVariable]: pass }, end: () => void this.#loans.delete(pass) };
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

  #loan(pass: string) {
    const loan = this.#loans.get(pass);
    if (!loan) throw new Error(prompt('git', 'no-loan'));
    return loan;
  }

  #serve(socket: net.Socket): void {
    let running: { child: ChildProcessWithoutNullStreams; errand: Prepared; exitCode: Promise<number> } | undefined;
    let started = false;
    const stop = () => {
      const { child } = running ?? {};
      if (child?.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGTERM');
    };
    const pass = async (errand: Prepared, child: ChildProcessWithoutNullStreams, stream: 'stdout' | 'stderr') => {
      const pieces = stream === 'stderr' && errand.errors ? errand.errors(child.stderr) : child[stream];
      for await (const piece of pieces) await client.print(stream, Buffer.from(piece).toString('base64'));
    };
    const api: BrokerApi = {
      start: async (word, given) => {
        const { lender, borrower } = this.#loan(word);
        if (started) throw new Error('A connection is for one program.');
        started = true;
        const errand = await prepareErrand(errandSchema.parse(given), lender, borrower.command, this.scratch);
        if (!errand) return false;
        try {
          await borrower.permit(errand.request);
          if (socket.destroyed) throw new Error('The command has ended.');
        } catch (error) {
          errand.clearUp();
          throw error;
        }
        const child = errand.start();
        child.stdin.on('error', () => {});
        const exitCode = Promise.all([
          once(child, 'close'),
          pass(errand, child, 'stdout'),
          pass(errand, child, 'stderr'),
        ])
          .then(([[code]]) => code ?? 128)
          .finally(errand.clearUp);
        exitCode.catch(stop);
        running = { child, errand, exitCode };
        return true;
      },
      write: (base64) =>
        new Promise((resolve, reject) => {
          const bytes = Buffer.from(base64, 'base64');
          if (running?.errand.accepts?.(bytes) === false) stop();
          else return void running?.child.stdin.write(bytes, (error) => (error ? reject(error) : resolve()));
          running.child.stdin.destroy();
          reject(new Error('That is not what was allowed.'));
        }),
      end: () => void running?.child.stdin.end(),
      exitCode: async () => running?.exitCode ?? 128,
      configure: async (word, file, values) => recordTracking(this.#loan(word).lender, file, values, this.scratch),
      refused: (word, text) => this.#loan(word).borrower.refused(String(text).slice(0, longestRefusal)),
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
