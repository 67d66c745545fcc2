import { distance } from 'fastest-levenshtein';

/** The name in a message that begins like a slash command. A path such as `/src/a.ts` is none. */
export const commandNameIn = (text: string): string | undefined =>
  /^\s*\/(?:prompts:)?(\p{L}[\p{L}\p{N}_:-]{0,79})(?!\S)/u.exec(text)?.[1];

/** The known name that `typed` is, or else is a slip of the finger away from. */
export function nearestCommand(typed: string, known: string[]): string | undefined {
  const away = (name: string) => distance(name.toLowerCase(), typed.toLowerCase());
  return known.filter((name) => away(name) <= (name.length > 4 ? 2 : 1)).sort((a, b) => away(a) - away(b))[0];
}
