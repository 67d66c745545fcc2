// Putting a model's words into a sentence of ours.

/** One line of at most `limit` characters, with nothing that could move a cursor or reorder the text around it. */
export function oneLine(text: string, limit: number): string {
  const line = text
    .slice(0, limit * 20)
    .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ')
    .trim();
  return (line.length > limit ? `${line.slice(0, limit - 1)}…` : line).replace(/\p{Cs}/gu, '');
}

/** A long path loses its start, since the end says most. */
export function shortPath(path: string, limit = 60): string {
  const line = oneLine(path.slice(-1000), 1000);
  return line.length > limit ? oneLine(`…${line.slice(1 - limit)}`, limit) : line;
}

export const quoted = (text: string): string => `“${oneLine(text, 50)}”`;

/** "a", "a and b", "a, b and c". */
export const series = (items: string[]): string =>
  items.length > 1 ? `${items.slice(0, -1).join(', ')} and ${items.at(-1)}` : (items[0] ?? '');

/** "a", "a and b", "a, b and 3 more", or `otherwise` for none. */
export function some(names: string[], otherwise: string): string {
  const all = [...new Set(names)].filter((name) => name.trim());
  const shown = all.slice(0, 2).map((name) => shortPath(name, 40));
  return series(all.length > 2 ? [...shown, `${all.length - 2} more`] : shown) || otherwise;
}
