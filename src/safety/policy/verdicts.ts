// The three verdicts of the policy, and the approval card that goes with `ask`.
import { type PromptValues, prompt } from '../../platform/prompt-files.ts';
import { containerLabel } from '../../protocol/container.ts';
import type { ApprovalRequest } from '../../protocol/events/approvals.ts';
import type { Span } from '../shell/words.ts';
import type { Rights } from './actions.ts';
import { type Call, usesRepository } from './call.ts';
import { endpointText, registries, registryOf } from './hosts.ts';
import { hostRule } from './rules.ts';
import { shownPath } from './temporary.ts';

export type Verdict =
  | { verdict: 'allow'; rights: Rights }
  /** `why` is a few words for the user; `message` is for the model. */
  | { verdict: 'deny'; why: string; message: string }
  | {
      verdict: 'ask';
      rights: Rights;
      request: ApprovalRequest;
      /** A review model may answer in the user's place. */
      reviewable: boolean;
      /** Allow rules that a yes grants until the command ends, so that one install is one question. */
      whileRunning: string[];
    };

interface Question {
  why: string;
  causes?: { span?: Span }[];
  /** The rules that would let the same call through next time. */
  rules?: string[];
  reviewable?: boolean;
}

export const allow = ({ rights }: Call): Verdict => ({ verdict: 'allow', rights });

/** `section` names the model's message in prompts/policy.md. */
export const deny = (why: string, section: string, values?: PromptValues): Verdict => ({
  verdict: 'deny',
  why,
  message: prompt('policy', section, values),
});

const unique = <Item>(items: Item[]) => [...new Set(items)];

function subjectOf(call: Call): Pick<ApprovalRequest, 'kind' | 'subject' | 'text'> {
  const { action, endpoint } = call;
  switch (action.type) {
    case 'read':
    case 'edit':
      return { kind: action.type, subject: action.paths.map((file) => shownPath(file, call)).join(', ') };
    case 'shell':
    case 'credentials':
      return { kind: 'command', subject: action.command };
    case 'input':
      return { kind: 'command', subject: action.text, text: action.command };
    case 'fetch':
      return { kind: 'network', subject: action.url };
    case 'browser':
      return { kind: 'tool', subject: `browser ${action.subject}` };
    case 'search':
      return { kind: 'search', subject: action.query };
    case 'mcp':
      return {
        kind: 'tool',
        subject: `mcp__${action.server}__${action.tool}`,
        text: JSON.stringify(action.args, null, 2),
      };
    default:
      return { kind: 'network', subject: endpoint ? endpointText(endpoint) : '' };
  }
}

/** Sorts the spans to highlight, and joins those that overlap. */
function marksOf(causes: { span?: Span }[]): Span[] {
  const marks: Span[] = [];
  for (const span of causes.flatMap((cause) => cause.span ?? []).sort((a, b) => a.start - b.start)) {
    const last = marks.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else marks.push({ ...span });
  }
  return marks;
}

/** What git may do at a remote in the user's name. */
export const transfersOf = ({ credentials = [] }: Rights): string[] => credentials.filter((use) => use !== 'sign');

/** The user who agrees to a command that uses git agrees to have its commits signed too. */
function rightsWithYes({ action, rights, parts, mode }: Call): Rights {
  if (action.type !== 'shell' || mode === 'plan' || !parts.some(usesRepository)) return rights;
  return { ...rights, credentials: unique([...(rights.credentials ?? []), 'sign']) };
}

/** Whatever the cause of a question, the card says when a yes gives more than the usual rights. */
function widening({ action, rights, sandboxed, inContainer, mode }: Call): string[] {
  if (action.type === 'fetch' && action.lasting)
    return ['The browser’s page would connect to it, and a yes holds for that page until the project closes.'];
  if (action.type !== 'shell') return [];
  if (inContainer) return [`${containerLabel}, so it could reach all that the container can.`];
  if (!sandboxed) return ['There is no sandbox on this computer, so it would run with all your rights.'];
  return [
    ...(rights.secrets ? ['It could read your secret files and tokens.'] : []),
    ...(transfersOf(rights).length > 0 && !rights.secrets
      ? [`Git will ${transfersOf(rights).join(' and ')} with your credentials, which the command cannot see.`]
      : []),
    ...(rights.level === 'open' && mode !== 'full'
      ? ['It would run outside the sandbox, free to write anywhere and reach any host.']
      : []),
  ];
}

function whereItStarts(call: Call): string {
  const folder = call.action.type === 'shell' && call.action.directory;
  return folder && folder !== call.root ? `It starts in ${shownPath(folder, call)}.` : '';
}

/** The registries that a yes opens: the one being reached, or those that a command installs from. */
function registriesOf({ action, endpoint, parts, rights, rules }: Call): string[] {
  if (action.type === 'connect') return [registryOf(endpoint?.host ?? '') ?? []].flat();
  const isOpen = (name: string) =>
    registries[name]?.hosts.every((host) => hostRule(rules.allow, { host, port: 443, private: false }));
  return rights.level === 'open' || rights.inContainer
    ? []
    : unique(parts.flatMap(({ registry }) => registry ?? [])).filter((name) => !isOpen(name));
}

export function ask(call: Call, { why, causes = [], rules = [], reviewable = false }: Question): Verdict {
  const { action, rights, endpoint } = call;
  const opened = registriesOf(call);
  const registryRules = opened.map((name) => `registry(${name})`);
  const hosts = unique([
    ...(endpoint ? [endpoint.host] : []),
    ...(action.type === 'credentials' && action.host ? [action.host] : []),
    ...opened.flatMap((name) => registries[name]?.hosts ?? []),
  ]);
  const fileUses = action.type === 'mcp' ? call.guarded : call.fileUses.filter(({ access }) => access !== 'mention');
  const paths = unique(fileUses.filter(({ derived }) => !derived).map(({ path }) => shownPath(path, call)));
  const marks = marksOf(causes);
  const request: ApprovalRequest = {
    ...subjectOf(call),
    why: [why, whereItStarts(call), ...widening(call)].filter(Boolean).join(' '),
    ...(marks.length > 0 && { marks }),
    ...(paths.length > 0 && { paths }),
    ...(hosts.length > 0 && { hosts }),
    ...(rules.length > 0 && { rules: unique([...rules, ...registryRules]) }),
  };
  const personal = rights.secrets || transfersOf(rights).length > 0;
  // A rebase signs many commits and an install makes many connections, so one yes covers the repeats.
  const repeats = action.type === 'connect' || (action.type === 'credentials' && action.use === 'sign');
  return {
    verdict: 'ask',
    rights: rightsWithYes(call),
    request,
    reviewable: reviewable && call.mode === 'auto' && !personal && (call.sandboxed || request.kind !== 'command'),
    whileRunning: unique([...(repeats ? rules : []), ...registryRules]),
  };
}
