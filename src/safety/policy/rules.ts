// The syntax of permission rules, and what each kind matches.
import fs from 'node:fs/promises';
import picomatch from 'picomatch';
import { displayPath, isInside, resolvePath } from '../../platform/paths.ts';
import { browserActions } from '../../protocol/preview.ts';
import { type Endpoint, endpointText, isPrivateHost, plainHost, registries } from './hosts.ts';

export interface Rules {
  allow: string[];
  ask: string[];
  deny: string[];
}

export const effects = ['deny', 'ask', 'allow'] as const;

export type CommandKind = 'shell' | 'unsandboxed' | 'secrets';

/** This rule covers every web search. */
export const searchRule = 'web_search';

const form = /^(\w+)\((.*)\)$/s;
const mcpForm = /^mcp__[^\s()]+$/;
const hostForm = /^(\*|(?:\*\.)?[^\s/:*@[\]]+|\[[\da-f:.]+\])(?::(\d{1,5}))?$/i;
const token = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|(\s+)|(.)/gs;

const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

function commandFault(pattern: string): string | undefined {
  const bare = [...pattern.matchAll(token)].map((found) => found[5] ?? ' ').join('');
  if (/['"]/.test(bare)) return 'A quote is not closed.';
  if (/[;|&<>]/.test(bare)) return 'A rule names one command, without ; | & < or >. Write a rule for each part.';
  return /^[^:]*\w:\*$/.test(pattern) && !/ run /.test(pattern) ? 'Write " *" for any arguments, not ":*".' : undefined;
}

/** What is wrong with a rule, or undefined when nothing is. */
export function checkRule(text: string): string | undefined {
  if (mcpForm.test(text.trim()) || [searchRule, 'browser'].includes(text.trim())) return undefined;
  const [, kind, inside = ''] = form.exec(text.trim()) ?? [];
  const pattern = inside.trim();
  if (kind && !pattern) return `Say what it covers between the brackets, or write ${kind}(*) for everything.`;
  switch (kind) {
    case 'shell':
    case 'unsandboxed':
    case 'secrets':
      return commandFault(pattern);
    case 'read':
    case 'edit':
      return pattern.startsWith('!') ? 'A path cannot be negated. Use a rule of the opposite effect.' : undefined;
    case 'host':
      return hostForm.test(pattern)
        ? undefined
        : 'Name only a host, as in host(example.com), host(*.example.com) or host(localhost:5432).';
    case 'registry':
      return Object.hasOwn(registries, pattern)
        ? undefined
        : `The registries are ${Object.keys(registries).join(', ')}. Use host(…) for another.`;
    case 'browser':
      return ['*', ...browserActions].includes(pattern)
        ? undefined
        : `The browser's actions are ${browserActions.join(', ')}. Use host(…) for where it may go.`;
    default:
      return 'A rule is shell(…), unsandboxed(…), secrets(…), read(…), edit(…), host(…), registry(…), browser(…), web_search or mcp__SERVER__TOOL.';
  }
}

export function ofKind(rules: string[], ...kinds: string[]): { rule: string; kind: string; pattern: string }[] {
  return rules.flatMap((rule) => {
    const [, kind = '', pattern = ''] = form.exec(rule.trim()) ?? [];
    return kinds.includes(kind) ? [{ rule, kind, pattern: pattern.trim() }] : [];
  });
}

/** Words are compared one by one, so quoting and spacing make no difference. An unquoted `*` is any text. */
function commandPattern(pattern: string): RegExp {
  const source = [...pattern.matchAll(token)].map(([, single, double, escaped, space, plain]) => {
    if (space) return '\0';
    return plain === '*' ? '.*' : literal(single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? plain ?? '');
  });
  const anyArguments = source.at(-1) === '.*' && source.at(-2) === '\0';
  return new RegExp(`^${anyArguments ? `${source.slice(0, -2).join('')}(\0.*)?` : source.join('')}$`, 's');
}

export function commandRule(rules: string[], kinds: CommandKind[], spellings: string[][]): string | undefined {
  const matching = (pattern: RegExp) => spellings.some((words) => words.length > 0 && pattern.test(words.join('\0')));
  return ofKind(rules, ...kinds).find(({ pattern }) => matching(commandPattern(pattern)))?.rule;
}

export function ruleForCommand(kind: CommandKind, words: string[], anyArguments: boolean): string {
  const quoted = words.map((word) => (/^[\w@%+=:,./^~-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`));
  return `${kind}(${quoted.join(' ')}${anyArguments ? ' *' : ''})`;
}

/** The real folder or file at which a pattern starts, and the wildcards below it. */
export function pathPattern(pattern: string, root: string): { base: string; glob: string } {
  const names = pattern.replace(/(?<=.)\/$/, '').split('/');
  const firstWild = names.findIndex((name) => /[*?{]/.test(name.replace(/\\./g, '')));
  const plain = names.slice(0, firstWild < 0 ? undefined : firstWild);
  // Brackets are part of many a folder's name, as in app/(shop)/[id], so they are no wildcards.
  const glob = names
    .slice(plain.length)
    .join('/')
    .replace(/[()[\]]/g, '\\$&');
  const start = plain.join('/').replace(/\\([*?{}\\])/g, '$1') || (pattern.startsWith('/') ? '/' : '.');
  return {
    base: resolvePath(root, start),
    glob: names.length === 1 && /[^*]/.test(glob) ? `**/${glob}` : glob.replace(/^\*$/, '**'),
  };
}

function coversPath({ base, glob }: { base: string; glob: string }, file: string): boolean {
  if (!isInside(base, file)) return false;
  if (glob === '' || glob === '**') return true;
  return picomatch.isMatch(displayPath(base, file), [glob, `${glob}/**`], { dot: true });
}

/** With `deep`, a rule for something inside the folder `file` counts too. */
export function pathRule(
  rules: string[],
  kinds: string[],
  root: string,
  file: string,
  deep = false,
): string | undefined {
  return ofKind(rules, ...kinds).find(({ pattern }) => {
    const parsed = pathPattern(pattern, root);
    return coversPath(parsed, file) || (deep && isInside(file, parsed.base));
  })?.rule;
}

export const ruleForPath = (kind: 'read' | 'edit', root: string, file: string): string =>
  `${kind}(${displayPath(root, file)
    .replace(/^[~!"'`$]/, './$&')
    .replace(/[*?{}\\]/g, '\\$&')})`;

/** The existing paths that deny rules cover, for the sandbox to make read-only or to mask. */
export async function deniedPaths({ deny }: Pick<Rules, 'deny'>, root: string) {
  return {
    write: await existingPaths(ofKind(deny, 'edit'), root),
    read: await existingPaths(ofKind(deny, 'read'), root),
  };
}

async function existingPaths(rules: { pattern: string }[], root: string): Promise<string[]> {
  const found = new Set<string>();
  for (const { pattern } of rules) {
    const { base, glob } = pathPattern(pattern, root);
    if (!(await fs.stat(base).catch(() => undefined))) continue;
    if (glob === '' || glob === '**') found.add(base);
    else {
      const exclude = (name: string) => /(^|\/)(node_modules|\.git)$/.test(name);
      for await (const file of fs.glob(glob, { cwd: base, exclude })) found.add(resolvePath(base, file));
    }
  }
  return [...found].sort();
}

/**
 * With `strict`, a private address is only matched by a rule that was plainly written for one: it has no wildcard,
 * and names the address itself or a port. So a public name that turns out to lead inside the network asks again.
 */
export function hostRule(
  rules: string[],
  { host, port, private: inside }: Endpoint,
  strict = false,
): string | undefined {
  return ofKind(rules, 'host', 'registry').find(({ kind, pattern }) => {
    if (kind === 'registry') return !(strict && inside) && registries[pattern]?.hosts.includes(host);
    const [, name = '', rulePort] = hostForm.exec(pattern) ?? [];
    if (rulePort !== undefined && Number(rulePort) !== port) return false;
    if (name.startsWith('*'))
      return !(strict && inside) && (name === '*' || host.endsWith(`.${plainHost(name.slice(2))}`));
    return plainHost(name) === host && (!(strict && inside) || rulePort !== undefined || isPrivateHost(host));
  })?.rule;
}

export const ruleForHost = (endpoint: Endpoint): string =>
  `host(${endpointText(endpoint.private || ![80, 443].includes(endpoint.port ?? 443) ? endpoint : { host: endpoint.host })})`;

export const searchRuleIn = (rules: string[]): string | undefined => rules.find((rule) => rule.trim() === searchRule);

/** `browser` and `browser(*)` cover every action. Without `act`, only those two match. */
export const browserRule = (rules: string[], act?: string): string | undefined =>
  rules.find((rule) => rule.trim() === 'browser') ??
  ofKind(rules, 'browser').find(({ pattern }) => pattern === '*' || pattern === act)?.rule;

/** `mcp__server` covers all of a server's tools, and `*` is any text. */
export function toolRule(rules: string[], server: string, tool: string): string | undefined {
  return rules.find((rule) => {
    const pattern = new RegExp(`^${rule.trim().split('*').map(literal).join('.*')}$`);
    return (
      mcpForm.test(rule.trim()) && [`mcp__${server}`, `mcp__${server}__${tool}`].some((name) => pattern.test(name))
    );
  });
}
