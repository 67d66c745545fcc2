// Where a file is cut. Lines count from 0 here, and `end` is the line after the last.
import type { Definition } from '../../workspace/repo-map/outline.ts';

export interface Span {
  start: number;
  end: number;
  /** What begins in it, or the definition that it continues, as in `Session.save`. */
  names: string[];
  /** Whether it is a later window of a long definition. */
  continued?: boolean;
}

/** Sizes are in characters, without indentation. */
const largest = 1200;
const smallest = 100;
const preamble = /^\s*(\/\/|\/\*|\*|#|@|\[\w|(var|const|type) \($|template\b)/;

/** Every line falls in one span. A definition starts a span, with its comment, unless it is small enough to share one. */
export function spansOf(lines: string[], definitions: Definition[]): Span[] {
  const offsets = [0];
  for (const line of lines) offsets.push((offsets.at(-1) ?? 0) + line.trim().length);
  const size = (start: number, end: number) => (offsets[end] ?? 0) - (offsets[start] ?? 0);

  const joined: Span[] = [];
  for (const span of atDefinitions(lines, definitions)) {
    const last = joined.at(-1);
    const fits = last && size(last.start, span.end) <= largest;
    // A hit should lead to a definition, and not to the imports above it.
    const least = last?.names.length ? smallest : smallest / 2;
    if (fits && (size(last.start, last.end) < least || size(span.start, span.end) < smallest / 2)) {
      last.end = span.end;
      last.names.push(...span.names);
    } else joined.push(span);
  }

  return joined.flatMap(({ start, end, names }) => {
    const windows: Span[] = [];
    for (let from = start; from < end; ) {
      const even = size(from, end) / Math.ceil(size(from, end) / largest);
      let to = size(from, end) <= largest ? end : from + 1;
      // A window ends at a blank line if there is one near its even share.
      const isBreak = () => lines[to - 1]?.trim() === '' && size(from, to) >= even * 0.8;
      while (to < end && size(from, to + 1) <= largest && !isBreak()) to++;
      windows.push({ start: from, end: to, names, continued: from > start });
      from = to;
    }
    return windows;
  });
}

function atDefinitions(lines: string[], definitions: Definition[]): Span[] {
  const cuts = new Map<number, string[]>([[0, []]]);
  let previous = 0;
  for (const definition of definitions) {
    let start = definition.line - 1;
    while (start > previous && preamble.test(lines[start - 1] ?? '')) start--;
    cuts.set(start, [fullName(definition, definitions)]);
    previous = definition.line;
    const end = definition.line - 1 + definition.length;
    if (end < lines.length && !cuts.has(end)) cuts.set(end, []);
  }
  const starts = [...cuts.keys()].sort((a, b) => a - b);
  return starts.map((start, i) => ({ start, end: starts[i + 1] ?? lines.length, names: cuts.get(start) ?? [] }));
}

function fullName({ name, parent, signature }: Definition, all: Definition[]): string {
  const holder = all[parent ?? -1];
  const owner = holder ? fullName(holder, all) : signature.match(/^func \((?:\w+ )?\*?(\w+)/)?.[1];
  return owner ? `${owner}.${name}` : name;
}

/** The sections of a Markdown file, which are cut as definitions are. */
export function headingsOf(lines: string[]): Definition[] {
  let fenced = false;
  const headings = lines.flatMap((text, i) => {
    if (/^\s*(```|~~~)/.test(text)) fenced = !fenced;
    const name = fenced ? undefined : text.match(/^#{1,6} +(\S.{0,99})/)?.[1];
    return name
      ? [{ name: name.replaceAll('`', '').trim().toWellFormed(), line: i + 1, signature: '', hidden: false }]
      : [];
  });
  return headings.map((each, i) => ({ ...each, length: (headings[i + 1]?.line ?? lines.length + 1) - each.line }));
}
