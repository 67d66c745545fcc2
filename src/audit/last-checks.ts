// The last result of each check in a turn, and how far it still holds.
import type { Check, LastCheck } from '../protocol/audit.ts';
import { type CheckRun, identityOf, supersedes } from './check-history.ts';
import type { FileHistory } from './files/file-history.ts';
import type { TurnRecord } from './turn-record.ts';

const most = { failures: 50, runs: 500, shown: 20 };

export const shownCheck = ({
  order: _order,
  outdatedBy: _outdatedBy,
  output: _output,
  failures,
  ...check
}: CheckRun): Check => ({
  ...check,
  failures: failures.slice(0, most.failures),
});

async function workOut(turn: TurnRecord, files: FileHistory): Promise<LastCheck[]> {
  const runs = turn.checks.slice(-most.runs).filter(({ baseline }) => !baseline);
  const last: CheckRun[] = [];
  for (const run of runs.toReversed()) {
    if (last.length < most.shown && !last.some((later) => supersedes(later, run))) last.unshift(run);
  }
  const checks: LastCheck[] = [];
  for (const run of last) {
    const isCounted = (other: CheckRun) => (other.passed ?? other.failed) !== undefined;
    const first = runs.find((other) => isCounted(other) && identityOf(other) === identityOf(run));
    const newlySkipped = first ? Math.max((run.skipped ?? 0) - (first.skipped ?? 0), 0) : 0;
    const changed = await files.changedBetween(run.order, turn.next);
    checks.push({
      ...shownCheck(run),
      changedSince: [...new Set([...(run.outdatedBy ?? []), ...changed])],
      newlySkipped,
    });
  }
  return checks;
}

const known = new WeakMap<TurnRecord, { asOf: string; checks: LastCheck[] }>();

/** Working it out may read files, so the answer is kept until there is another check or change. */
export async function lastChecksOf(turn: TurnRecord, files: FileHistory): Promise<LastCheck[]> {
  const asOf = `${turn.checks.at(-1)?.seq} ${turn.next ?? `now ${files.length}`}`;
  const earlier = known.get(turn);
  const checks = earlier?.asOf === asOf ? earlier.checks : await workOut(turn, files);
  known.set(turn, { asOf, checks });
  return checks;
}
