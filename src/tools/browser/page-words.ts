// What the model is told of a page. All of it may have been written by a stranger, so it is bounded and fenced.
import type { BlockedOrigin, PageReport } from '../../protocol/preview.ts';
import { fenced } from '../../protocol/text/fences.ts';
import { counted } from '../../protocol/text/figures.ts';
import { oneLine } from '../../protocol/text/wording.ts';
import { say } from './arguments.ts';

const most = { structure: 16_000, lines: 10, line: 300 };

/** A page that fails in a loop says the same thing many times. */
function listOf(lines: string[]): string {
  const counts = [...Map.groupBy(lines, (line) => oneLine(line, most.line))];
  const shown = counts
    .slice(0, most.lines)
    .map(([line, { length }]) => `- ${line}${length > 1 ? ` (×${length})` : ''}`);
  const more = counts.length - shown.length;
  return [...shown, ...(more > 0 ? [say('more', { more })] : [])].join('\n');
}

export const blockedWords = (blocked: Pick<BlockedOrigin, 'origin' | 'why'>[]): string =>
  blocked.length > 0 ? say('blocked', { list: listOf(blocked.map(({ origin, why }) => `${origin}: ${why}`)) }) : '';

/** `room` is the most characters in all. The structure gets what the rest leaves, from `offset` on. */
export function pageWords(report: PageReport, { room, offset = 0 }: { room: number; offset?: number }): string {
  const { status, viewport, structure = '', errors, failed, notes = [] } = report;
  const facts = say('facts', {
    url: oneLine(report.url, most.line),
    title: oneLine(report.title, most.line),
    status: status && status >= 400 && status,
    viewport: viewport && `${viewport.width} × ${viewport.height}`,
    errors: listOf(errors),
    failed: listOf(failed.map(({ url, why }) => `${oneLine(why, 60)}: ${url}`)),
    notes: listOf(notes),
  });
  const length = Math.max(Math.min(most.structure, room - facts.length), 500);
  const piece = structure.slice(offset, offset + length);
  const isCut = offset + length < structure.length;
  const shown = isCut ? piece.slice(0, piece.lastIndexOf('\n') + 1 || undefined) : piece;
  return say('page', {
    text: fenced([facts.trim(), shown.trimEnd()].filter(Boolean).join('\n\n').toWellFormed()),
    next: isCut && offset + shown.length,
    total: structure.length,
  });
}

/** The few words beside the call. A screenshot's are its caption, and so name the page. */
export function pageOutcome({ url, status = 0, errors, failed }: PageReport, blocked: number, named: boolean): string {
  const place = oneLine(url.replace(/^https?:\/\/|[?#].*/g, '').replace(/\/$/, ''), 60);
  const words = [
    named && place,
    status >= 400 && `HTTP ${status}`,
    errors.length > 0 && counted(errors.length, 'console error'),
    failed.length > 0 && counted(failed.length, 'failed request'),
    blocked > 0 && `${blocked} blocked`,
  ];
  return words.filter(Boolean).join(' · ') || 'no new errors';
}
