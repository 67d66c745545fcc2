// Recognises the sandbox's refusals, which look like ordinary errors, so that the model and the user hear of each.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { displayPath, isInside, statsOf } from '../../platform/paths.ts';
import { type PromptValues, prompt } from '../../platform/prompt-files.ts';
import { listed } from '../../protocol/text/figures.ts';
import type { Rights } from '../../safety/policy/actions.ts';
import { isWritable } from '../../safety/sandbox/layout.ts';
import type { CommandSetup } from '../../safety/sandbox/sandbox.ts';
import { privateEntry, privatePathsIn, type Scratch } from '../../safety/sandbox/scratch.ts';
import { missedTokens } from '../../safety/secrets/forge-tokens.ts';
import type { FileUse } from '../../safety/shell/analyse.ts';
import type { Terminal } from '../../workspace/shell/terminal.ts';

/** A command, and what the sandbox around it was like when it started. */
export interface SandboxedCommand
  extends Pick<CommandSetup, 'rules' | 'layout' | 'sockets' | 'withoutProjectEnvironment' | 'withheldTokens'> {
  terminal: Terminal;
  rights: Rights;
  /** The files that the command names, if it may throw its errors away. */
  silentUses: FileUse[];
  /** What lay in the sandbox's home folder when it started. */
  strayInHome: string[];
  /** The notes that the model has already been given. */
  told: Set<string | undefined>;
}

export interface Block {
  /** For the model. */
  note?: string;
  /** For the user. */
  notice?: string;
}

// These match whole messages, since a bare code such as EPERM also turns up in source that a command prints.
export const signs = {
  write: /read-only file system|resource busy/i,
  call: /operation not permitted/i,
  route:
    /network is unreachable|connect ENETUNREACH|getaddrinfo EAI_AGAIN|failure in name resolution|could not resolve host/i,
  socket:
    /connect to the docker|connection to your authentication agent|error connecting to agent|failed to connect to.* bus/i,
  privilege: /"no new privileges" flag|sudo.*must be owned by uid 0|effective uid is not 0/i,
  read: /permission denied|can only add regular files|unsupported file type/i,
};
/** How other systems word the same refusals. On Linux these words have other causes. */
const otherWords: Partial<Record<NodeJS.Platform, { call?: RegExp; route: RegExp }>> = {
  darwin: { route: /getaddrinfo ENOTFOUND|nodename nor servname provided/i },
  win32: {
    call: /permission denied|access (to the path .* )?is denied/i,
    route: /connect EACCES|forbidden by its access permissions|SEC_E_NO_CREDENTIALS/i,
  },
};
const missing = /no such file|not found|cannot find|does not exist|ENOENT/i;
const unanswered = /connection refused|ECONNREFUSED/i;
const mostNamed = 8;

const block = (section: string, values: PromptValues, notice?: string): Block => ({
  note: prompt('tools/shell', `blocked.${section}`, values),
  notice,
});

export const listedPaths = (files: string[], root: string, most = mostNamed): string =>
  listed(
    files.map((file) => displayPath(root, file)),
    most,
  );

/** Cuts a path down to its last dot name onwards, such as `.aws/credentials`, as commands and errors spell it. */
const lastParts = (file: string) => file.slice(file.lastIndexOf(`${path.sep}.`) + 1);

function maskedFiles(
  { rules, rights, terminal, silentUses }: SandboxedCommand,
  root: string,
  lines: string[],
): Block[] {
  const refusals = lines.filter((line) => signs.read.test(line) || signs.call.test(line) || /no such file/i.test(line));
  const text = refusals.length > 0 ? [terminal.title, ...refusals].join(' ') : '';
  const words = new Set(text.split(/[^\w.-]+/));
  const opened = (file: string) => silentUses.some((use) => use.access === 'read' && isInside(file, use.path));
  const named = (rules?.masked ?? []).filter(
    (file) => opened(file) || (isInside(root, file) ? words.has(path.basename(file)) : text.includes(lastParts(file))),
  );
  const denied = new Set(rights.denied?.read);
  return [...Map.groupBy(named, (file) => (denied.has(file) ? 'denied' : 'secret'))].map(([kind, found]) => {
    const files = listedPaths(found, root);
    return block(kind, { files }, `The sandbox kept a command from reading ${files}.`);
  });
}

