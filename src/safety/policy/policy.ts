// The one policy that judges every call from every source: a chain of checks in which the first verdict wins.
import { displayPath, isInside } from '../../platform/paths.ts';
import type { Action } from './actions.ts';
import { type Call, examine, isKeystroke, type PolicyContext, partsOfCommand } from './call.ts';
import { gaps, gapsInRights, restrictions, rulesToOffer } from './coverage.ts';
import { judgeCredentials } from './credentials.ts';
import { registryOf } from './hosts.ts';
import { ofKind } from './rules.ts';
import { isInScratch, isTemporary } from './temporary.ts';
import { allow, ask, deny, transfersOf, type Verdict } from './verdicts.ts';
import { wall } from './wall.ts';

type Check = (call: Call) => Verdict | undefined;

const chain: Check[] = [
  denyRules,
  planChangesNothing,
  planInContainer,
  editsToBeSeen,
  fullMode,
  protectedFiles,
  riskyCommands,
  askRules,
  unclearCommands,
  widerRights,
  typedInput,
  ordinaryWork,
  allowRules,
];

export async function judge(action: Action, context: PolicyContext & { advice?: HookAdvice }): Promise<Verdict> {
  const call = await examine(action, context);
  if (action.type === 'credentials') return judgeCredentials(call, action, await partsOfCommand(action.command, call));
  return context.advice ? advised(call, firstVerdict(call), context.advice) : firstVerdict(call);
}

function firstVerdict(call: Call): Verdict {
  for (const check of [wall, ...chain]) {
    const verdict = check(call);
    if (verdict) return verdict;
  }
  return askTheUser(call);
}

const deniesCommands = ({ rules }: Call) => ofKind(rules.deny, 'shell').length > 0;

function denyRules(call: Call): Verdict | undefined {
  const [found] = restrictions(call, call.rules.deny);
  if (found) return deny(`denied by ${found.rule}`, 'denied', { rule: found.rule });
  // In other modes the user is asked about such a command. Full mode has nobody to ask.
  const unchecked = call.mode === 'full' && deniesCommands(call) && call.parts.some(({ unclear }) => unclear);
  return unchecked ? deny('cannot be checked against deny rules', 'unchecked') : undefined;
}

/** Commands that do not visibly write still run, with rights under which they cannot. */
function planChangesNothing(call: Call): Verdict | undefined {
  const { mode, action, parts, fileUses } = call;
  if (mode !== 'plan') return undefined;
  // A page's server is not held to reading, and a click or a key may make it change anything.
  if (action.type === 'browser' && ['click', 'type', 'select'].includes(action.act))
    return deny('plan mode is read-only', 'plan-browser');
  const changes =
    action.type === 'edit' ||
    (action.type === 'mcp' && !action.readOnly) ||
    (action.type === 'shell' && action.needs === 'unsandboxed') ||
    (action.type === 'input' && action.rights.level !== 'read-only' && !isKeystroke(action.text)) ||
    parts.some(({ git, risk }) => git || risk) ||
    fileUses.some(({ access, path }) => access === 'write' && !isTemporary(path, call));
  return changes ? deny('plan mode is read-only', 'plan') : undefined;
}

/** A container cannot make one command read-only, so only what is known to change nothing runs unasked. */
function planInContainer(call: Call): Verdict | undefined {
  const { mode, action, parts, inContainer } = call;
  if (mode !== 'plan' || !inContainer) return undefined;
  const causes = parts.filter(({ readOnly }) => !readOnly);
  const mayChange = action.type === 'input' ? !isKeystroke(action.text) : causes.length > 0;
  return mayChange ? ask(call, { why: 'Plan mode cannot keep this from changing files.', causes }) : undefined;
}

function editsToBeSeen(call: Call): Verdict | undefined {
  return call.action.type === 'edit' && call.action.review ? ask(call, { why: call.action.review }) : undefined;
}

