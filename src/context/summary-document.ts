// Reading, bounding and, with no model, writing the five-heading document.
import { type SummaryHeading, summaryHeadings } from '../protocol/summary.ts';
import { prompt } from '../workspace/prompt-files.ts';
import type { Entry } from './entries.ts';

export type Sections = Record<SummaryHeading, string[]>;

/** The summariser nominates pins under this sixth heading, which is not part of the document. */
const nominations = 'Pins';
const headingLine = new RegExp(
  `^(?:#+ *|\\*\\*)(?:\\d\\. *)?\\**(${[...summaryHeadings, nominations].join('|')})[:* ]*$`,
  'i',
);

export interface Reading {
  sections: Sections;
  missing: SummaryHeading[];
  quotes: string[];
}

export function readDocument(text: string): Reading {
  const found = new Map<string, string[]>();
  let lines: string[] | undefined;
  const unfenced = text.trim().replace(/^```\w*\n([\s\S]*)\n```$/, '$1');
  for (const line of unfenced.split(/\r?\n/)) {
    const heading = headingLine.exec(line.trim())?.[1]?.toLowerCase();
    if (heading) {
      lines = found.get(heading) ?? [];
      found.set(heading, lines);
    } else if (line.trim()) lines?.push(line.trimEnd());
  }
  const under = (heading: string) => found.get(heading.toLowerCase());
  return {
    sections: Object.fromEntries(summaryHeadings.map((heading) => [heading, under(heading) ?? []])) as Sections,
    missing: summaryHeadings.filter((heading) => !under(heading)),
    quotes: (under(nominations) ?? []).map((line) => line.replace(/^\s*[-*>]\s*/, '').replace(/^["“](.*)["”]$/, '$1')),
  };
}

/** Over `limit` characters, the longest section gives way: the oldest lines of Work status, the last of any other. */
export function writeDocument(sections: Sections, limit: number): string {
  const parts = summaryHeadings.map((heading) => ({
    heading,
    lines: sections[heading].map((line) => line.slice(0, limit / 4).toWellFormed()),
    size: 0,
  }));
  for (const part of parts) part.size = part.lines.reduce((sum, line) => sum + line.length + 1, 0);
  while (parts.reduce((sum, part) => sum + part.size, 0) > limit) {
    const longest = parts.reduce((a, b) => (b.size > a.size ? b : a));
    const dropped = longest.heading === 'Work status' ? longest.lines.shift() : longest.lines.pop();
    longest.size -= (dropped?.length ?? 0) + 1;
  }
  return parts.map(({ heading, lines }) => [`## ${heading}`, ...lines].join('\n')).join('\n\n');
}

/** The last revision, with what the ledger itself can say of the entries since: each call's sentence, and the files. */
export function sectionsWithoutModel(previous: string, entries: Entry[]): Sections {
  const { sections, missing } = readDocument(previous);
  // A user's version with no headings at all is kept whole.
  if (missing.length === summaryHeadings.length) sections['Important details'] = previous.split('\n').filter(Boolean);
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
  return {
    ...sections,
    Goal: orElse('Goal', 'fallback-goal'),
    'Work status': [...sections['Work status'], ...done],
    'Next steps': [prompt('summary', 'fallback-next')],
    'Relevant files': [...new Set([...files.toReversed().map((file) => `- ${file}`), ...sections['Relevant files']])],
  };
}
