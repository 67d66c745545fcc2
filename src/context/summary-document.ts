// Parses and writes the five-heading summary, and keeps it within its size limit.

import { prompt } from '../platform/prompt-files.ts';
import { type Revision, type SummaryHeading, summaryHeadings } from '../protocol/events/summary.ts';
import type { Entry } from './entries.ts';

type Sections = Record<SummaryHeading, string[]>;

/** The summariser nominates pins under this sixth heading, which is not part of the document. */
const nominations = 'Pins';
const headingLine = new RegExp(
  `^(?:#+ *|\\*\\*)(?:\\d\\. *)?\\**(${[...summaryHeadings, nominations].join('|')})[:* ]*$`,
  'i',
);

interface Reading {
  /** The lines above the first heading. */
  preamble: string[];
  sections: Sections;
  missing: SummaryHeading[];
  quotes: string[];
}

const linesOf = (text = '') => text.split('\n').flatMap((line) => line.trimEnd() || []);

/** Finds the lines that the user wrote, in this revision or an earlier one. */
export function ownLines({ text, author }: Pick<Revision, 'text' | 'author'>, previous?: Revision): string[] {
  const [before, own] = [new Set(linesOf(previous?.text)), new Set(previous?.own)];
  // Only the user puts anything above the headings, even if it is a line that they moved there.
  if (author === 'user') for (const line of readDocument(text, false).preamble) own.add(line);
  return linesOf(text).filter((line) => own.has(line) || (author === 'user' && !before.has(line)));
}

/** Only a model's `reply` can nominate pins or come in a code fence. In a stored revision those are lines like any other. */
export function readDocument(text: string, reply = true): Reading {
  const found = new Map<string, string[]>();
  const preamble: string[] = [];
  let lines = preamble;
  const unfenced = reply ? text.trim().replace(/^```\w*\n([\s\S]*)\n```$/, '$1') : text;
  for (const line of unfenced.split(/\r?\n/)) {
    const heading = headingLine.exec(line.trim())?.[1]?.toLowerCase();
    if (heading && (reply || heading !== nominations.toLowerCase())) {
      lines = found.get(heading) ?? [];
      found.set(heading, lines);
    } else if (line.trim()) lines.push(line.trimEnd());
  }
  const under = (heading: string) => found.get(heading.toLowerCase());
  return {
    preamble,
    sections: Object.fromEntries(summaryHeadings.map((heading) => [heading, under(heading) ?? []])) as Sections,
    missing: summaryHeadings.filter((heading) => !under(heading)),
    quotes: (under(nominations) ?? []).map((line) => line.replace(/^\s*[-*>]\s*/, '').replace(/^["“](.*)["”]$/, '$1')),
  };
}

interface Frame {
  /** The revision before, and the lines of it that the user wrote. */
  previous: string;
  own: string[];
  limit: number;
}

/**
 * Over `limit` characters, lines are dropped from the longest section: the first of Work status, the last of any other.
 * The user's lines are never dropped.
 */
export function writeDocument(sections: Sections, { previous, own, limit }: Frame): string {
  const kept = new Set(own);
  const parts = summaryHeadings.map((heading) => {
    const lines = sections[heading].map((line) => (kept.has(line) ? line : line.slice(0, limit / 4).toWellFormed()));
    return { heading, lines, size: lines.reduce((sum, line) => sum + (kept.has(line) ? 0 : line.length + 1), 0) };
  });
  const mayGo = (line: string) => !kept.has(line);
  while (parts.reduce((sum, part) => sum + part.size, 0) > limit) {
    const longest = parts.reduce((a, b) => (b.size > a.size ? b : a));
    const { heading, lines } = longest;
    const [dropped = ''] = lines.splice(
      heading === 'Work status' ? lines.findIndex(mayGo) : lines.findLastIndex(mayGo),
      1,
    );
    longest.size -= dropped.length + 1;
  }
  const { preamble, missing } = readDocument(previous, false);
  const above = missing.length < summaryHeadings.length ? preamble.filter((line) => kept.has(line)) : [];
  return [above, ...parts.map(({ heading, lines }) => [`## ${heading}`, ...lines])]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

/** Extends the last revision without a model, by listing each later call and the files that it touched. */
export function sectionsWithoutModel({ previous, own }: Frame, entries: Entry[]): Sections {
  const { preamble, sections, missing } = readDocument(previous, false);
  // A user's version with no headings at all is kept whole.
  if (missing.length === summaryHeadings.length) sections['Important details'] = preamble;
  const calls = entries.filter((entry) => entry.role === 'tool');
  const done = calls.map(({ name, about, result }) =>
    prompt('summary', 'fallback-call', { name, ...about, outcome: result?.outcome })
      .replace(/\s+/g, ' ')
      .slice(0, 240),
  );
  const files = calls.flatMap(({ name, about, result }) =>
    name === 'read' && about ? [about.subject] : (result?.files ?? []),
  );
  const orElse = (heading: SummaryHeading, section: string) =>
    sections[heading].length > 0 ? sections[heading] : [prompt('summary', section)];
  // The model's next steps may be done by now, so they are dropped unless the user has edited the list.
  const next = prompt('summary', 'fallback-next');
  const steps = sections['Next steps'].filter((line) => line !== next);
  return {
    ...sections,
    Goal: orElse('Goal', 'fallback-goal'),
    'Work status': [...sections['Work status'], ...done],
    'Next steps': [...(steps.some((line) => own.includes(line)) ? steps : []), next],
    'Relevant files': [...new Set([...files.toReversed().map((file) => `- ${file}`), ...sections['Relevant files']])],
  };
}
