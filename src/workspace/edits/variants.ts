// What a model may have meant by text that it escaped once too often, or pasted with line numbers.
import { splitLines } from './lines.ts';

export interface Variant {
  old: string[];
  next: string[];
  tolerance?: 'escaping' | 'line numbers';
}

/** Returns groups, the most literal first. Those within a group are equally likely. */
export function variantsOf(old: string[], next: string[]): Variant[][] {
  return [[{ old, next }], unnumbered(old, next), unescaped(old.join('\n'), next.join('\n'))];
}

function unnumbered(old: string[], next: string[]): Variant[] {
  const quoted = old.at(-1) === '' ? old.slice(0, -1) : old;
  const separators = ['\t', '→', ': ', ' \\| ', '\\| ', ':', '\\|'];
  for (const separator of separators) {
    const prefix = new RegExp(`^ *(\\d+)(?:${separator}|${separator.trimEnd()}$)`);
    const numbers = quoted.map((line) => Number(prefix.exec(line)?.[1]));
    const [first = Number.NaN] = numbers;
    if (Number.isNaN(first) || numbers.some((number, i) => number !== first + i)) continue;
    // A new line may have no number, and start with digits of its own.
    const inRange = (number: number) => number >= first && number <= first + old.length + next.length;
    const strip = (line: string) => (inRange(Number(prefix.exec(line)?.[1])) ? line.replace(prefix, '') : line);
    return [{ old: old.map(strip), next: next.map(strip), tolerance: 'line numbers' }];
  }
  return [];
}

const controls: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

function unescaped(old: string, next: string): Variant[] {
  const quotes = ['"', "'", '`', '$'].filter((mark) => old.includes(`\\${mark}`)).join('');
  // Text with real newlines was not escaped as a whole, so a \n in it is meant literally.
  const whole = !old.includes('\n') && !(next.includes('\n') && next.includes('\\'));
  const sets = [quotes, `${quotes}\\\\`, ...(whole ? ['"nrt\\\\', `${quotes}"nrt\\\\`] : [])];
  return sets.flatMap((set) => {
    const escaped = new RegExp(`\\\\([${set}])`, 'g');
    const undo = (text: string) => text.replace(escaped, (_, mark: string) => controls[mark] ?? mark);
    // Had the new text been escaped in this way, none of these characters would stand bare in it.
    const bare = new RegExp(`[${set.replace('nrt', '')}]`).test(next.replace(escaped, ''));
    if (undo(old) === old || (bare && undo(next) !== next)) return [];
    return [{ old: splitLines(undo(old)), next: splitLines(undo(next)), tolerance: 'escaping' as const }];
  });
}
