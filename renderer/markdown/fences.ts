/** What stands before a line's own text: its indent, and the marks of quotations and list items. */
export const marginOf = (line: string): string => /^(?:[\s>]|[-+*]\s|\d+[.)]\s)*/.exec(line)?.[0] ?? '';

/** For each line, whether a block of code is open as it begins. */
export function insideFence(lines: string[]): boolean[] {
  let open: { mark: string; isQuoted: boolean } | undefined;
  return lines.map((line) => {
    if (open?.isQuoted && !line.trimStart().startsWith('>')) open = undefined;
    if (open) {
      const text = (open.isQuoted ? line.replace(/^[\s>]*/, '') : line).trim();
      if (text.startsWith(open.mark) && /^(`+|~+)$/.test(text)) open = undefined;
      return true;
    }
    const margin = marginOf(line);
    const [mark] = /^(`{3,}(?!.*`)|~{3,})/.exec(line.slice(margin.length)) ?? [];
    if (mark) open = { mark, isQuoted: margin.includes('>') };
    return false;
  });
}
