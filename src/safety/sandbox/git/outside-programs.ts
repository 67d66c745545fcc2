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
import { type CleanRepository, type GitSandbox, makeCleanRepository } from './clean-repository.ts';
import { type GitHelper, signers } from './contract.ts';

export interface PreparedHelper {
  request: { use: CredentialUse; target: string; host?: string; known: boolean };
  start(): ChildProcessWithoutNullStreams;
  /** Checks each chunk of input in turn. Returning false stops the program. */
  accepts?(bytes: Buffer): boolean;
  /** Filters the program's error output. */
  errors?(stream: Readable): AsyncIterable<string>;
  cleanUp(): void;
}

const use = z.enum(['push', 'fetch']);
const version = z.number().int().optional();
const word = z.string().regex(/^[^-\0\n][^\0\n]*$/);
export const helperSchema: z.ZodType<GitHelper> = z.discriminatedUnion('kind', [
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

type Of<Kind> = Extract<GitHelper, { kind: Kind }>;
type Program = Omit<PreparedHelper, 'start' | 'cleanUp'> & { command: string[]; env?: Environment };

const service = (helper: { use: string }) => (helper.use === 'push' ? 'receive-pack' : 'upload-pack');
const protocol = (helper: { version?: number }): Environment =>
  helper.version ? { GIT_PROTOCOL: `version=${helper.version}` } : {};

/** `addresses` are the project's remotes, and the words of the command. */
function overSsh(helper: Of<'ssh'>, { setting, env }: CleanRepository, addresses: string[]): Program {
  const { host, port } = helper;
  const inUrl = `${port ? `:${port}` : ''}/${helper.path.replace(/^\//, '')}`;
  const target = port ? `ssh://${host}${inUrl}` : `${host}:${helper.path}`;
  const spellings = [target, ...(/^[/~]/.test(helper.path) ? [`ssh://${host}${inUrl}`] : [])];
  const ssh = env.GIT_SSH_COMMAND ?? setting('core.sshcommand') ?? shellQuoted(env.GIT_SSH ?? 'ssh');
  const options = ['-o', 'SendEnv=GIT_PROTOCOL', ...(port ? ['-p', String(port)] : [])];
  return {
    request: {
      use: helper.use,
      target,
      host: host.split('@').at(-1),
      known: spellings.some((one) => addresses.includes(one)),
    },
    command: ['/bin/sh', '-c', `${ssh} "$@"`, 'ssh', ...options, host, `git-${service(helper)} '${helper.path}'`],
    env: protocol(helper),
  };
}

/** Returns undefined for a repository that commands can write to, since they could have put a hook in it. */
function onThisMachine(
  helper: Of<'local'>,
  sandbox: GitSandbox,
  scratch: Scratch,
  addresses: string[],
): Program | undefined {
  const { root, home, git, caches, rules } = sandbox;
  const target = resolvePath('/', helper.path);
  // Git also tries the name with .git added.
  const places = [target, resolvePath('/', `${helper.path}.git`)];
  const reached = [root, home, scratch.folder, ...git, ...caches, ...rules.masked];
  const isReached = (file: string) => reached.some((folder) => isInside(folder, file) || isInside(file, folder));
  const standIn = scratch.real(helper.path);
  if (rules.open || places.some(isReached) || (standIn !== helper.path && statsOf(standIn))) return undefined;
  const known = addresses.some((one) => resolvePath(root, one.replace(/^file:\/\//, '')) === target);
  return {
    request: { use: helper.use, target, known },
    command: ['git', service(helper), target],
    env: protocol(helper),
  };
}

/** Only these error lines are shown. Others may quote a file that the helper reached through a planted link. */
const aboutTheRemote =
  /^(remote: |(Enumerating|Counting|Compressing|Writing|Delta|Total) |Everything up|warning: redirecting|error: RPC failed|send-pack: |fatal: (unable to access|Authentication failed|could not read (Username|Password)|repository '|the remote end))/;

const unfinishedProgress = /: +\d+% \(\d+\/\d+\)(?!.*done)/;

function overHttp(helper: Of<'http'>, clean: CleanRepository, addresses: string[]): Program {
  const url = Object.assign(new URL(helper.url), { username: '', password: '' });
  const remote = clean.setting(`remote.${helper.remote}.url`) ? helper.remote : helper.url;
  // The helper also takes `get`, which writes a download to any path.
  const forbidden = helper.use === 'push' ? /\nget / : /\n(get|push) /;
  let recent = '\n';
  clean.linkData(helper.gitFolder);
  return {
    request: { use: helper.use, target: url.href, host: url.hostname, known: addresses.includes(helper.url) },
    command: ['git', `remote-${url.protocol.slice(0, -1)}`, remote, helper.url],
    env: { GIT_DIR: clean.folder },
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

function signing({ format, key }: Of<'sign'>, { setting, folder }: CleanRepository): Program {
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
export async function prepareHelper(helper: GitHelper, sandbox: GitSandbox, command: string, scratch: Scratch) {
  const clean = await makeCleanRepository(sandbox, scratch);
  const cleanUp = () => fs.rmSync(clean.folder, { recursive: true, force: true });
  try {
    const addresses = [...clean.remotes, ...command.split(/[\s'";|&()]+/).filter((one) => /[:/]/.test(one))];
    const program =
      helper.kind === 'ssh'
        ? overSsh(helper, clean, addresses)
        : helper.kind === 'http'
          ? overHttp(helper, clean, addresses)
          : helper.kind === 'local'
            ? onThisMachine(helper, sandbox, scratch, addresses)
            : signing(helper, clean);
    if (!program) return void cleanUp();
    const {
      command: [file = '', ...args],
      env,
      ...rest
    } = program;
    // A local remote has settings of its own, and its hooks may need the user's.
    const base = helper.kind === 'http' ? clean.env : sandbox.env;
    // With no terminal, a program that wants a passphrase has to use the user's agent or a dialog.
    const start = () => spawn(file, args, { cwd: clean.folder, env: { ...base, ...env }, detached: true });
    return { ...rest, start, cleanUp } satisfies PreparedHelper;
  } catch (error) {
    cleanUp();
    throw error;
  }
}
