// Repeats the plainest forms of `sed -i` on a file as a log shows it.
import { hasFlag, operands, optionValues, texts, type Word } from '../../safety/shell/words.ts';
import type { LoggedText } from './logged-text.ts';

const address = String.raw`\d+|/(?:[^/\\]|\\.)+/`;
const addressed = new RegExp(`^\\s*(?:(${address})(?:,(${address}))?)?\\s*(.*)$`, 's');
const substitution = /^s([/|#@,])((?:(?!\1)[^\\]|\\.)+)\1((?:(?!\1)[^\\]|\\.)*)\1(g?)$/s;
/** A pattern from a log must not take long, so it may repeat only so often, and only on lines of this length. */
const most = { repeats: 2, characters: 500 };

const unescaped = (text: string) => text.replace(/\\(.)/gs, (_, next) => ({ n: '\n', t: '\t' })[next as 'n'] ?? next);

/** It throws for a pattern that it does not understand. Without `-E`, a backslash gives brackets their meaning. */
function patternOf(written: string, extended: boolean, flags = ''): RegExp {
  const swapped = (token: string) => (token.length === 1 ? `\\${token}` : token.replace(/^\\([(){}+?|])$/, '$1'));
  const source = extended ? written : written.replace(/\\.|[(){}+?|]/g, swapped);
  const syntax = source.replace(/\\./g, 'x');
  if (/\)[*+{]|\[:/.test(syntax) || syntax.split(/[*+?{]/).length > most.repeats + 1) throw new SyntaxError(written);
  return new RegExp(source, flags);
}

function inRange(lines: string[], extended: boolean, from?: string, to?: string): boolean[] {
  const isAt = (place: string, index: number) =>
    place.startsWith('/') ? patternOf(place.slice(1, -1), extended).test(lines[index] ?? '') : index + 1 === +place;
  let open = false;
  return lines.map((_, index) => {
    const inside = open || from === undefined || isAt(from, index);
    open = inside && to !== undefined && !(open ? isAt(to, index) : +to <= index + 1);
    return inside;
  });
}

function afterScript(text: LoggedText, script: string, extended: boolean): LoggedText | undefined {
  const [, from, to, action = ''] = addressed.exec(script) ?? [];
  const [, , old, next = '', flags] = substitution.exec(action) ?? [];
  const [, side, added = ''] = /^([ia])(?: +|\\\n?)(.*)$/s.exec(action) ?? [];
  if (!text.whole) {
    // Of a file that was never shown, only what the script itself spells out is known.
    const isLiteral = old && !/[*[(|+?]/.test(old.replace(extended ? /\\./g : /\\[.*[]|(?<!\\)[(|+?]/g, ''));
    if (isLiteral && !/&|\\\d/.test(next)) return text.replaced(unescaped(old), unescaped(next));
    const lines = [`+${unescaped(added)}`];
    return side === 'i' && from === '1' ? text.patched([{ oldStart: 1, lines }]) : undefined;
  }
  const lines = text.text.split('\n').slice(0, -1);
  if ((!old && !side && action !== 'd') || lines.some((line) => line.length > most.characters)) return undefined;
  const replacement = next.replace(/\\.|[&$]/gs, (token) =>
    token === '&' ? '$&' : /\d/.test(token) ? `$${token[1]}` : unescaped(token).replace('$', '$$$$'),
  );
  const edited = (line: string) => {
    if (old) return line.replace(patternOf(old, extended, flags), replacement);
    return side === 'i' ? [unescaped(added), line] : side === 'a' ? [line, unescaped(added)] : [];
  };
  const chosen = inRange(lines, extended, from, to);
  return text.rewritten(lines.flatMap((line, index) => (chosen[index] ? edited(line) : line)).join('\n'));
}

/** Returns undefined when the result cannot be told. */
export function afterSed(text: LoggedText, args: Word[]): LoggedText | undefined {
  if (args.some(({ dynamic }) => dynamic) || hasFlag(args, '-n', '-z', '-f')) return undefined;
  const given = texts(optionValues(args, '-e', '--expression'));
  const scripts = given.length > 0 ? given : texts(operands(args)).filter(Boolean).slice(0, 1);
  try {
    return scripts
      .flatMap((script) => script.split(/(?<=[/|#]g?);\s*(?=s[/|#])/))
      .reduce(
        (now: LoggedText | undefined, script) => now && afterScript(now, script, hasFlag(args, '-E', '-r')),
        text,
      );
  } catch {
    return undefined;
  }
}
