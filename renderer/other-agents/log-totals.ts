import type { TurnAudit } from '../../src/protocol/audit.ts';

/** What the list keeps of a log, since the turns of hundreds of logs would fill the window's memory. */
export interface LogTotals {
  turns: number;
  files: number;
  checks: number;
  /** Those that were still open at the end of their turn. */
  warnings: number;
  /** That of the last turn with a warning, else of the last that changed a file, else of the last that did any work. */
  headline?: string;
}

export const openWarnings = ({ warnings }: TurnAudit): number =>
  warnings.filter(({ standing }) => standing === 'open').length;

export function totalsOf(turns: TurnAudit[]): LogTotals {
  const sum = (count: (turn: TurnAudit) => number) => turns.reduce((total, turn) => total + count(turn), 0);
  return {
    turns: turns.length,
    files: new Set(turns.flatMap(({ files }) => files.map(({ path }) => path))).size,
    checks: sum(({ checks }) => checks.length),
    warnings: sum(openWarnings),
    headline: (
      turns.findLast(openWarnings) ??
      turns.findLast(({ files }) => files.length > 0) ??
      turns.findLast(({ worked }) => worked)
    )?.headline,
  };
}
