// Fills a template's placeholders as the agent that it was written for would.
import path from 'node:path';
import { quote } from 'shell-quote';
import { splitTemplate, type Template, type TemplatePiece } from './templates.ts';

const word = /(?:[^\s"'=]+=)?(?:"[^"]*"|'[^']*')(?!\S)|\S+/g;
const placeholder = /\$(?:\$|ARGUMENTS\[\d+\]|\d+|@|[A-Za-z_]\w*|\{(?:@:\d+(?::\d+)?|\w+)\})/g;
const closedQuotes = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|(['"])/gs;

/** The first argument is `$0` in skills and in Claude Code's commands, and `$1` elsewhere. */
const countsFromZero = ({ kind, owner }: Template) => kind === 'skill' || owner === 'Claude Code';

/** Quotes keep words together, and an apostrophe is just a letter. */
const wordsOf = (typed: string): string[] =>
  (typed.match(word) ?? []).map((one) => one.replace(/^([^\s"'=]+=)?(["'])(.*)\2$/s, '$1$3'));

/** The words that a placeholder stands for, or undefined for a dollar sign that is none. */
function argumentsFor(name: string, words: string[], template: Template): string[] | undefined {
  const at = (index: number) => (index < 0 ? undefined : words.slice(index, index + 1));
  const [, from, length] = /^@:(\d+)(?::(\d+))?$/.exec(name) ?? [];
  if (from) return words.slice(Math.max(Number(from) - 1, 0)).slice(0, length ? Number(length) : undefined);
  if (name === 'ARGUMENTS' || (name === '@' && !countsFromZero(template))) return words;
  if (name.startsWith('ARGUMENTS[')) return at(Number.parseInt(name.slice('ARGUMENTS['.length), 10));
  if (/^\d+$/.test(name)) {
    const index = Number(name) - (countsFromZero(template) ? 0 : 1);
    // With nothing to put there, `$100` and the `$1` of a skill's shell example are left as they are.
    return index < words.length || (template.kind === 'command' && name.length === 1) ? at(index) : undefined;
  }
  if (template.argumentNames.includes(name)) return at(template.argumentNames.indexOf(name));
  const assigned = template.owner === 'Codex' ? words.findLast((one) => one.startsWith(`${name}=`)) : undefined;
  return assigned === undefined ? undefined : [assigned.slice(name.length + 1)];
}

/** Escapes words for the shell, inside whichever quotes `before` leaves open. */
function forShell(words: string[], before: string): string {
  const open = [...before.matchAll(closedQuotes)].find(([, alone]) => alone)?.[1];
  if (!open) return quote(words);
  return open === "'" ? words.join(' ').replaceAll("'", "'\\''") : words.join(' ').replace(/["$`\\]/g, '\\$&');
}

/** The template is split first, so an argument can never become a command. `used` is false when it takes none. */
export function fillArguments(
  template: Template,
  typed: string,
  { root, sessionId }: { root: string; sessionId: string },
): { pieces: TemplatePiece[]; used: boolean } {
  const words = wordsOf(typed);
  const constants = new Map([
    ['CLAUDE_SKILL_DIR', path.dirname(template.path)],
    ['CLAUDE_PROJECT_DIR', root],
    ['CLAUDE_SESSION_ID', sessionId],
  ]);
  let used = false;
  const pieces = splitTemplate(template.body).map(({ text, shell }) => ({
    shell,
    text: text.replace(placeholder, (whole, index: number) => {
      const name = whole.replace(/^\$\{?|\}$/g, '');
      if (name === '$') return template.owner === 'Codex' && !shell ? '$' : whole;
      const constant = constants.get(name);
      const values = constant ? [constant] : argumentsFor(name, words, template);
      if (!values) return whole;
      used ||= !constant;
      if (shell) return forShell(values, text.slice(0, index));
      return values === words ? typed : values.join(' ');
    }),
  }));
  return { pieces, used };
}
