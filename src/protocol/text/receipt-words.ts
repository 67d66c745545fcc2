import type { Warning } from '../audit.ts';

/** A warning's evidence as plain lines, each with its place. */
export function evidenceLines({ evidence }: Pick<Warning, 'evidence'>, most = 5): string[] {
  const lines = evidence.slice(0, most).map(({ text, path, line }) => {
    const place = path ? `${path}${line ? `:${line}` : ''}: ` : '';
    return place + text.replace(/\s+/g, ' ');
  });
  return evidence.length > most ? [...lines, `and ${evidence.length - most} more`] : lines;
}
