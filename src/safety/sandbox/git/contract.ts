// What the engine and the git wrapper inside the sandbox tell each other.
import { once } from 'node:events';
import net from 'node:net';
import { type Channel, streamChannel } from '../../../platform/workers.ts';
import type { SandboxRules } from '../sandbox-rules.ts';

/** The engine writes this file beside the wrapper, once for each shell host. */
export interface Plan extends SandboxRules {
  /** The path of the real git. */
  git: string;
  /** The git folders of the project's repositories. Any other repository gets plain git. */
  repositories: string[];
  socket: string;
  /** The folder of the programs that stand in for ssh, gpg and the like. */
  bridges: string;
}

/** This variable holds the token by which the broker recognises a command. */
export const tokenVariable = 'GIT_BROKER_PASS';
/** The wrapper tells a remote helper whether it is to push or to fetch, which git does not. */
export const useVariable = 'GIT_BROKER_USE';

export const transports = ['git-remote-http', 'git-remote-https', 'git-upload-pack', 'git-receive-pack'];
export const signers = { openpgp: 'gpg', x509: 'gpgsm', ssh: 'ssh-keygen' } as const;

/** A program that needs the user's credentials. */
export type GitHelper =
  | { kind: 'ssh'; use: 'push' | 'fetch'; host: string; port?: number; path: string; version?: number }
  | { kind: 'local'; use: 'push' | 'fetch'; path: string; version?: number }
  | { kind: 'http'; use: 'push' | 'fetch'; remote: string; url: string; gitFolder: string }
  | { kind: 'sign'; format: keyof typeof signers; key: string };

export interface BrokerApi {
  /** Starts the program outside the sandbox. Returns false when the caller should run it inside instead. */
  start(token: string, helper: GitHelper): Promise<boolean>;
  /** Resolves once the bytes are written, so that the sender cannot run ahead. */
  write(base64: string): Promise<void>;
  end(): void;
  exitCode(): Promise<number>;
  /** Gives keys of a repository's configuration these values. An empty list removes a key. */
  configure(token: string, file: string, values: [string, string[]][]): Promise<void>;
  /** Reports a refusal, so that it is noticed even when the command throws its errors away. */
  refused(token: string, text: string): void;
}

export interface ClientApi {
  print(stream: 'stdout' | 'stderr', base64: string): Promise<void>;
}

export async function callBroker<Result>(
  { socket: path }: Plan,
  work: (broker: Channel<BrokerApi, ClientApi>, token: string) => Promise<Result>,
  print: ClientApi['print'] = async () => {},
): Promise<Result> {
  const socket = net.connect(path);
  await once(socket, 'connect');
  const broker = streamChannel<BrokerApi, ClientApi>({ print }, socket, socket);
  socket.on('close', () => broker.$close(new Error('Sightline has ended this command.')));
  return work(broker, process.env[tokenVariable] ?? '').finally(() => socket.destroy());
}
