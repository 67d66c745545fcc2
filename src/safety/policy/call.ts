// Breaks an action down into the facts that the policy's checks look at.
import { fileURLToPath } from 'node:url';
import { resolvePath } from '../../platform/paths.ts';
import type { Mode } from '../../protocol/events/approvals.ts';
import { protection } from '../held-files/protected-paths.ts';
import { analyseCommand, type Piece, type Touch } from '../shell/analyse.ts';
import type { Action, CredentialUse, Rights } from './actions.ts';
import { type Endpoint, isPrivateHost, plainHost } from './hosts.ts';
import { commandRule, type Rules } from './rules.ts';
import { type Ground, isInScratch, isTemporary } from './temporary.ts';

export interface Situation extends Ground {
  mode: Mode;
  /** Sightline's data folder. */
  home: string;
  rules: Rules;
  /** Whether the OS sandbox works on this computer. */
  sandboxed: boolean;
  /** The ports of this computer on which the agent's own commands listen. */
  ownPorts?: number[];
}

export interface Call extends Situation {
  action: Action;
  /** The parts of a command, or of a line typed into a shell. */
  pieces: Piece[];
  touches: Touch[];
  /** The protected files that it would change. */
  guarded: (Touch & { holds: 'settings' | 'git' })[];
  endpoint?: Endpoint;
  /** The least rights with which the call can do its work. */
  rights: Rights;
}

const longestPath = 1024;

/** Each string in a tool's arguments that could be a path. A command line is tried word by word. */
function possiblePaths(value: unknown, key = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((inner) => possiblePaths(inner, key));
  if (value && typeof value === 'object')
    return Object.entries(value).flatMap(([name, inner]) => possiblePaths(inner, name));
  if (typeof value !== 'string') return [];
  const texts = /^(command|cmd|script|args)$/i.test(key) ? value.split(/[\s'"=;|&<>()]+/) : [value.trim()];
  return texts
    .filter((text) => text !== '' && text.length <= longestPath && !/[\n\0]|^https?:/.test(text))
    .map(fromFileUrl);
}

function fromFileUrl(text: string): string {
  try {
    return text.startsWith('file:') ? fileURLToPath(text) : text;
  } catch {
    return text;
  }
}

export function piecesOfCommand(command: string, situation: Situation, folder = situation.root): Promise<Piece[]> {
  // Only the sandbox is sure to set TMPDIR. In plan mode, what `mktemp` returns counts as unknown.
  const tmpdir = situation.sandboxed ? '/tmp' : undefined;
  return analyseCommand(command, situation, { folder, tmpdir, temp: situation.mode === 'plan' ? undefined : '/tmp' });
}

async function piecesOf(action: Action, situation: Situation): Promise<Piece[]> {
  if (action.type === 'shell') return piecesOfCommand(action.command, situation, action.directory);
  if (action.type !== 'input' || isKeystroke(action.text)) return [];
  const intoShell = (await piecesOfCommand(action.command, situation)).some(({ prompt }) => prompt);
  // An earlier line may have changed TMPDIR.
  return intoShell ? analyseCommand(action.text.replaceAll('\r', '\n'), situation, { folder: situation.root }) : [];
}

/** Whether the input is empty, Ctrl-C or Ctrl-D. */
export const isKeystroke = (text: string): boolean => ['', '\x03', '\x04'].includes(text);

function touchesOf(action: Action, pieces: Piece[], root: string): Touch[] {
  if (action.type === 'read') return action.paths.map((path) => ({ path, access: 'read' }));
  if (action.type === 'edit') return action.paths.map((path) => ({ path, access: 'write' }));
  if (action.type === 'shell' && action.directory && action.directory !== root)
    return [{ path: action.directory, access: 'read', derived: true }, ...pieces.flatMap(({ touches }) => touches)];
  if (action.type !== 'mcp') return pieces.flatMap(({ touches }) => touches);
  const paths = possiblePaths(action.args).map((text) => resolvePath(root, text));
  return paths.flatMap((path): Touch[] => [
    { path, access: 'read' },
    ...(action.readOnly ? [] : [{ path, access: 'write' as const }]),
  ]);
}

function endpointOf(action: Action): Endpoint | undefined {
  if (action.type === 'connect')
    return { host: plainHost(action.host), port: action.port, private: isPrivateHost(action.host) };
  if (action.type !== 'fetch') return undefined;
  const { hostname, port, protocol } = new URL(action.url);
  return {
    host: plainHost(hostname),
    port: Number(port) || (protocol === 'http:' ? 80 : 443),
    private: action.privateAddress || isPrivateHost(hostname),
  };
}

function levelFor(action: Action, pieces: Piece[], { mode, sandboxed }: Situation): Rights['level'] {
  const needs = action.type === 'shell' ? action.needs : undefined;
  const changes = (what: Piece['git']) => pieces.some(({ git }) => git === what);
  if (mode === 'full' || (action.type === 'shell' && !sandboxed)) return 'open';
  if (mode === 'plan') return 'read-only';
  if (needs === 'unsandboxed' || changes('configuration')) return 'open';
  // Git that uses the keys itself needs a direct connection, which the proxy cannot carry.
  if (needs === 'secrets' && pieces.some(({ remote }) => remote)) return 'open';
  // Commands share one set of rights where they can, since only then can they reach each other's servers.
  return pieces.some(usesRepository) ? 'git' : 'project';
}

/** Whether a part needs the `git` level, or more. */
export const usesRepository = ({ git, transfer }: Piece): boolean => git !== undefined || transfer !== undefined;

/** A command that pushes or fetches never runs without a yes or a rule, so its rights can include that from the start. */
function credentialsFor(pieces: Piece[], { mode, rules }: Situation): CredentialUse[] {
  const parts = pieces.filter(usesRepository);
  if (mode === 'plan' || parts.length === 0) return [];
  const transfers = (['push', 'fetch'] as const).filter((use) => parts.some(({ transfer }) => transfer === use));
  const ruled = parts.every(({ words }) => commandRule(rules.allow, ['shell', 'unsandboxed', 'secrets'], [words]));
  return ruled ? [...transfers, 'sign'] : transfers;
}

function rightsFor(action: Action, pieces: Piece[], situation: Situation): Rights {
  if (action.type === 'input') return action.rights;
  const level = levelFor(action, pieces, situation);
  const credentials = credentialsFor(pieces, situation);
  return {
    level,
    secrets: action.type === 'shell' && action.needs === 'secrets',
    ...(level === 'git' && pieces.some(({ checkout }) => checkout) && { checkout: true }),
    ...(credentials.length > 0 && { credentials }),
  };
}

export async function examine(action: Action, situation: Situation): Promise<Call> {
  const { root, mode } = situation;
  const pieces = await piecesOf(action, situation);
  const touches = touchesOf(action, pieces, root);
  // No agent loads its instructions from the private temporary folder.
  const isScratch = (file: string) => (pieces.length > 0 ? isTemporary : isInScratch)(file, situation);
  const writes =
    mode === 'full'
      ? []
      : touches.filter(({ access, swept, path }) => access === 'write' && !swept && !isScratch(path));
  const holdsOf = writes.length > 0 ? await protection(root) : undefined;
  const guarded = writes.flatMap((touch) => {
    const holds = holdsOf?.(touch.path);
    return holds ? [{ ...touch, holds }] : [];
  });
  return {
    ...situation,
    action,
    pieces,
    touches,
    guarded,
    endpoint: endpointOf(action),
    rights: rightsFor(action, pieces, situation),
  };
}
