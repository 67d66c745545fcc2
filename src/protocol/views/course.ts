// The course of a turn as a strip of marks, and the line beside it.
import type { Check, Mark, TurnAudit, Warning } from '../audit.ts';
import { checkLabels, checkWords } from '../text/check-words.ts';
import { counted } from '../text/figures.ts';
import { oneLine } from '../text/wording.ts';

/** One mark of the strip: a call, several ordinary calls in a row, or a warning. */
export interface Stop {
  /** The id of its warning, or of its first call. */
  id: string;
  kind: Mark['kind'] | 'warning' | 'quiet-warning';
  name: string;
  /** The event that it leads to. */
  seq: number;
  calls: number;
}

/** In pixels, with the gap to the next mark. */
export const stopWidths: Record<Stop['kind'], number> = {
  look: 10,
  change: 10,
  passed: 15,
  failed: 15,
  refused: 15,
  warning: 17,
  'quiet-warning': 17,
};

const prefixes = { look: '', change: 'Change: ', passed: 'Passed: ', failed: 'Failed: ', refused: 'Refused: ' };
const standings = { open: 'Warning', settled: 'Settled', dismissed: 'Dismissed' };

const ofWarning = ({ id, standing, text, step }: Warning): Stop => ({
  id,
  kind: standing === 'open' ? 'warning' : 'quiet-warning',
  name: `${standings[standing]}: ${text}`,
  seq: step,
  calls: 0,
});

/** A warning follows its call. If that has no mark, the warning goes before the first call of a later step. */
function stopsOf({ course, warnings, checks }: TurnAudit): Stop[] {
  const marked = new Set(course.map(({ callId }) => callId));
  const checksOf = Map.groupBy(checks, ({ callId }) => callId);
  const afterCall = Map.groupBy(warnings, ({ callId = '' }) => (marked.has(callId) ? callId : undefined));
  const beforeCall = Map.groupBy(afterCall.get(undefined) ?? [], ({ step }) => course.find(({ seq }) => seq > step));
  const stops = course.flatMap((mark) => {
    const { callId, kind, seq, text } = mark;
    const results = checksOf.get(callId)?.map((check) => `${checkLabels[check.kind]}: ${checkWords(check)}. `);
    const name = `${results?.join('') ?? prefixes[kind]}${oneLine(text, 140)}`;
    return [
      ...(beforeCall.get(mark) ?? []).map(ofWarning),
      { id: callId, kind, name, seq, calls: 1 },
      ...(afterCall.get(callId) ?? []).map(ofWarning),
    ];
  });
  return [...stops, ...(beforeCall.get(undefined) ?? []).map(ofWarning)];
}

const isOrdinary = ({ kind }: Stop) => kind === 'look' || kind === 'change';
const widthOf = (stops: Stop[]) => stops.reduce((sum, { kind }) => sum + stopWidths[kind], 0);

/** Joins up to `most` neighbouring ordinary calls into one mark, which counts as a change if any of them is one. */
function joined(stops: Stop[], most: number): Stop[] {
  const result: Stop[] = [];
  for (const stop of stops) {
    const last = result.at(-1);
    if (!last || !isOrdinary(last) || !isOrdinary(stop) || last.calls >= most) result.push(stop);
    else result.splice(-1, 1, { ...last, kind: stop.kind === 'change' ? 'change' : last.kind, calls: last.calls + 1 });
  }
  return result.map((stop) =>
    stop.calls > 1 ? { ...stop, name: `${stop.name} (and ${counted(stop.calls - 1, 'more call')})` } : stop,
  );
}

/**
 * The marks that fit in `width` pixels, and how many calls are left out before them. Ordinary calls are joined first.
 * Then the oldest marks go, and open warnings last of all.
 */
export function fitCourse(turn: TurnAudit, width: number): { stops: Stop[]; leftOut: number } {
  const all = stopsOf(turn);
  let stops = all;
  for (let most = 2; widthOf(stops) > width && most < 2 * all.length; most *= 2) stops = joined(all, most);

  let excess = widthOf(stops) - width;
  const dropped = new Set<Stop>();
  for (const stop of stops.toSorted((a, b) => Number(a.kind === 'warning') - Number(b.kind === 'warning'))) {
    if (excess <= 0) break;
    dropped.add(stop);
    excess -= stopWidths[stop.kind];
  }
  return {
    stops: stops.filter((stop) => !dropped.has(stop)),
    leftOut: [...dropped].reduce((sum, { calls }) => sum + calls, turn.earlierCalls),
  };
}

const mostRuns = 6;

function failuresIn({ status, failed }: Check): string {
  if (status === 'unknown') return 'unknown';
  return status === 'passed' ? '0' : String(failed || 'some');
}

/** "Tests failing: 2, 2, 2, then 0". Only runs of one command are compared, since another may cover other tests. */
export function trendOf({ checks, course, earlierCalls }: TurnAudit): string {
  const ofWork = checks.filter(({ baseline }) => !baseline);
  const last = ofWork.findLast(({ kind }) => kind === 'tests') ?? ofWork.at(-1);
  if (!last) return counted(earlierCalls + course.length, 'call');
  const runs = ofWork.filter(
    ({ kind, command, directory }) => kind === last.kind && command === last.command && directory === last.directory,
  );
  const label = checkLabels[last.kind];
  if (runs.length === 1 || runs.every(({ status }) => status !== 'failed')) return `${label}: ${checkWords(last)}`;
  const earlier = [...(runs.length > mostRuns ? ['…'] : []), ...runs.slice(-mostRuns, -1).map(failuresIn)];
  const trend = `${earlier.join(', ')}, then ${failuresIn(last)}`;
  // No failures is no good news if the tests were switched off.
  const skipped = (last.skipped ?? 0) > (runs[0]?.skipped ?? 0) ? ` with ${last.skipped} skipped` : '';
  return `${label} ${last.kind === 'tests' ? 'failing' : 'errors'}: ${trend}${skipped}`;
}
