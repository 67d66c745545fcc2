// Parses a hook's matcher, and detects one that misses the tools it was meant for.
import { meantTool, toolNames, toolsNamed } from '../tool-names.ts';

type Matches = (name: string) => boolean;

interface Matcher {
  /** Absent when it matches nothing at all. */
  matches?: Matches;
  /** `fault` follows the words "the matcher", and `rule` is the `if` that was written in its place. */
  mistake?: { fault: string; meant: Matches; rule?: string };
}

const plainNames = /^[\w\s|,-]+$/;
const wholeServer = /^mcp__(?:(?!__).)+$/;

/** Plain names, divided by `|` or commas, match exactly. Anything else is a regular expression. */
export function matcherOf(matcher: string, onTools: boolean): Matcher {
  if (matcher === '' || matcher === '*') return { matches: () => true };
  if (!plainNames.test(matcher)) return patternMatcher(matcher, onTools);
  const names = matcher.split(/\s*[|,]\s*/);
  const matches = (name: string) => names.includes(name);
  const missed = onTools ? names.flatMap((name) => missedBy(name, matches) ?? []) : [];
  if (missed.length === 0) return { matches };
  const whole = missed.length === names.length;
  const written = missed.map((name) => `"${name}"`).join(' and ');
  const fault = `"${matcher}" ${whole ? 'matches no tool' : 'misses a tool'}. Write ${written}.`;
  const meant = new RegExp(`^(${missed.join('|')})$`);
  return { matches: whole ? undefined : matches, mistake: { fault, meant: (name) => meant.test(name) } };
}

function missedBy(name: string, matches: Matches): string | undefined {
  if (wholeServer.test(name)) return `${name}__.*`;
  const meant = meantTool(name);
  return meant && !toolsNamed(meant).every((names) => names.some(matches)) ? meant : undefined;
}

function patternMatcher(matcher: string, onTools: boolean): Matcher {
  let [matches, cause]: [Matches | undefined, string] = [undefined, ''];
  try {
    const pattern = new RegExp(matcher);
    matches = (name) => pattern.test(name);
  } catch (error) {
    cause = (error as Error).message.split(': ').at(-1)?.toLowerCase() ?? '';
  }
  const [, name = '', inside] = /^(\w+)(\(.*\))$/s.exec(matcher) ?? [];
  const tool = onTools && !toolNames.some((known) => matches?.(known)) && meantTool(name);
  if (tool) {
    const rule = tool + inside;
    const fault = `"${matcher}" matches no tool. Write "${tool}", and give the hook "if": ${JSON.stringify(rule)}.`;
    return { mistake: { fault, meant: (other) => other === tool, rule } };
  }
  if (matches) return { matches };
  const named = matcher.split(/\W+/).flatMap((word) => meantTool(word) ?? []);
  const fault = `"${matcher}" is not a regular expression (${cause}). Correct it.`;
  return { mistake: { fault, meant: (other) => named.length === 0 || named.includes(other) } };
}
