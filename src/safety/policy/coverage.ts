// Finds the rules that match a call, and the allow rules that it still lacks.
import { isInside } from '../../platform/paths.ts';
import type { AnalysedPart, FileUse } from '../shell/analyse.ts';
import type { Span } from '../shell/words.ts';
import { type Call, endpointAt, usesRepository } from './call.ts';
import { registryOf } from './hosts.ts';
import {
  browserRule,
  type CommandKind,
  commandRule,
  hostRule,
  pathRule,
  ruleForCommand,
  ruleForHost,
  ruleForPath,
  searchRule,
  searchRuleIn,
  toolRule,
} from './rules.ts';
import { isInScratch, isTemporary } from './temporary.ts';

/** The kinds of rule that a command needs for its rights. An ordinary `shell` rule only holds inside the sandbox. */
function kindsNeeded({ rights, mode }: Call): CommandKind[] {
  const open = rights.level === 'open' && mode !== 'full';
  return [...(rights.secrets ? ['secrets' as const] : []), ...(open ? ['unsandboxed' as const] : [])];
}

/** A rule against a host stops a search that would go there, but allowing a host allows no search. */
function searchRestriction(rules: string[], url: string): string | undefined {
  return searchRuleIn(rules) ?? hostRule(rules, endpointAt(url));
}

/** The deny or ask rules that name any part of a call, in any of its spellings. */
export function restrictions(call: Call, rules: string[]): { rule: string; span?: Span }[] {
  const { action, root, endpoint, rights } = call;
  const kinds: CommandKind[] = ['shell', ...kindsNeeded(call)];
  if (rights.level === 'open' && action.type === 'shell' && action.needs === 'unsandboxed') kinds.push('unsandboxed');
  // A declaration does not lift a rule against running without Sightline's sandbox, which may be an organisation's.
  if (call.inContainer) kinds.push('unsandboxed');
  const found = [
    ...call.parts.map(({ spellings, span }) => ({ rule: commandRule(rules, kinds, spellings), span })),
    // An edit shows what a file holds, so a rule against reading covers it too.
    ...call.fileUses.map(({ path, access, deep, span }) => ({
      rule: pathRule(rules, access === 'write' ? ['edit', 'read'] : ['read'], root, path, deep),
      span,
    })),
    { rule: endpoint && hostRule(rules, endpoint) },
    { rule: action.type === 'search' ? searchRestriction(rules, action.url) : undefined },
    { rule: action.type === 'browser' ? browserRule(rules, action.act) : undefined },
    { rule: action.type === 'mcp' ? toolRule(rules, action.server, action.tool) : undefined },
  ];
  return found.flatMap(({ rule, ...rest }) => (rule ? [{ rule, ...rest }] : []));
}

/** A part of a call that no allow rule covers yet. */
interface Gap {
  span?: Span;
  /** The narrowest rule that would close it, if there is a safe one. */
  rule: string | undefined;
}

function commandGaps({ rules }: Call, { words, suggestion, span }: AnalysedPart, kind: CommandKind): Gap[] {
  // A rule for wider rights also covers the same command with fewer.
  if (commandRule(rules.allow, kind === 'shell' ? ['shell', 'unsandboxed', 'secrets'] : [kind], [words])) return [];
  const exact = kind === 'shell' || !suggestion?.anyArguments;
  return [
    { span, rule: suggestion && exact ? ruleForCommand(kind, suggestion.words, suggestion.anyArguments) : undefined },
  ];
}

const fileGaps = ({ rules, root, scratch }: Call, fileUses: FileUse[]): Gap[] =>
  fileUses
    .filter(({ path, derived }) => !(derived && isInScratch(path, { root, scratch })))
    .filter(({ path }) => !pathRule(rules.allow, ['edit'], root, path))
    .map(({ path, span }) => ({
      span,
      rule: path.includes('$') && span ? undefined : ruleForPath('edit', root, path),
    }));

const isRedirect = ({ words, fileUses }: AnalysedPart) => words.length === 0 && fileUses.length > 0;

/**
 * A command runs with one set of rights, so each part that could use them must have its own rule for them. Auto mode
 * gives the repository's data to any command whose git can be undone, so there only the other git needs a rule.
 */
export function gapsInRights(call: Call): Gap[] {
  const parts = call.parts.filter(({ implied }) => !implied);
  const kinds = kindsNeeded(call);
  if (kinds.length > 0) {
    const harmless = (part: AnalysedPart) => part.inert || (part.readOnly && call.sandboxed && !call.rights.secrets);
    const working = parts.some((part) => !harmless(part)) ? parts.filter((part) => !harmless(part)) : parts;
    // Outside the project, the same words could run other code, so no rule covers them.
    const elsewhere = call.action.type === 'shell' && !isInside(call.root, call.action.directory ?? call.root);
    if (working.length === 0 || (elsewhere && (call.rights.secrets || !call.sandboxed))) return [{ rule: undefined }];
    return working.flatMap((part) => kinds.flatMap((kind) => commandGaps(call, part, kind)));
  }
  if (call.rights.level !== 'git') return [];
  if (call.mode === 'auto') {
    const lasting = call.parts.filter((part) => usesRepository(part) && !part.undoable);
    return lasting.flatMap((part) => commandGaps(call, part, 'shell'));
  }
  return parts.flatMap((part) => {
    if (usesRepository(part)) return commandGaps(call, part, 'shell');
    const scratch =
      isRedirect(part) && part.fileUses.every(({ path }) => isTemporary(path, call) && !path.includes('$'));
    return part.readOnly || scratch ? [] : [{ span: part.span, rule: undefined }];
  });
}

/** Finds what allow rules do not cover in a call with ordinary rights. */
export function gaps(call: Call): Gap[] {
  const { action, endpoint, rules } = call;
  if (endpoint) {
    const registry = action.type === 'connect' && registryOf(endpoint.host);
    return hostRule(rules.allow, endpoint, true)
      ? []
      : [{ rule: registry ? `registry(${registry})` : ruleForHost(endpoint) }];
  }
  if (action.type === 'mcp') {
    return toolRule(rules.allow, action.server, action.tool) ? [] : [{ rule: `mcp__${action.server}__${action.tool}` }];
  }
  if (action.type === 'search') return searchRuleIn(rules.allow) ? [] : [{ rule: searchRule }];
  if (action.type === 'edit') return fileGaps(call, call.fileUses);
  return call.parts
    .filter(({ readOnly, implied }) => !readOnly && !implied)
    .flatMap((part) => (isRedirect(part) ? fileGaps(call, part.fileUses) : commandGaps(call, part, 'shell')));
}

/** Rules are only offered when together they would let the whole call through. */
export const rulesToOffer = (open: Gap[]): string[] =>
  open.every(({ rule }) => rule) ? open.flatMap(({ rule }) => rule ?? []) : [];
