// Compares two revisions by heading, paragraph and list item, so that each piece is whole Markdown.
import { diffArrays } from 'diff';

export interface Block {
  text: string;
  change: 'kept' | 'added' | 'removed';
}

export const headingOf = (text: string): string | undefined => /^#{1,6} +(.+)$/.exec(text)?.[1];

function blocksOf(document: string): string[] {
  const blocks: string[] = [];
  let [fenced, ended] = [false, true];
  for (const line of document.split(/\r?\n/)) {
    const isHeading = !fenced && headingOf(line) !== undefined;
    const starts = !fenced && /^\S/.test(line) && (ended || isHeading || /^(?:[-*+]|\d+[.)]) /.test(line));
    blocks.push(starts ? line : `${blocks.pop() ?? ''}\n${line}`);
    if (/^\s*(?:```|~~~)/.test(line)) fenced = !fenced;
    ended = isHeading || !line.trim();
  }
  return blocks.map((block) => block.trim()).filter(Boolean);
}

/** With no `previous`, nothing is marked. */
export function compare(text: string, previous = text): Block[] {
  return diffArrays(blocksOf(previous), blocksOf(text)).flatMap(({ value, added, removed }) =>
    value.map((text): Block => ({ text, change: added ? 'added' : removed ? 'removed' : 'kept' })),
  );
}