/** Full mode allows everything except access to secrets, which still needs the user's consent. */
function fullMode(call: Call): Verdict | undefined {
  if (call.mode !== 'full') return undefined;
  return (call.rights.secrets && (widerRights(call) ?? typedInput(call))) || allow(call);
}

function protectedFiles(call: Call): Verdict | undefined {
  const [first] = call.guarded;
  if (!first) return undefined;
  const path = displayPath(call.root, first.path);
  // A yes would be of no use to a command, since the sandbox keeps these read-only.
  if (call.parts.length > 0 && call.rights.level !== 'open' && !call.inContainer)
    return deny('protected file', 'protected', { path });
  const role = first.holds === 'git' ? "is part of the repository's own data" : 'can steer agents or get code run';
  return ask(call, { why: `${path} ${role}.`, causes: call.guarded });
}

function riskyCommands(call: Call): Verdict | undefined {
  const causes = call.parts.filter(({ risk }) => risk);
  return causes.length > 0
    ? ask(call, { why: [...new Set(causes.map(({ risk }) => risk))].join(' '), causes })
    : undefined;
}

function askRules(call: Call): Verdict | undefined {
  const causes = restrictions(call, call.rules.ask);
  return causes[0] && ask(call, { why: `The rule ${causes[0].rule} asks about this.`, causes });
}

function unclearCommands(call: Call): Verdict | undefined {
  const causes = call.parts.filter(({ unclear }) => unclear);
  if (causes.length === 0) return undefined;
  return ask(call, {
    why: 'What this will run cannot be told from its text.',
    causes,
    reviewable: !deniesCommands(call),
  });
}

/** Secrets, no sandbox, or git that cannot be undone: each needs a yes, or rules for exactly that. */
function widerRights(call: Call): Verdict | undefined {
  const { action, rights, mode, sandboxed } = call;
  if (action.type !== 'shell' || (!rights.secrets && rights.level !== 'open' && rights.level !== 'git'))
    return undefined;
  // Without a sandbox nothing keeps a command from writing, so plan mode asks whatever the rules say.
  if (mode === 'plan' && !sandboxed) return ask(call, { why: '' });
  const causes = gapsInRights(call);
  if (causes.length === 0) return allow(call);
  const rules = rulesToOffer(causes);
  return ask(call, { why: reasonForRights(call, rules.length > 0), causes, rules, reviewable: true });
}

/** The user allowed a command with wide rights, not whatever may be typed into it later. */
function typedInput(call: Call): Verdict | undefined {
  const { action, rights, mode, parts } = call;
  if (action.type !== 'input') return undefined;
  if (isKeystroke(action.text) || /^(y|n|yes|no|q)?\s*$/i.test(action.text)) return allow(call);
  if (rights.secrets) return ask(call, { why: 'This is typed into a command that can read your secret files.' });
  if (rights.level === 'open' || (rights.inContainer && !call.inContainer))
    return ask(call, { why: 'This is typed into a command that runs outside the sandbox.', reviewable: true });
  if (transfersOf(rights).length > 0)
    return ask(call, { why: 'This is typed into a command for which git may use your credentials.' });
  if (rights.level === 'git' && (mode !== 'auto' || gapsInRights(call).length > 0))
    return ask(call, { why: 'This is typed into a command that can change the git repository.', reviewable: true });
  return mode === 'ask' && parts.length === 0 ? ask(call, { why: 'This is typed into a running command.' }) : undefined;
}

const isOurs = (file: string, call: Call) => isInside(call.root, file) || isInScratch(file, call);

const isOwnServer = ({ endpoint, ownPorts = [] }: Call) =>
  ['localhost', '0.0.0.0'].includes(endpoint?.host ?? '') && ownPorts.includes(endpoint?.port ?? 0);

