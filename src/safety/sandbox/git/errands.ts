// The programs that run outside the sandbox for git: ssh, the HTTP helper, the server of a local remote, and a signer.
// None of them runs a hook of the project's, and none reads a setting that a command could have written.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';
import type { Readable } from 'node:stream';
import { z } from 'zod';
import type { Environment } from '../../../platform/login-environment.ts';
import { isInside, resolvePath, statsOf } from '../../../platform/paths.ts';
import { prompt } from '../../../platform/prompt-files.ts';
import { shellQuoted } from '../../../platform/shell-programs.ts';
import type { CredentialUse } from '../../policy/actions.ts';
import type { Scratch } from '../scratch.ts';
import { type Errand, signers } from './contract.ts';
import { type Lender, type Outpost, openOutpost } from './outpost.ts';

export interface Prepared {
  request: { use: CredentialUse; target: string; host?: string; known: boolean };
  start(): ChildProcessWithoutNullStreams;
  /** Checks each chunk of input in turn. Returning false stops the program. */
  accepts?(bytes: Buffer): boolean;
  /** Filters the program's error output. */
  errors?(stream: Readable): AsyncIterable<string>;
  clearUp(): void;
}

const use = z.enum(['push', 'fetch']);
const version = z.number().int().optional();
const word = z.string().regex(/^[^-\0\n][^\0\n]*$/);
export const errandSchema: z.ZodType<Errand> = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('ssh'),
    use,
    version,
    host: z.string().regex(/^([\w.+][\w.+@-]*@)?[\w:][\w.:-]*$/),
    port: z.number().int().optional(),
    path: word.regex(/^[^']*$/),
  }),
  z.object({ kind: z.literal('local'), use, version, path: word }),
  z.object({ kind: z.literal('http'), use, remote: word, url: z.url({ protocol: /^https?$/ }), gitFolder: word }),
  z.object({ kind: z.literal('sign'), format: z.enum(['openpgp', 'x509', 'ssh']), key: z.string() }),
]);

type Of<Kind> = Extract<Errand, { kind: Kind }>;
type Program = Omit<Prepared, 'start' | 'clearUp'> & { command: string[]; env?: Environment };

const service = (errand: { use: string }) => (errand.use === 'push' ? 'receive-pack' : 'upload-pack');
const protocol = (errand: { version?: number }): Environment =>
  errand.version ? { GIT_PROTOCOL: `version=${errand.version}` } : {};

/** `addresses` are the project's remotes, and the words of the command. */
function overSsh(errand: Of<'ssh'>, { setting, env }: Outpost, addresses: string[]): Program {
  const { host, port } = errand;
  const inUrl = `${port ? `:${port}` : ''}/${errand.path.replace(/^\//, '')}`;
  const target = port ? `ssh://${host}${inUrl}` : `${host}:${errand.path}`;
  const spellings = [target, ...(/^[/~]/.test(errand.path) ? [`ssh://${host}${inUrl}`] : [])];
  const ssh = env.GIT_SSH_COMMAND ?? setting('core.sshcommand') ?? shellQuoted(env.GIT_SSH ?? 'ssh');
  const options = ['-o', 'SendEnv=GIT_PROTOCOL', ...(port ? ['-p', String(port)] : [])];
  return {
    request: {
      use: errand.use,
      target,
      host: host.split('@').at(-1),
      known: spellings.some((one) => addresses.includes(one)),
    },
    command: ['/bin/sh', '-c', `${ssh} "$@"`, 'ssh', ...options, host, `git-${service(errand)} '${errand.path}'`],
    env: protocol(errand),
  };
}

