const longestTitle = 60;

/** The beginning of a session's first message. */
export function titleFrom(text: string): string {
  const [firstLine = ''] = text.trim().split('\n', 1);
  const letters = [...firstLine.replace(/^#+ /, '').replace(/\s+/g, ' ').trim()];
  if (letters.length <= longestTitle) return letters.join('');
  const kept = letters.slice(0, longestTitle - 1).join('');
  return `${kept.trimEnd()}…`;
}