/** Allows what can do no harm, and what the mode trusts the sandbox and undo to contain. */
function ordinaryWork(call: Call): Verdict | undefined {
  const { action, mode } = call;
  const ordinary =
    action.type === 'none' ||
    action.type === 'read' ||
    (action.type === 'mcp' && action.readOnly) ||
    (action.type === 'edit' && mode === 'auto' && action.paths.every((file) => isOurs(file, call))) ||
    action.type === 'browser' ||
    (action.type === 'fetch' && (action.page ? action.page === 'own-server' : isOwnServer(call))) ||
    ((action.type === 'shell' || action.type === 'input') && mode !== 'ask');
  return ordinary ? allow(call) : undefined;
}

/** The parts of a command that are shown to be read-only need no rule. */
function allowRules(call: Call): Verdict | undefined {
  return gaps(call).length === 0 ? allow(call) : undefined;
}

function askTheUser(call: Call): Verdict {
  const causes = gaps(call);
  return ask(call, {
    why: reasonToAsk(call),
    causes,
    rules: rulesToOffer(causes),
    reviewable: !call.endpoint?.private,
  });
}

function reasonToAsk(call: Call): string {
  const { action, endpoint } = call;
  if (action.type === 'fetch' && action.unresolved)
    return 'Only your proxy can look this name up, so it may lead to a private network.';
  if (endpoint?.private) return 'This address is on this computer or a private network.';
  const registry = action.type === 'connect' && registryOf(endpoint?.host ?? '');
  if (registry) return `A command wants to reach the ${registry} package registry.`;
  if (endpoint) return `${endpoint.host} is not an allowed host yet.`;
  if (action.type === 'search') return `These words would go to ${action.by}, to search the web.`;
  if (action.type === 'mcp') return `This tool of ${action.server} runs outside the sandbox and may change things.`;
  if (action.type !== 'edit') return 'This command is not known to be read-only.';
  return action.paths.every((file) => isOurs(file, call))
    ? 'Ask mode shows you each edit.'
    : 'This file is outside the project.';
}

/** Says why the user is asked. `ask` adds what the rights would permit. */
function reasonForRights({ rights, parts, sandboxed, mode }: Call, onlyGit: boolean): string {
  if (rights.secrets) return 'This command asks for secrets.';
  if (!sandboxed) return '';
  if (rights.level === 'git' && transfersOf(rights).length > 0) return 'This reaches a remote repository.';
  if (rights.level === 'git' && mode === 'auto')
    return 'This changes the git repository in a way that may be hard to undo.';
  if (rights.level === 'git')
    return `This changes the git repository${onlyGit ? '' : ', and all that runs with it could too'}.`;
  const configures = parts.some(({ git }) => git === 'configuration');
  return configures ? "This changes git's configuration." : 'This command asks to leave the sandbox.';
}

export interface HookAdvice {
  verdict: 'allow' | 'ask';
  why: string;
  /** The tool's name, for a call that touches nothing. */
  tool: string;
}

/** Applies a hook's advice to a verdict. It never undoes a refusal. */
function advised(call: Call, verdict: Verdict, advice: HookAdvice): Verdict {
  if (verdict.verdict === 'deny') return verdict;
  if (advice.verdict === 'allow') return verdict.verdict === 'ask' && mayWaive(call, verdict) ? allow(call) : verdict;
  const asked = verdict.verdict === 'ask' ? verdict : ask(call, { why: '' });
  if (asked.verdict !== 'ask') return asked;
  const subject = call.action.type === 'none' && ({ kind: 'tool', subject: advice.tool } as const);
  const why = `${advice.why} ${asked.request.why}`.trim();
  // No rule is offered, since none would keep the hook from asking again.
  return { ...asked, reviewable: false, request: { ...asked.request, ...subject, why, rules: undefined } };
}

/** A hook may approve what an allow rule could, except in plan mode, for secrets, or to leave the sandbox. */
function mayWaive({ mode, rights, sandboxed }: Call, { request }: Extract<Verdict, { verdict: 'ask' }>): boolean {
  return request.rules !== undefined && mode !== 'plan' && !rights.secrets && (rights.level !== 'open' || !sandboxed);
}
