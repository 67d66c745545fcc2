const fenceMark = /^\s*(`{3,}|~{3,})(.*)$/;

/** For each line, whether a block of code is open as it begins. */
export function insideFence(lines: string[]): boolean[] {
  let fence: string | undefined;
  return lines.map((line) => {
    const inside = fence !== undefined;
    const [, mark, rest = ''] = fenceMark.exec(line.trimEnd()) ?? [];
    if (!fence) fence = mark;
    else if (mark?.startsWith(fence) && !rest) fence = undefined;
    return inside;
  });
}
