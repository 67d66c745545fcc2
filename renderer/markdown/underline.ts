// Marks stretches of Markdown's source in the drawn text, however they cross bold text, code and links.
import type { Element, ElementContent, Root, Text } from 'hast';

type Stretch = [start: number, end: number];

/** Splits a text node where the stretches begin and end. Its value lacks the source's escapes, backticks and indents. */
function split(node: Text, source: string, stretches: Stretch[]): ElementContent[] {
  const { start, end } = node.position ?? {};
  if (start?.offset === undefined) return [node];
  const written = source.slice(start.offset, end?.offset);
  const pieces: { value: string; marked: boolean }[] = [];
  let next = 0;
  for (const character of node.value) {
    const found = written.indexOf(character, next);
    if (found >= 0) next = found + character.length;
    const at = start.offset + (found >= 0 ? found : next);
    const marked = stretches.some(([from, to]) => at >= from && at < to);
    const last = pieces.at(-1);
    if (last?.marked === marked) last.value += character;
    else pieces.push({ value: character, marked });
  }
  return pieces.map(({ value, marked }) => {
    const text = { type: 'text' as const, value };
    return marked ? { type: 'element', tagName: 'mark', properties: {}, children: [text] } : text;
  });
}

/** A rehype plugin that wraps each quote in `mark`. Of a quote that occurs twice, the later is taken. */
export function underlining(source: string, quotes: string[]) {
  const stretches = quotes
    .filter((quote) => source.includes(quote))
    .map((quote): Stretch => [source.lastIndexOf(quote), source.lastIndexOf(quote) + quote.length]);
  const visit = (parent: Root | Element): void => {
    parent.children = (parent.children as ElementContent[]).flatMap((child) => {
      // A block of code is drawn from its text alone.
      if (child.type === 'element' && child.tagName !== 'pre') visit(child);
      return child.type === 'text' ? split(child, source, stretches) : child;
    });
  };
  return () => visit;
}
