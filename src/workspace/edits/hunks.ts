import { structuredPatch } from 'diff';
import type { FileDiff, Hunk } from '../../protocol/events/diff.ts';

type Hunks = Pick<FileDiff, 'hunks' | 'added' | 'removed' | 'remark'>;

const mostCharacters = 400_000;

/** Undefined when the comparison times out. */
export function hunksBetween(before: string, after: string, timeout: number): Hunks | undefined {
  const hunks = structuredPatch('', '', before, after, '', '', { context: 3, timeout })?.hunks;
  return hunks && shownHunks(hunks);
}

/** Counts the changed lines, and cuts a diff that is too long. */
export function shownHunks(hunks: Hunk[]): Hunks {
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const count = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  const shown = firstLines(hunks);
  const hidden = lines.length - shown.reduce((sum, hunk) => sum + hunk.lines.length, 0);
  const remark = hidden > 0 && `The diff is too long to show whole: its last ${hidden} lines are left out.`;
  return { hunks: shown, added: count('+'), removed: count('-'), ...(remark && { remark }) };
}

function firstLines(hunks: Hunk[]): Hunk[] {
  let room = mostCharacters;
  const fits = (line: string) => {
    room -= line.length + 1;
    return room >= 0;
  };
  return hunks
    .map((hunk) => ({ ...hunk, lines: hunk.lines.filter(fits).map((line) => line.toWellFormed()) }))
    .filter((hunk) => hunk.lines.length > 0);
}
