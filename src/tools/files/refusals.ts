import { match } from '../../workspace/edits/analysis.ts';
import { splitLines } from '../../workspace/edits/lines.ts';
import type { Refusal } from '../../workspace/edits/matcher.ts';
import { toPlain } from '../../workspace/edits/typography.ts';
import type { ToolError } from '../tool.ts';
import { fileError, type Place } from './locate.ts';

const mostPlaces = 5;
const mostLines = 30;
const longestLine = 300;

/** Says why the text was not applied, and shows the lines that the model needs for its next try. */
export async function explainRefusal(
  place: Place,
  text: string,
  refusal: Refusal,
  exactOnly = false,
): Promise<ToolError> {
  // Carriage returns matter only when the match must be exact.
  const lines = exactOnly ? text.split('\n') : splitLines(text);
  if (lines.at(-1) === '') lines.pop();
  const old = refusal.old.at(-1) === '' ? refusal.old.slice(0, -1) : refusal.old;
  const excerpt = (start: number, count: number, show: (line: string) => string) => {
    const first = Math.max(0, start);
    const rows = lines.slice(first, Math.min(start + count, first + mostLines));
    return rows.map((line, i) => `${first + i + 1}\t${show(clip(line))}`).join('\n');
  };
  const values = { ...place, ...refusal, exactOnly };

  if (refusal.refused === 'ambiguous') {
    const starts = [...new Set(refusal.lines)].slice(0, mostPlaces);
    const places = starts.map((line) => excerpt(line - 2, Math.min(old.length, 6) + 4, String));
    const count = refusal.lines.length < 1000 ? refusal.lines.length : '1000 or more';
    return fileError('several-matches', {
      ...values,
      count,
      places,
      starts: starts.map((line) => line + 1).join(', '),
    });
  }
  const start = refusal.refused === 'unclear' ? refusal.lines[0] : await match('nearestLine', text, old);
  if (start === undefined) return fileError('no-match', values);
  if (refusal.refused === 'unclear') {
    return fileError('unclear-match', { ...values, nearest: excerpt(start - 1, old.length + 2, visible) });
  }
  const differs = old.findIndex((line, i) => toPlain(line.trim()) !== toPlain(lines[start + i]?.trim() ?? ''));
  const difference = differs >= 0 && { line: start + differs + 1, yours: visible(clip(old[differs] ?? '')) };
  const skipped = Math.max(0, differs - mostLines / 2);
  const nearest = excerpt(start + skipped - 1, old.length - skipped + 2, visible);
  return fileError('no-match', { ...values, nearest, difference });
}

const clip = (line: string) => (line.length > longestLine ? `${line.slice(0, longestLine)}…` : line).toWellFormed();

/** Spaces between words stay as they are, so that the line can still be read. */
const visible = (line: string) =>
  line
    .replace(/^\s+|\s+$/g, (space) => space.replaceAll(' ', '·'))
    .replaceAll('\t', '→')
    .replaceAll('\r', '␍');