/** A write that the command's text shows and the sandbox refuses, whose error the command throws away. */
function silentWrite({ layout, silentUses }: SandboxedCommand): FileUse | undefined {
  const refused = ({ path: file, access, derived }: FileUse) =>
    access === 'write' && !derived && !file.includes('$') && layout && !isWritable(layout, file);
  return silentUses.find(refused);
}

function walls(job: SandboxedCommand, root: string, lines: string[]): Block[] {
  const lineWith = (sign: RegExp, other?: RegExp) => lines.find((one) => sign.test(one) || other?.test(one));
  const local = otherWords[process.platform];
  const found = (section: string, what: string, whole: string | undefined) => {
    const line = whole?.trim().slice(0, 300);
    const values = { line, readOnly: job.rules?.writable.length === 0, privateTemp: job.layout !== undefined };
    return line ? [block(section, values, `The sandbox ${what}: ${line}`)] : [];
  };
  const privilege = found('privilege', 'kept a command from becoming root', lineWith(signs.privilege));
  if (job.rules?.open) return privilege;
  const written = silentWrite(job);
  const failed = lineWith(unanswered) ?? lineWith(missing);
  const socket = failed && job.sockets?.find((file) => `${job.terminal.title} ${failed}`.includes(file));
  return [
    ...privilege,
    ...found('write', 'blocked a write', lineWith(signs.write) ?? (written && displayPath(root, written.path))),
    ...found('socket', "kept a command from one of this machine's sockets", lineWith(signs.socket) ?? socket),
    ...found('call', 'may have blocked this', lineWith(signs.call, local?.call)),
    ...found('route', 'may have blocked a connection', lineWith(signs.route, local?.route)),
  ];
}

/** The files of a text that are in the private /tmp alone, and so not where a command outside the sandbox looks. */
export const onlyInPrivate = (text: string, scratch: Scratch): string[] =>
  privatePathsIn(text).filter((file) => !statsOf(privateEntry(file) ?? file) && fs.existsSync(scratch.real(file)));

/** What is missing only because the sandbox has a /tmp and a home folder of its own, or no project environment. */
function elsewhere(job: SandboxedCommand, scratch: Scratch, lines: string[]): Block[] {
  const { rules, terminal, strayInHome } = job;
  const lacks = lines.some((line) => missing.test(line) || /no module named/i.test(line));
  const confined = rules?.open === false;
  const onMachine = (file: string) => fs.existsSync(file) && !fs.existsSync(scratch.real(file));
  const [file] = !lacks
    ? []
    : confined
      ? privatePathsIn(terminal.title).filter(onMachine)
      : onlyInPrivate(terminal.title, scratch);
  const stray = confined ? scratch.strayInHome().filter((name) => !strayInHome.includes(name)) : [];
  const files = listedPaths(
    stray.map((name) => path.join(os.homedir(), name)),
    os.homedir(),
  );
  return [
    ...(file ? [block(confined ? 'machine-temp' : 'private-temp', { file })] : []),
    ...(stray.length > 0
      ? [
          block(
            'home',
            { files },
            `In your home folder, only the sandbox has ${files}. It is thrown away when the project closes.`,
          ),
        ]
      : []),
    ...(lacks && job.withoutProjectEnvironment ? [block('environment', {})] : []),
  ];
}

function tokens({ withheldTokens }: SandboxedCommand, lines: string[]): Block[] {
  const names = missedTokens(withheldTokens, lines);
  const way = 'Only a command that you allow to read secrets gets your tokens, and the agent can ask for that.';
  return names ? [block('token', { names }, `A command may have failed because it ran without ${names}. ${way}`)] : [];
}

/** The refusals that show in these lines of a command's output. Each is returned once for a command. */
export function newBlocks(job: SandboxedCommand, root: string, scratch: Scratch, lines: string[]): Block[] {
  const sandboxed = job.rules ? [...maskedFiles(job, root, lines), ...walls(job, root, lines)] : [];
  const found = [...sandboxed, ...tokens(job, lines), ...elsewhere(job, scratch, lines)];
  const blocks = found.filter(({ note }) => !job.told.has(note));
  for (const { note } of blocks) job.told.add(note);
  return blocks;
}