/** Returns undefined for a repository that commands can write to, since they could have put a hook in it. */
function onThisMachine(
  errand: Of<'local'>,
  lender: Lender,
  scratch: Scratch,
  addresses: string[],
): Program | undefined {
  const { root, home, git, caches, rules } = lender;
  const target = resolvePath('/', errand.path);
  // Git also tries the name with .git added.
  const places = [target, resolvePath('/', `${errand.path}.git`)];
  const reached = [root, home, scratch.folder, ...git, ...caches, ...rules.masked];
  const isReached = (file: string) => reached.some((folder) => isInside(folder, file) || isInside(file, folder));
  const standIn = scratch.real(errand.path);
  if (rules.open || places.some(isReached) || (standIn !== errand.path && statsOf(standIn))) return undefined;
  const known = addresses.some((one) => resolvePath(root, one.replace(/^file:\/\//, '')) === target);
  return {
    request: { use: errand.use, target, known },
    command: ['git', service(errand), target],
    env: protocol(errand),
  };
}

/** Only these error lines are shown. Others may quote a file that the helper reached through a planted link. */
const aboutTheRemote =
  /^(remote: |(Enumerating|Counting|Compressing|Writing|Delta|Total) |Everything up|warning: redirecting|error: RPC failed|send-pack: |fatal: (unable to access|Authentication failed|could not read (Username|Password)|repository '|the remote end))/;

const unfinishedProgress = /: +\d+% \(\d+\/\d+\)(?!.*done)/;

function overHttp(errand: Of<'http'>, outpost: Outpost, addresses: string[]): Program {
  const url = Object.assign(new URL(errand.url), { username: '', password: '' });
  const remote = outpost.setting(`remote.${errand.remote}.url`) ? errand.remote : errand.url;
  // The helper also takes `get`, which writes a download to any path.
  const forbidden = errand.use === 'push' ? /\nget / : /\n(get|push) /;
  let recent = '\n';
  outpost.linkData(errand.gitFolder);
  return {
    request: { use: errand.use, target: url.href, host: url.hostname, known: addresses.includes(errand.url) },
    command: ['git', `remote-${url.protocol.slice(0, -1)}`, remote, errand.url],
    env: { GIT_DIR: outpost.folder },
    accepts(bytes) {
      recent = recent.slice(-8) + bytes.toString('latin1');
      return !forbidden.test(recent);
    },
    async *errors(input) {
      for await (const line of readline.createInterface({ input })) {
        if (aboutTheRemote.test(line) && !unfinishedProgress.test(line)) yield `${line}\n`;
      }
    },
  };
}

function signing({ format, key }: Of<'sign'>, { setting, folder }: Outpost): Program {
  const usual = format === 'openpgp' ? setting('gpg.program') : undefined;
  const program = (setting(`gpg.${format}.program`) ?? usual ?? signers[format]).replace(/^~(?=\/)/, os.homedir);
  let start = '';
  const common = {
    request: { use: 'sign', target: path.basename(program), known: true } as const,
    // Only a commit, a tag or a push is signed.
    accepts(bytes: Buffer) {
      start = (start + bytes.toString('latin1', 0, 12)).slice(0, 12);
      return /^(tree|object|certificate) /.test(start);
    },
  };
  if (format !== 'ssh') return { ...common, command: [program, '--status-fd=2', '-bsau', key] };

  const own = setting('user.signingkey');
  if (!own) throw new Error(prompt('git', 'no-signing-key'));
  const literal = /^(key::|ssh-)/.test(own);
  const keyFile = literal ? path.join(folder, 'key.pub') : resolvePath(os.homedir(), own);
  if (literal) fs.writeFileSync(keyFile, own.replace(/^key::/, ''));
  const script = 'cat >payload && "$@" payload >&2 && cat payload.sig';
  return { ...common, command: ['/bin/sh', '-c', script, 'sh', program, '-Y', 'sign', '-n', 'git', '-f', keyFile] };
}

/** Returns undefined when the program should run inside the sandbox. */
export async function prepareErrand(errand: Errand, lender: Lender, command: string, scratch: Scratch) {
  const outpost = await openOutpost(lender, scratch);
  const clearUp = () => fs.rmSync(outpost.folder, { recursive: true, force: true });
  try {
    const addresses = [...outpost.remotes, ...command.split(/[\s'";|&()]+/).filter((one) => /[:/]/.test(one))];
    const program =
      errand.kind === 'ssh'
        ? overSsh(errand, outpost, addresses)
        : errand.kind === 'http'
          ? overHttp(errand, outpost, addresses)
          : errand.kind === 'local'
            ? onThisMachine(errand, lender, scratch, addresses)
            : signing(errand, outpost);
    if (!program) return void clearUp();
    const {
      command: [file = '', ...args],
      env,
      ...rest
    } = program;
    // A local remote has settings of its own, and its hooks may need the user's.
    const base = errand.kind === 'http' ? outpost.env : lender.env;
    // With no terminal, a program that wants a passphrase has to use the user's agent or a dialog.
    const start = () => spawn(file, args, { cwd: outpost.folder, env: { ...base, ...env }, detached: true });
    return { ...rest, start, clearUp } satisfies Prepared;
  } catch (error) {
    clearUp();
    throw error;
  }
}
