import { addUsage, noUsage, promptTokens } from '../../src/protocol/events/models.ts';
import { InsightsFold } from '../../src/protocol/views/insights.ts';

/** The figures of one dialect's attempts, by the name of their row. */
export function figuresOf(attempts) {
  const fold = new InsightsFold();
  for (const event of attempts.flatMap(({ events }) => events)) fold.add(event);
  const rows = fold.rows();
  const sum = (pick) => rows.reduce((total, row) => total + pick(row), 0);
  const usage = rows.map((row) => row.usage).reduce(addUsage, noUsage);
  const passed = attempts.filter((attempt) => attempt.passed);
  const sources = ['channel', 'text', 'intent', 'derived'];
  return {
    'Tasks passed': `${passed.length} of ${attempts.length}`,
    'Passed, and ended by the model': passed.filter(({ ending }) => ending === 'completed').length,
    'Timed out': attempts.filter(({ ending }) => ending === 'timed out').length,
    Requests: sum((row) => row.requests),
    Calls: sum((row) => row.calls),
    'Malformed calls': sum((row) => row.malformedCalls),
    'Repaired calls': sum((row) => row.repairedCalls),
    'Edit failures': `${sum((row) => row.editFailures)} of ${sum((row) => row.edits)}`,
    ...Object.fromEntries(sources.map((source) => [`Narration from ${source}`, sum((row) => row.bySource[source])])),
    'Cache reuse': promptTokens(usage) ? `${Math.round((100 * usage.cacheRead) / promptTokens(usage))}%` : 'none',
    'Prompt tokens': promptTokens(usage),
    'Output tokens': usage.output,
    Seconds: Math.round(attempts.reduce((total, { ms }) => total + ms, 0) / 1000),
  };
}

/** A Markdown table with a column for each `[heading, figures]`. */
export function table(columns) {
  const names = Object.keys(columns[0][1]);
  const rows = [
    ['', ...columns.map(([heading]) => heading)],
    ['---', ...columns.map(() => '---')],
    ...names.map((name) => [name, ...columns.map(([, figures]) => figures[name])]),
  ];
  return rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
